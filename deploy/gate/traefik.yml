# The gate in front of an application, for the file provider of Traefik 3.
# Replace git.example.com, SITE_KEY and the application's address. Your entry point provides TLS.
http:
  routers:
    application:
      rule: Host(`git.example.com`)
      # The gate comes before any middleware of yours that changes the path.
      middlewares: [sudoku-captcha-gate, sudoku-captcha-headers]
      service: application
    # Visitors reach only what the gate's page needs: not the check, the console or /verify.
    sudoku-captcha:
      rule: Host(`git.example.com`) && PathRegexp(`^/\.captcha/(challenge|answer|status|widget\.js|(widget|gate)/[\w-]+\.\w+|gate/[\w.-]+/(pass|form|done))$`)
      middlewares: [sudoku-captcha-mount]
      service: sudoku-captcha

  middlewares:
    sudoku-captcha-gate:
      forwardAuth:
        address: http://127.0.0.1:8080/gate/SITE_KEY/check
        # Traefik then replaces a visitor's own X-Forwarded- headers.
        trustForwardHeader: false
    # Some frameworks route by these, and not by the path that the gate has checked.
    sudoku-captcha-headers:
      headers:
        customRequestHeaders: { X-Original-URL: "", X-Rewrite-URL: "" }
    sudoku-captcha-mount:
      stripPrefix:
        prefixes: [/.captcha]

  services:
    application:
      loadBalancer:
        servers: [{ url: "http://127.0.0.1:3000" }]
    sudoku-captcha:
      loadBalancer:
        servers: [{ url: "http://127.0.0.1:8080" }]
