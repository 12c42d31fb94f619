//! A sign-up form with the CAPTCHA inside the application: `cargo run --example axum_signup`

use std::net::SocketAddr;

use axum::Router;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Html;
use axum::routing::get;
use sudoku_captcha::{Captcha, VerifyError};

const SITEKEY: &str = "signup";

const CONFIG: &str = r#"
[[site]]
key = "signup"
secrets = ["replace this with a secret from new-site"]
hostnames = ["localhost", "127.0.0.1"]
"#;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let captcha = Captcha::from_toml(CONFIG).await?;
    let listener = tokio::net::TcpListener::bind("127.0.0.1:3000").await?;
    println!("open http://{}", listener.local_addr()?);
    // The limits need each visitor's address.
    axum::serve(
        listener,
        app(captcha).into_make_service_with_connect_info::<SocketAddr>(),
    )
    .await?;
    Ok(())
}

pub fn app(captcha: Captcha) -> Router {
    Router::new()
        .route("/", get(Html(PAGE)).post(sign_up))
        .nest("/captcha", captcha.router())
        .with_state(captcha)
}

async fn sign_up(State(captcha): State<Captcha>, form: Bytes) -> (StatusCode, String) {
    let field = |wanted: &str| {
        let found = url::form_urlencoded::parse(&form).find(|(name, _)| name == wanted);
        found.map(|(_, value)| value).unwrap_or_default()
    };
    // An id works once, so redeem it last: a rejected password then leaves the puzzle solved.
    if !field("email").contains('@') {
        return (
            StatusCode::UNPROCESSABLE_ENTITY,
            "Enter your email address.".into(),
        );
    }
    if field("password").chars().count() < 12 {
        return (
            StatusCode::UNPROCESSABLE_ENTITY,
            "Choose a password of 12 characters or more.".into(),
        );
    }
    let (id, email) = (field("sudoku-captcha-response"), field("email"));
    let message = match captcha.verify_with_email(SITEKEY, &id, &email).await {
        Ok(_) => return (StatusCode::OK, "Welcome!".into()),
        Err(VerifyError::EmailRateLimited) => {
            "This address was used too often. Please try again tomorrow.".into()
        }
        Err(VerifyError::EmailBlocked) => {
            "We cannot accept this address. Please use another.".into()
        }
        Err(error) => format!("Refused: {error}."),
    };
    (StatusCode::FORBIDDEN, message)
}

const PAGE: &str = r#"<!doctype html>
<html lang="en">
<title>Sign up</title>
<script src="/captcha/widget.js" defer></script>
<form method="post">
  <p><label>Email <input name="email" type="email" required></label></p>
  <p><label>Password <input name="password" type="password"></label></p>
  <sudoku-captcha sitekey="signup"></sudoku-captcha>
  <p><button>Sign up</button> <output></output></p>
</form>
<script>
  const form = document.querySelector("form");
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const reply = await fetch("/", { method: "POST", body: new URLSearchParams(new FormData(form)) });
    form.querySelector("output").value = await reply.text();
    if (reply.status !== 422) form.querySelector("sudoku-captcha").reset();
  });
</script>
"#;
