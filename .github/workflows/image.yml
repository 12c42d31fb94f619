# A tag such as v1.2.3 publishes ghcr.io/OWNER/REPOSITORY:1.2.3 and :latest, for amd64 and arm64.
name: Image

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read
  packages: write

env:
  TOKEN: ${{ github.token }}

jobs:
  build:
    strategy:
      matrix:
        include:
          - { architecture: amd64, runner: ubuntu-24.04 }
          - { architecture: arm64, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: docker build --tag built --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
      - name: Try the image
        run: |
          test "$(docker run --rm built --version)" = "sudoku-captcha ${GITHUB_REF_NAME#v}"
          docker run --detach --name trial --read-only --cap-drop ALL --publish 127.0.0.1:8080:8080 built
          curl --fail --retry 10 --retry-all-errors --data '{}' --output /dev/null http://127.0.0.1:8080/challenge
          docker exec trial sudoku-captcha health
          docker stop trial
          test "$(docker wait trial)" = 0
      - name: Push
        run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}-${{ matrix.architecture }}
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker tag built "$image"
          docker push "$image"

  join:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - name: Publish both under one name
        run: |
          name=ghcr.io/${GITHUB_REPOSITORY,,}
          image=$name:${GITHUB_REF_NAME#v}
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker buildx imagetools create --tag "$image" --tag "$name:latest" "$image-amd64" "$image-arm64"
