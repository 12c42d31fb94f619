//! The vendors' other published test keys, which sites already have in their test settings.

use serde_json::json;
use test_support::two_sites;

use crate::app::TestApp;

#[tokio::test]
async fn each_has_a_fixed_outcome() {
    let app = TestApp::with(&two_sites("test_keys = true")).await;
    for (key, status) in [
        ("20000000-ffff-ffff-ffff-000000000002", 200),
        ("30000000-ffff-ffff-ffff-000000000003", 422),
        ("1x00000000000000000000BB", 200),
        ("2x00000000000000000000BB", 422),
        ("3x00000000000000000000FF", 200),
    ] {
        let challenge = app.challenge(json!({ "sitekey": key })).await;
        let answer = json!({ "token": challenge["token"] });
        assert_eq!(app.post("/answer", &answer).await.status, status, "{key}");
    }
}
