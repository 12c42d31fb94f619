//! Wrong results of the release. A recording is changed in these ways, and in no other, before
//! today's replies are held to it. docs/guides/upgrading.md lists them for those who upgrade.

use serde_json::json;

use crate::replay::Exchange;

pub fn apply(exchanges: &mut [Exchange]) {
    let mut spent_without_key = false;
    for exchange in exchanges {
        spent_without_key &= exchange.request != "POST /answer";
        let verdict = exchange
            .reply
            .json
            .as_mut()
            .filter(|json| json["success"] == true);
        let Some(verdict) = verdict.filter(|_| is_recaptcha_or_hcaptcha(&exchange.request)) else {
            continue;
        };
        // Correction: a success has no `error-codes`.
        verdict.as_object_mut().unwrap().remove("error-codes");
        // Correction: an `idempotency_key` counts only in JSON, so one in a form allows no retry.
        if spent_without_key {
            *verdict = json!({ "success": false, "error-codes": ["timeout-or-duplicate"] });
        }
        spent_without_key |= exchange.body.contains("&idempotency_key=");
    }
}

fn is_recaptcha_or_hcaptcha(request: &str) -> bool {
    request.contains(" /siteverify") || request.contains(" /recaptcha/api/siteverify")
}
