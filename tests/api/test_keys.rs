use serde_json::json;

use crate::app::TestApp;
use test_support::{SECRET, two_sites};

const PASSING_KEYS: [&str; 4] = [
    "00000000-0000-4000-8000-000000000001",
    "6LeIxAcTAAAAAJcZVRqyHh71UMIEGNQ_MXjiZKhI",
    "10000000-ffff-ffff-ffff-000000000001",
    "1x00000000000000000000AA",
];

const SECRETS: [(&str, &str); 8] = [
    ("0x0000000000000000000000000000000000000001", "success"),
    ("6LeIxAcTAAAAAGG-vFI1TnRWxMZNFuojJ4WifJWe", "success"),
    ("0x0000000000000000000000000000000000000000", "success"),
    ("1x0000000000000000000000000000000AA", "success"),
    (
        "0x0000000000000000000000000000000000000002",
        "invalid-input-response",
    ),
    (
        "2x0000000000000000000000000000000AA",
        "invalid-input-response",
    ),
    (
        "0x0000000000000000000000000000000000000003",
        "timeout-or-duplicate",
    ),
    (
        "3x0000000000000000000000000000000AA",
        "timeout-or-duplicate",
    ),
];

#[tokio::test]
async fn test_keys_are_plain_wrong_keys_unless_turned_on() {
    let app = TestApp::new().await;
    for key in PASSING_KEYS {
        assert_eq!(
            app.post("/challenge", &json!({ "sitekey": key }))
                .await
                .error(),
            "400 unknown-sitekey"
        );
    }
    for (secret, _) in SECRETS {
        assert_eq!(
            app.verify(secret, "anything").await.verdict(),
            "invalid-input-secret"
        );
    }
}

#[tokio::test]
async fn a_test_secret_has_a_fixed_verdict() {
    let app = TestApp::with(&two_sites("test_keys = true")).await;
    for (secret, verdict) in SECRETS {
        assert_eq!(app.verify(secret, "anything").await.verdict(), verdict);
        assert_eq!(
            app.verify(secret, "").await.verdict(),
            "missing-input-response"
        );
    }
}

#[tokio::test]
async fn a_test_site_key_needs_no_solution_and_opens_no_real_site() {
    let app = TestApp::with(&two_sites("test_keys = true")).await;
    let answer = async |key: &str| {
        let challenge = app
            .challenge(json!({ "sitekey": key, "action": "signup" }))
            .await;
        app.post("/answer", &json!({ "token": challenge["token"] }))
            .await
    };
    for key in PASSING_KEYS {
        let granted = answer(key).await.ok();
        let id = granted["verification_id"].as_str().unwrap();
        assert_eq!(
            app.verify(SECRET, id).await.verdict(),
            "invalid-input-response"
        );
        for _ in 0..2 {
            assert_eq!(app.verify(SECRETS[0].0, id).await.ok()["action"], "signup");
        }
    }
    for key in [
        "00000000-0000-4000-8000-000000000002",
        "2x00000000000000000000AB",
        "first",
    ] {
        assert_eq!(answer(key).await.error(), "422 wrong-answer");
    }
}

#[tokio::test]
async fn hcaptchas_path_reports_the_site_key_that_a_test_back_end_has() {
    let app = TestApp::with(&two_sites("test_keys = true")).await;
    for (secret, sent, reported) in [
        (SECRETS[0].0, "", PASSING_KEYS[0]),
        (SECRETS[2].0, "", PASSING_KEYS[2]),
        (SECRETS[0].0, PASSING_KEYS[2], PASSING_KEYS[2]),
    ] {
        let fields = json!({ "secret": secret, "response": "anything", "sitekey": sent });
        assert_eq!(
            app.post("/siteverify", &fields).await.ok()["sitekey"],
            reported
        );
    }
}
