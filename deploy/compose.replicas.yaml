# Adds a second replica of the service, and Valkey, in which both keep their data. To use it, put this
# line into .env:  COMPOSE_FILE=compose.yaml:compose.replicas.yaml

services:
  caddy:
    environment:
      CAPTCHA_UPSTREAM: captcha:8080 captcha-2:8080

  captcha: &replica
    environment:
      SUDOKU_CAPTCHA_STORE: redis://valkey
    networks: [default, store]
    depends_on: [valkey]

  captcha-2:
    <<: *replica
    extends: { file: compose.yaml, service: captcha }
    # The first replica builds the image, and has the machine's ports and the data volume.
    build: !reset null
    ports: !reset []
    volumes: !override ["./config:/etc/sudoku-captcha:ro"]

  valkey:
    image: docker.io/valkey/valkey:8-alpine
    command: [valkey-server, --maxmemory, 384mb, --appendonly, "yes", --save, "", --protected-mode, "no"]
    volumes: ["valkey-data:/data"]
    networks: [store]
    read_only: true
    restart: unless-stopped

networks:
  store:
    internal: true

volumes:
  valkey-data:
