# For `promtool test rules`. Each check lists every alert that is firing, so all the others must be quiet.
# "0+5x60" is a counter that starts at 0 and gains 5 in each of 60 steps, and "_" is a step with no sample.
rule_files: [../../deploy/alerts.yml]

tests:
  - name: a replica that stays down, and not one that restarts
    interval: 1m
    input_series:
      - &up { series: 'up{job="sudoku-captcha", instance="healthy"}', values: 1x3000 }
      - { series: 'up{job="sudoku-captcha", instance="down"}', values: 1 0x10 }
      - { series: 'up{job="sudoku-captcha", instance="restarted"}', values: 1 1 1 1 0 0 1x5 }
      - { series: 'up{job="other", instance="other"}', values: 0x10 }
    promql_expr_test:
      - expr: &firing count by (alertname, instance, site) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - { labels: '{alertname="SudokuCaptchaDown", instance="down"}', value: 1 }

  - name: a job with no target
    interval: 1m
    input_series:
      - { series: 'up{job="other"}', values: 1x10 }
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - { labels: '{alertname="SudokuCaptchaDown"}', value: 1 }

  - name: store errors that go on, and neither one burst nor a trickle
    interval: 1m
    input_series:
      - *up
      - { series: 'sudoku_captcha_store_errors_total{instance="failing"}', values: 0+2x20 }
      - { series: 'sudoku_captcha_store_errors_total{instance="burst"}', values: 0 0 500x20 }
      - { series: 'sudoku_captcha_store_errors_total{instance="trickle"}', values: 0+0.5x20 }
    promql_expr_test:
      - { expr: *firing, eval_time: 5m, exp_samples: [] }
      - expr: *firing
        eval_time: 7m
        exp_samples:
          - { labels: '{alertname="SudokuCaptchaStoreErrors", instance="failing"}', value: 1 }

  - name: shedding that goes on, and neither one burst nor a trickle nor other refusals
    interval: 1m
    input_series:
      - *up
      - { series: 'sudoku_captcha_failures_total{site="shop", reason="overloaded", instance="full"}', values: 0+60x20 }
      - { series: 'sudoku_captcha_failures_total{site="shop", reason="overloaded", instance="burst"}', values: 0 0 5000x20 }
      - { series: 'sudoku_captcha_failures_total{site="shop", reason="overloaded", instance="trickle"}', values: 0+5x20 }
      - { series: 'sudoku_captcha_failures_total{site="shop", reason="blocked", instance="blocking"}', values: 0+60x20 }
    promql_expr_test:
      - expr: *firing
        eval_time: 7m
        exp_samples:
          - { labels: '{alertname="SudokuCaptchaShedding", instance="full"}', value: 1 }

  - name: a failed reload, until the next one succeeds
    interval: 1m
    input_series:
      - *up
      - { series: 'sudoku_captcha_last_reload_successful{instance="broken"}', values: 1 0x20 1x5 }
      - { series: 'sudoku_captcha_last_reload_successful{instance="corrected"}', values: 1 0x5 1x20 }
    promql_expr_test:
      - { expr: *firing, eval_time: 5m, exp_samples: [] }
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - { labels: '{alertname="SudokuCaptchaReloadFailed", instance="broken"}', value: 1 }
      - { expr: *firing, eval_time: 25m, exp_samples: [] }

  - name: passes that nobody verifies
    interval: 5m
    input_series:
      - *up
      - { series: 'sudoku_captcha_passes_total{site="never", kind="sudoku"}', values: 0+1x40 }
      - { series: 'sudoku_captcha_passes_total{site="only-wrong-ids", kind="sudoku"}', values: 0+1x40 }
      - { series: 'sudoku_captcha_verifications_total{site="only-wrong-ids", result="invalid-input-response"}', values: 0+1x40 }
      - { series: 'sudoku_captcha_passes_total{site="managed", kind="silent"}', values: 0+50x40 }
      # These stay quiet.
      - { series: 'sudoku_captcha_passes_total{site="verifies", kind="sudoku"}', values: 0+1x40 }
      - { series: 'sudoku_captcha_verifications_total{site="verifies", result="success"}', values: 1+1x40 }
      - { series: 'sudoku_captcha_passes_total{site="verified-once", kind="sudoku"}', values: 0+1x40 }
      - { series: 'sudoku_captcha_verifications_total{site="verified-once", result="success"}', values: _x10 1x30 }
      - { series: 'sudoku_captcha_passes_total{site="quiet", kind="sudoku"}', values: 0+0.25x40 }
      - { series: 'sudoku_captcha_passes_total{site="page-views", kind="silent"}', values: 0+5x40 }
      - { series: 'sudoku_captcha_passes_total{site="demo.sudoku.digits.normal", kind="sudoku"}', values: 0+50x40 }
      - { series: 'sudoku_captcha_passes_total{site="test-key", kind="test"}', values: 0+50x40 }
    promql_expr_test:
      - expr: *firing
        eval_time: 3h
        exp_samples:
          - { labels: '{alertname="SudokuCaptchaPassesNotVerified", site="never"}', value: 1 }
          - { labels: '{alertname="SudokuCaptchaPassesNotVerified", site="only-wrong-ids"}', value: 1 }
          - { labels: '{alertname="SudokuCaptchaPassesNotVerified", site="managed"}', value: 1 }

  - name: a site that has stopped verifying, and not one that goes on
    interval: 5m
    input_series:
      - *up
      - { series: 'sudoku_captcha_passes_total{site="stopped", kind="sudoku"}', values: 0+1x310 }
      - { series: 'sudoku_captcha_verifications_total{site="stopped", result="success"}', values: 1x310 }
      - { series: 'sudoku_captcha_passes_total{site="verifies", kind="sudoku"}', values: 0+1x310 }
      - { series: 'sudoku_captcha_verifications_total{site="verifies", result="success"}', values: 1+1x310 }
    promql_expr_test:
      - { expr: *firing, eval_time: 23h, exp_samples: [] }
      - expr: *firing
        eval_time: 25h
        exp_samples:
          - { labels: '{alertname="SudokuCaptchaPassesNotVerified", site="stopped"}', value: 1 }

  - name: a back end that missed a rotation
    interval: 1m
    input_series:
      - *up
      - { series: 'sudoku_captcha_verifications_total{site="", result="invalid-input-secret"}', values: _x10 1+1x60 }
      - { series: 'sudoku_captcha_passes_total{site="shop", kind="sudoku"}', values: 0+1x70 }
      - { series: 'sudoku_captcha_verifications_total{site="shop", result="success"}', values: 0+1x10 10x60 }
    promql_expr_test:
      - { expr: *firing, eval_time: 20m, exp_samples: [] }
      - expr: *firing
        eval_time: 45m
        exp_samples:
          - { labels: '{alertname="SudokuCaptchaWrongSecrets", site="shop"}', value: 1 }

  - name: a back end whose secret was never set
    interval: 1m
    input_series:
      - *up
      - { series: 'sudoku_captcha_verifications_total{site="", result="missing-input-secret"}', values: 1+1x60 }
      - { series: 'sudoku_captcha_passes_total{site="shop", kind="sudoku"}', values: 1+1x60 }
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - { labels: '{alertname="SudokuCaptchaWrongSecrets", site="shop"}', value: 1 }

  - name: a scanner that guesses secrets while passes are verified
    interval: 1m
    input_series:
      - *up
      - { series: 'sudoku_captcha_verifications_total{site="", result="invalid-input-secret"}', values: 0+100x60 }
      - { series: 'sudoku_captcha_passes_total{site="shop", kind="sudoku"}', values: 0+100x60 }
      - { series: 'sudoku_captcha_passes_total{site="shop", kind="silent"}', values: 0+900x60 }
      - { series: 'sudoku_captcha_verifications_total{site="shop", result="success"}', values: 0+95x60 }
    promql_expr_test:
      - { expr: *firing, eval_time: 45m, exp_samples: [] }

  - name: one burst of wrong secrets, and then a trickle, on a site where some forms are not sent
    interval: 1m
    input_series:
      - *up
      - { series: 'sudoku_captcha_verifications_total{site="", result="invalid-input-secret"}', values: 0 0 1000+0.2x60 }
      - { series: 'sudoku_captcha_passes_total{site="shop", kind="sudoku"}', values: 0+5x60 }
      - { series: 'sudoku_captcha_verifications_total{site="shop", result="success"}', values: 0+2x60 }
    promql_expr_test:
      - { expr: *firing, eval_time: 16m, exp_samples: [] }
      - { expr: *firing, eval_time: 45m, exp_samples: [] }

  - name: visits that end without a pass
    interval: 5m
    input_series:
      - *up
      - { series: 'sudoku_captcha_visits_total{site="hard"}', values: 0+20x40 }
      - { series: 'sudoku_captcha_passes_total{site="hard", kind="sudoku"}', values: 0+6x40 }
      - { series: 'sudoku_captcha_verifications_total{site="hard", result="success"}', values: 0+6x40 }
      - { series: 'sudoku_captcha_visits_total{site="nobody-passes"}', values: 0+20x40 }
      # These stay quiet.
      - { series: 'sudoku_captcha_visits_total{site="fine"}', values: 0+20x40 }
      - { series: 'sudoku_captcha_passes_total{site="fine", kind="sudoku"}', values: 0+7x40 }
      - { series: 'sudoku_captcha_passes_total{site="fine", kind="silent"}', values: 0+7x40 }
      - { series: 'sudoku_captcha_verifications_total{site="fine", result="success"}', values: 0+14x40 }
      - { series: 'sudoku_captcha_challenges_total{site="fine", kind="sudoku"}', values: 0+60x40 }
      - { series: 'sudoku_captcha_visits_total{site="quiet"}', values: 0+5x40 }
      - { series: 'sudoku_captcha_visits_total{site="scanned"}', values: 0x20 5000x20 }
    promql_expr_test:
      - { expr: *firing, eval_time: 1h, exp_samples: [] }
      - expr: *firing
        eval_time: 150m
        exp_samples:
          - { labels: '{alertname="SudokuCaptchaVisitorsGivingUp", site="hard"}', value: 1 }
          - { labels: '{alertname="SudokuCaptchaVisitorsGivingUp", site="nobody-passes"}', value: 1 }

  - name: refusals far above the usual
    interval: 5m
    input_series:
      - *up
      - { series: 'sudoku_captcha_failures_total{site="attacked", reason="wrong-solution"}', values: 0+50x300 15000+1000x10 }
      - { series: 'sudoku_captcha_failures_total{site="first-refusals", reason="origin-not-allowed"}', values: _x300 1+500x10 }
      # These stay quiet.
      - { series: 'sudoku_captcha_failures_total{site="always-busy", reason="wrong-solution"}', values: 0+500x310 }
      - { series: 'sudoku_captcha_failures_total{site="quiet", reason="wrong-solution"}', values: _x300 1+50x10 }
      - { series: 'sudoku_captcha_failures_total{site="scanned", reason="rate-limited"}', values: 0x303 9000x10 }
      - { series: 'sudoku_captcha_failures_total{site="blocking", reason="blocked"}', values: _x300 1+5000x10 }
      - { series: 'sudoku_captcha_failures_total{site="", reason="unknown-sitekey"}', values: _x300 1+5000x10 }
    promql_expr_test:
      - { expr: *firing, eval_time: 25h, exp_samples: [] }
      - expr: *firing
        eval_time: 25h30m
        exp_samples:
          - { labels: '{alertname="SudokuCaptchaRefusalSurge", site="attacked"}', value: 1 }
          - { labels: '{alertname="SudokuCaptchaRefusalSurge", site="first-refusals"}', value: 1 }
