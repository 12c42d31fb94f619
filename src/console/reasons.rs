//! The reasons for refusals, in plain words.

pub const OFFER: &str = "The address had asked for many challenges, so the visitor was offered one for extra work. An old widget cannot do that work, and shows an error.";

pub fn meaning(step: &str, reason: &str) -> &'static str {
    match (step, reason) {
        ("verify", "bad-request") => "The back end's request could not be read.",
        ("verify", "internal-error") | (_, "store-failed") => {
            "The store did not answer, or refused."
        }
        ("gate", "unknown-sitekey") => "The proxy asked the gate with a key that no site has.",
        ("gate", "origin-not-allowed") => "The proxy named no host, or one that is not the site's.",
        (_, "unknown-sitekey") => "No site has the page's site key.",
        (_, "origin-not-allowed") => "The page's hostname is not among the site's hostnames.",
        (_, "no-puzzle-disabled") => {
            "The visitor asked for the no-puzzle route, which the site does not offer."
        }
        (_, "rate-limited") => "The address had asked for too many challenges.",
        (_, "address-denied") => "The address is in the deny list.",
        (_, "blocked") => "A rule or a block in the console turned the visitor away.",
        (_, "overloaded") => "The service was too busy, and shed the request.",
        (_, "no-solution") => "The answer had neither a solution nor work.",
        (_, "unknown-token") => {
            "The challenge had expired, was answered before, or was lost in a restart."
        }
        (_, "site-removed") => "The site was removed while the visitor was solving.",
        (_, "wrong-solution") => "The puzzle was answered wrongly.",
        (_, "bad-work") => "The proof of work was missing or wrong.",
        (_, "too-early") => "The answer came before the no-puzzle route's wait was over.",
        (_, "internal-error") => "The service had an internal error.",
        (_, "bad-request") => "The request could not be read.",
        (_, "too-large") => "The request was too large.",
        (_, "timed-out") => "The client was too slow to send its request or to read the reply.",
        (_, "evicted") => "The connection was closed to make room for another.",
        (_, "missing-input-secret") => "The back end sent no secret.",
        (_, "invalid-input-secret") => "The back end sent a secret that no site has.",
        (_, "missing-input-response") => {
            "The form was sent without an id, as by a bot that skips the widget."
        }
        (_, "invalid-input-response") => "The id was made up, cut short, or another site's.",
        (_, "sitekey-secret-mismatch") => {
            "The back end's site key and secret belong to different sites."
        }
        (_, "action-mismatch") => "The pass was for another action than the back end expects.",
        (_, "hostname-mismatch") => "The pass was from another hostname than the back end expects.",
        (_, "email-rate-limited") => {
            "The pass was good, but its mailbox had passed as often as a day allows."
        }
        (_, "email-blocked") => "The pass was good, but its mailbox or domain is blocked.",
        (_, "timeout-or-duplicate") => "The id had expired, or was verified before.",
        (_, "script-required") => {
            "A visitor without JavaScript met min_work, \"under attack\" or no_script_per_hour = 0."
        }
        (_, "no-script-used-up") => {
            "A visitor without JavaScript came after no_script_per_hour, or its part for waits, was used up."
        }
        (_, "cookie-missing") => {
            "A visitor passed, but the browser refused the cookie, or the proxy dropped it."
        }
        (_, "cookie-not-checked") => {
            "A visitor has a good pass, but the gate asked again. The proxy may not send Cookie with its checks."
        }
        (_, "not-gated") => "A proxy or a page asked for the gate of a site that has none.",
        (_, "untrusted-proxy") => "A gate's check came from a peer that is not in trusted_proxies.",
        (_, "no-uri") => "The proxy sent no readable X-Forwarded-Uri, so every path is gated.",
        (_, "other-origin") => "A page on another origin asked for a gate's pass.",
        (_, "unknown-id") => "The id for a pass was spent, too old, or from another hostname.",
        (_, "puzzle-required") => "The id for a pass had skipped a puzzle that is needed now.",
        _ => "This release has no words for that reason.",
    }
}

/// What the operator, or the visitor, can do about a refusal.
pub fn advice(step: &str, reason: &str) -> &'static str {
    match (step, reason) {
        ("verify", "bad-request") => {
            "Have the back end send secret and response once each, as an encoded form or as JSON."
        }
        (_, "internal-error" | "store-failed") => {
            "The service's log names the cause. The visitor can try again."
        }
        ("gate", "unknown-sitekey") | (_, "not-gated") => {
            "Correct the key in the proxy's /gate/KEY/check, or switch on that site's gate."
        }
        ("gate", "origin-not-allowed") => {
            "Have the proxy send X-Forwarded-Host, and add that host to the site's hostnames."
        }
        (_, "unknown-sitekey") => {
            "Put the site's key in the widget's attribute sitekey or data-sitekey, in place of any placeholder."
        }
        (_, "origin-not-allowed") => {
            "If the page is yours, add its hostname to the site's hostnames."
        }
        (_, "no-puzzle-disabled") => "The visitor can solve the puzzle instead.",
        (_, "rate-limited") => {
            "The visitor can try again once the limit ends. If many people share the network, allow more."
        }
        (_, "address-denied") => {
            "To let the visitor in, the operator must take the address out of deny in the config, and reload."
        }
        (_, "blocked") => {
            "To let the visitor in, end the block, or have the operator change the rule."
        }
        (_, "overloaded") => {
            "The visitor can try again at once. If this is frequent, give the service more CPU."
        }
        (_, "unknown-token") => {
            "The visitor can try a new challenge. If this is frequent, make sure that all replicas share one Redis."
        }
        (_, "site-removed") => "Give the page the key of a site that exists.",
        (_, "wrong-solution") => {
            "The visitor can try a new puzzle. If nobody succeeds, try the form yourself, and lower the site's distortion."
        }
        (_, "no-solution" | "bad-work" | "too-early") => {
            "The visitor can reload the page. If this is frequent, make sure that the page loads the current widget."
        }
        (_, "bad-request" | "too-large") => {
            "Correct what the page sends, such as the widget's action or cdata. Nothing needs doing if it was a bot."
        }
        (_, "timed-out" | "evicted") => "The visitor can try again.",
        (_, "missing-input-secret" | "invalid-input-secret" | "sitekey-secret-mismatch") => {
            "Give the back end a current secret of the site whose key is in the page, in the field secret."
        }
        (_, "missing-input-response" | "invalid-input-response") => {
            "The widget must be inside the form. Have the back end read the widget's hidden field, sudoku-captcha-response or the vendor's own, and send it whole as response."
        }
        (_, "action-mismatch") => {
            "Make the widget's action and the back end's expected_action the same."
        }
        (_, "hostname-mismatch") => {
            "Make the back end's expected_hostname the hostname of the page."
        }
        (_, "email-rate-limited") => {
            "The visitor can try again tomorrow. Make sure that the back end sends each visitor's own address as email."
        }
        (_, "email-blocked") => {
            "To let the visitor in, end the block of the mailbox or domain, or take the domain out of deny_email_domains."
        }
        (_, "timeout-or-duplicate") => {
            "The visitor can pass again. Have the back end verify each id once, as soon as the form arrives."
        }
        (_, "script-required" | "no-script-used-up") => {
            "The visitor can switch JavaScript on, or try again later."
        }
        (_, "untrusted-proxy") => {
            "If the peer is your proxy, add it to trusted_proxies in the config, and reload."
        }
        (_, "no-uri") => "Have the proxy send one X-Forwarded-Uri with each check.",
        _ => "The visitor can reload the page and try again.",
    }
}
