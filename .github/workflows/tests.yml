name: Tests

on:
  push:
    branches: ["**"]
  pull_request:
  # A release starts with these jobs.
  workflow_call:

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # The tests install Debian's browsers, which Ubuntu has only as snaps. They also make namespaces
    # with `unshare` and set sysctls in them, which Docker allows only with --privileged.
    container:
      image: rust:1.95-bookworm
      options: --privileged --init --shm-size 2g
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # Debian 12's own Node is too old for the browser tests.
      - uses: actions/setup-node@v6
        with:
          node-version: 20
      # Debian has neither Traefik nor Gitea, so the gate's tests get them from conda-forge.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: rustup component add clippy rustfmt
      - run: .ci/run

  workflows:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: docker://rhysd/actionlint:1.7.12
