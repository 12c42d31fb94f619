# A whole deployment: Caddy for TLS, and the service. It needs Docker Engine 28 or later, the hostname
# in .env and the config in config/captcha.toml. docs/guides/getting-started.md has the commands.
name: sudoku-captcha

services:
  caddy:
    image: docker.io/library/caddy:2-alpine
    environment:
      CAPTCHA_HOST: ${CAPTCHA_HOST:?put a line such as CAPTCHA_HOST=captcha.example.com into .env}
      CAPTCHA_UPSTREAM: captcha:8080
    ports: ["80:80", "443:443", "443:443/udp"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - caddy-data:/data # the certificates
    depends_on: [captcha]
    restart: unless-stopped

  captcha:
    image: sudoku-captcha
    build: ..
    pull_policy: never
    volumes:
      # A folder, because a container would keep the old file when an editor replaces it.
      - ./config:/etc/sudoku-captcha:ro
      - captcha-data:/data # sites, blocks, figures, and what is live at a restart
    # These override the same keys in captcha.toml.
    environment:
      SUDOKU_CAPTCHA_CONFIG: /etc/sudoku-captcha/captcha.toml
      SUDOKU_CAPTCHA_LISTEN: ":8080"
      SUDOKU_CAPTCHA_CONSOLE_LISTEN: ":8081"
      # Caddy connects from Docker's network. Nobody else can, since port 8080 is published on loopback.
      SUDOKU_CAPTCHA_TRUSTED_PROXIES: private
    # For back ends on this machine, and for the console. Docker before 28 opens them to the local network.
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:8081:8081"]
    # The service takes up to 10 s to finish its requests and save its data.
    stop_grace_period: 15s
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

networks:
  default:
    # Otherwise Docker relays IPv6 visitors from its own address, and they share one rate limit.
    enable_ipv6: true

volumes:
  caddy-data:
  captcha-data:
