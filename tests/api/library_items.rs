//! The library's public items, as applications use them. A lost trait stops this file from compiling.

use std::error::Error;
use std::fmt::Debug;
use std::net::TcpListener;
use std::time::{Duration, SystemTime};

use serde_json::json;
use sudoku_captcha::{Captcha, StartError, Verified, VerifyError};
use test_support::{right_answer, two_sites};

use crate::app::{TestApp, post};

const _: fn(Captcha) = |captcha| {
    fn is_shared<T: Debug + Clone + Send + Sync + 'static>() {}
    fn is_error<T: Error + Send + Sync + 'static>() {}
    fn is_send(_: impl Send) {}

    is_shared::<(Captcha, Verified, VerifyError)>();
    is_error::<StartError>();
    is_error::<VerifyError>();
    is_send(Captcha::from_toml(""));
    is_send(Captcha::from_file(""));
    is_send(captcha.verify("", ""));
    let _with_any_state: axum::Router<String> = captcha.router();
};

#[tokio::test]
async fn a_clone_verifies_an_id_and_gets_its_fields() {
    let captcha = Captcha::from_toml(&two_sites("")).await.unwrap();
    let app = TestApp(captcha.clone().router());
    let began = SystemTime::now() - Duration::from_secs(1);
    let request = post("/challenge").header("origin", "https://example.com:8443");
    let challenge = app.send(request, r#"{"cdata":"a_b"}"#).await.ok();
    let pass = app.post("/answer", &right_answer(&challenge)).await.ok();

    let id = pass["verification_id"].as_str().unwrap();
    let verified = captcha.verify("first", id).await.unwrap();
    assert!((began..=SystemTime::now()).contains(&verified.solved_at));
    let texts = json!([verified.hostname, verified.cdata, verified.rules]);
    assert_eq!(texts, json!(["example.com", "a_b", []]));
}

#[tokio::test]
async fn a_store_that_never_answers_is_unavailable() {
    let store = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = store.local_addr().unwrap();
    let config = two_sites(&format!(
        "store = 'redis://{address}'\nredis.timeout = 0.01"
    ));
    let captcha = Captcha::from_toml(&config).await.unwrap();
    let id = TestApp::new().await.id().await;
    let error = captcha.verify("first", &id).await.unwrap_err();
    assert_eq!(error, VerifyError::Unavailable);
}
