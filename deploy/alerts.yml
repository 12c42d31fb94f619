# Alert rules for Prometheus. They expect a job named sudoku-captcha that is scraped at least once a minute.
# docs/reference/monitoring.md has the set-up. The minimum volumes keep quiet sites and scanners from raising an alert.
groups:
  - name: sudoku-captcha-service
    rules:
      - alert: SudokuCaptchaDown
        expr: up{job="sudoku-captcha"} == 0 or absent(up{job="sudoku-captcha"})
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: 'Prometheus cannot scrape {{ or $labels.instance "any replica" }}.'
          description: Read the service's log and start it again. If it is running, check metrics_listen and the job's name and targets.

      # Here and below, `for` is longer than the range, so that one burst has left the range before it could alert.
      - alert: SudokuCaptchaStoreErrors
        expr: increase(sudoku_captcha_store_errors_total[3m]) >= 3
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Calls from {{ $labels.instance }} to the store keep failing, and each refuses a visitor or a back end.
          description: The log line "the store failed" has the cause. Check that Redis is up, reachable and below its maxmemory.

      - alert: SudokuCaptchaShedding
        expr: sum by (instance) (increase(sudoku_captcha_failures_total{reason="overloaded"}[3m])) >= 30
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.instance }} keeps shedding requests that it has no time for.'
          description: If one of the console's busiest networks stands out, block it. Otherwise add CPUs or replicas.

      - alert: SudokuCaptchaReloadFailed
        expr: sudoku_captcha_last_reload_successful == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.instance }} refused its new config. It runs on the old one, and may not survive a restart.'
          description: Run "sudoku-captcha check" on the config, correct what it reports, and send SIGHUP again.

  - name: sudoku-captcha-sites
    rules:
      # A pass without a puzzle can come of a mere page view, so it takes many more of those.
      # increase() misses the first verify of a site, which creates the series, so the last clause looks for a new series.
      - alert: SudokuCaptchaPassesNotVerified
        expr: |
          (
            sum by (site) (increase(sudoku_captcha_passes_total{kind!~"silent|remembered|test", site!~"demo[.].*"}[1d])) >= 20
            or sum by (site) (increase(sudoku_captcha_passes_total{kind!="test", site!~"demo[.].*"}[1d])) >= 1000
          )
          unless on (site) increase(sudoku_captcha_verifications_total{result="success"}[1d]) > 0
          unless on (site) (
            last_over_time(sudoku_captcha_verifications_total{result="success"}[1d])
            unless sudoku_captcha_verifications_total{result="success"} offset 1d
          )
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: Visitors pass on site {{ $labels.site }}, but it has verified none of their ids for a day.
          description: Have the site's back end send each id to /verify with the site's secret. A form that does not is unprotected.

      # Anybody can send a wrong secret, so this also asks for a site that verifies few of its solved puzzles.
      - alert: SudokuCaptchaWrongSecrets
        expr: |
          (
            sum by (site) (increase(sudoku_captcha_passes_total{kind!~"silent|remembered|test", site!~"demo[.].*"}[15m])) >= 5
            unless
            sum by (site) (increase(sudoku_captcha_verifications_total{result="success"}[15m]))
              >= 0.5 * sum by (site) (increase(sudoku_captcha_passes_total{kind!~"silent|remembered|test"}[15m]))
          )
          and on ()
          sum(increase(sudoku_captcha_verifications_total{result=~"invalid-input-secret|missing-input-secret|sitekey-secret-mismatch"}[15m])) >= 5
        for: 20m
        labels:
          severity: warning
        annotations:
          summary: Wrong secrets keep arriving at /verify, while most passes on site {{ $labels.site }} go unverified.
          description: A back end has probably missed a rotation. Give it a current secret, or put its old one back into the site's secrets.

      # A site with no pass at all has no series of passes, so this uses `unless` and no ratio.
      - alert: SudokuCaptchaVisitorsGivingUp
        expr: |
          sum by (site) (increase(sudoku_captcha_visits_total[1h])) >= 100
          unless
          sum by (site) (increase(sudoku_captcha_passes_total[1h]))
            >= 0.5 * sum by (site) (increase(sudoku_captcha_visits_total[1h]))
        for: 90m
        labels:
          severity: warning
        annotations:
          summary: More than half of the visits to site {{ $labels.site }} end without a pass.
          description: If they come from a few of the console's busiest networks, block those. Otherwise try the form yourself, and lower its distortion, blanks or work.

      # It leaves out requests that name no site, blocks that you set, and what the alerts above cover.
      - alert: SudokuCaptchaRefusalSurge
        expr: |
          sum by (site) (rate(sudoku_captcha_failures_total{site!="", reason!~"blocked|address-denied|overloaded|store-failed"}[10m])) >= 0.5
          unless
          sum by (site) (rate(sudoku_captcha_failures_total{site!="", reason!~"blocked|address-denied|overloaded|store-failed"}[10m]))
            < 5 * sum by (site) (rate(sudoku_captcha_failures_total{site!="", reason!~"blocked|address-denied|overloaded|store-failed"}[1d] offset 1h))
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Site {{ $labels.site }} is refusing at least five times as many requests as usual.
          description: Look up the reasons in the console. For origin-not-allowed, add the hostname if it is yours. For an attack, block its networks or turn on "under attack".
