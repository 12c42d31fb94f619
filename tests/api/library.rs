use serde_json::json;
use sudoku_captcha::{Captcha, VerifyError};

use crate::app::{TestApp, post};
use test_support::{right_answer, two_sites};

#[expect(dead_code, reason = "its main function")]
#[path = "../../examples/axum_signup.rs"]
mod example;

#[tokio::test]
async fn an_id_is_verified_in_process_once_and_for_its_own_site() {
    let captcha = Captcha::from_toml(&two_sites("")).await.unwrap();
    let app = TestApp(captcha.router());
    let id = app
        .id_for(&app.challenge(json!({ "action": "signup" })).await)
        .await;
    assert_eq!(
        captcha.verify("other", &id).await.unwrap_err(),
        VerifyError::Invalid
    );
    assert_eq!(
        captcha.verify("third", &id).await.unwrap_err(),
        VerifyError::UnknownSitekey
    );
    assert_eq!(
        captcha.verify("first", "").await.unwrap_err(),
        VerifyError::Missing
    );
    let verified = captcha.verify("first", &id).await.unwrap();
    assert_eq!(
        (verified.action.as_str(), verified.method),
        ("signup", "puzzle")
    );
    assert_eq!(
        captcha.verify("first", &id).await.unwrap_err(),
        VerifyError::ExpiredOrSpent
    );
}

#[tokio::test]
async fn in_the_example_a_rejected_password_costs_no_second_puzzle() {
    let config = two_sites("").replace("\"first\"", "\"signup\"");
    let app = TestApp(example::app(Captcha::from_toml(&config).await.unwrap()));
    assert_eq!(app.get("/captcha/widget.js").await.status, 200);
    let challenge = app.post("/captcha/challenge", &json!({})).await.ok();
    let granted = app
        .post("/captcha/answer", &right_answer(&challenge))
        .await
        .ok();
    for (password, status) in [
        ("short", 422),
        ("a-long-enough-one", 200),
        ("a-long-enough-one", 403),
    ] {
        let form = format!(
            "email=ann@a.example&password={password}&sudoku-captcha-response={}",
            granted["verification_id"].as_str().unwrap()
        );
        assert_eq!(app.send(post("/"), form).await.status, status);
    }
}

#[tokio::test]
async fn the_example_says_why_an_address_is_refused() {
    let list = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&list, "spam.example").unwrap();
    let keys = format!("\"signup\"\ndeny_email_domains = {:?}", list.path());
    let config = two_sites("[limits]\nemail_per_day = 1").replace("\"first\"", &keys);
    let captcha = Captcha::from_toml(&config).await.unwrap();
    let (service, app) = (TestApp(captcha.router()), TestApp(example::app(captcha)));
    for (email, words) in [
        ("ann@a.example", "Welcome!"),
        ("ann%2B1@a.example", "try again tomorrow."),
        ("ann@spam.example", "use another."),
    ] {
        let id = service.id().await;
        let form = format!("email={email}&password=a-long-enough-one&sudoku-captcha-response={id}");
        let reply = app.send(post("/"), form).await;
        assert!(reply.body.ends_with(words.as_bytes()), "{reply:?}");
    }
}

#[tokio::test]
async fn a_bad_config_says_why() {
    assert!(
        Captcha::from_toml("colour = 1")
            .await
            .unwrap_err()
            .to_string()
            .starts_with("colour: unknown key")
    );
    assert!(
        Captcha::from_file("absent.toml")
            .await
            .unwrap_err()
            .to_string()
            .starts_with("cannot read absent.toml")
    );
}
