# The service with Valkey, for a proxy on this host to stand in front of. In this folder:
#
#   docker build -t sudoku-captcha ..
#   docker run --rm sudoku-captcha new-site --env example.com > .env
#   docker compose up -d
name: sudoku-captcha

services:
  captcha:
    image: sudoku-captcha
    build: ..
    pull_policy: never
    env_file: .env
    environment:
      SUDOKU_CAPTCHA_STORE: redis://valkey
      # With one site, these fit Valkey's maxmemory. docs/reference/redis.md has the rule.
      SUDOKU_CAPTCHA_MAX_LIVE: "100000"
      SUDOKU_CAPTCHA_MAX_IDS: "50000"
      SUDOKU_CAPTCHA_MAX_METERS: "200000"
      # The proxy's requests arrive from Docker's gateway. Safe while the port is on loopback only.
      SUDOKU_CAPTCHA_TRUSTED_PROXIES: private
    ports: ["127.0.0.1:8080:8080"]
    networks: [default, store]
    depends_on: [valkey]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

  valkey:
    image: docker.io/valkey/valkey:8-alpine
    # Nothing is saved: an old snapshot would bring spent ids back.
    command: [valkey-server, --maxmemory, 256mb, --save, "", --protected-mode, "no"]
    networks: [store]
    read_only: true
    restart: unless-stopped

networks:
  store:
    internal: true
