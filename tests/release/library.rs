//! The public Rust items. A change to a signature or a trait stops this file from compiling.

use std::error::Error;
use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;
use std::time::SystemTime;

use axum::Router;
use serde_json::json;
use sudoku_captcha::{Captcha, StartError, Verified, VerifyError};
use test_support::Connection;

use crate::support::text;

const _: fn() = || {
    fn is_shared<T: Debug + Send + Sync + Unpin + 'static>() {}
    fn is_clone<T: Clone>() {}
    fn is_unwind_safe<T: UnwindSafe + RefUnwindSafe>() {}
    fn is_error<T: Error>() {}
    fn is_copy_and_eq<T: Copy + Eq>() {}

    is_shared::<(Captcha, StartError, Verified, VerifyError)>();
    is_clone::<(Captcha, Verified)>();
    is_unwind_safe::<(StartError, Verified, VerifyError)>();
    is_error::<StartError>();
    is_error::<VerifyError>();
    is_copy_and_eq::<VerifyError>();
};

fn from_toml(config: &str) -> impl Future<Output = Result<Captcha, StartError>> + Send {
    Captcha::from_toml(config)
}

fn from_file(
    path: impl AsRef<Path> + Send,
) -> impl Future<Output = Result<Captcha, StartError>> + Send {
    Captcha::from_file(path)
}

fn router<S: Clone + Send + Sync + 'static>(captcha: &Captcha) -> Router<S> {
    captcha.router::<S>()
}

fn verify(
    captcha: &Captcha,
    sitekey: &str,
    id: &str,
) -> impl Future<Output = Result<Verified, VerifyError>> + Send {
    captcha.verify(sitekey, id)
}

fn fields(verified: Verified) -> (SystemTime, [String; 3], &'static str) {
    let Verified {
        solved_at,
        hostname,
        action,
        cdata,
        method,
        ..
    } = verified;
    (solved_at, [hostname, action, cdata], method)
}

/// Mounts the routes in an application, and passes the no-puzzle route there.
async fn earn_id(captcha: &Captcha) -> String {
    let app: Router = Router::new().nest("/captcha", router(captcha));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    tokio::spawn(axum::serve(listener, app).into_future());
    let visit = move || {
        let mut connection = Connection::to(&address);
        let body = json!({ "method": "work", "action": "sign-up", "cdata": "a_b" });
        let token = &connection.post("/captcha/challenge", &body).ok()["token"];
        let answer = json!({ "token": token, "work": vec![0; 8] });
        connection.post("/captcha/answer", &answer).ok()
    };
    let pass = tokio::task::spawn_blocking(visit).await.unwrap();
    pass["verification_id"].as_str().unwrap().into()
}

#[tokio::test]
async fn an_application_verifies_an_id_and_gets_each_error() {
    let config = text("replies/config.toml");
    let captcha = from_toml(&config).await.unwrap();
    let id = earn_id(&captcha).await;
    let (solved_at, texts, method) = fields(verify(&captcha, "first", &id).await.unwrap());
    assert!(solved_at > SystemTime::UNIX_EPOCH);
    assert_eq!(texts, ["", "sign-up", "a_b"]);
    assert_eq!(method, "work");
    for (sitekey, id, error) in [
        ("first", "", VerifyError::Missing),
        ("six", &id, VerifyError::Invalid),
        ("first", &id, VerifyError::ExpiredOrSpent),
        ("none", &id, VerifyError::UnknownSitekey),
    ] {
        assert_eq!(verify(&captcha, sitekey, id).await.unwrap_err(), error);
    }

    let silent_store = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = silent_store.local_addr().unwrap();
    let config = format!("store = 'redis://{address}'\nredis.timeout = 0.01\n{config}");
    let captcha = from_toml(&config).await.unwrap();
    let error = verify(&captcha, "first", &id).await.unwrap_err();
    assert_eq!(error, VerifyError::Unavailable);
}

#[tokio::test]
async fn an_application_starts_from_a_file_or_learns_why_not() {
    let captcha = from_file(crate::support::path("replies/config.toml"))
        .await
        .unwrap();
    let error = verify(&captcha, "six", "").await.unwrap_err();
    assert_eq!(error, VerifyError::Missing);
    let error = from_file("absent.toml").await.unwrap_err();
    assert!(error.to_string().contains("absent.toml"), "{error}");
}
