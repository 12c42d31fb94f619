//! `hcaptcha-crate ID…`: checks each id through the `hcaptcha` crate, as a site would.

use std::env;

use hcaptcha::{Client, Code, Error, Request};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let client = Client::new_with(&format!("{}/siteverify", env::var("CAPTCHA_URL")?))?;
    let (sitekey, secret) = (env::var("CAPTCHA_SITEKEY")?, env::var("CAPTCHA_SECRET")?);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;

    for id in env::args().skip(1) {
        let request = Request::new_from_response(&secret, &id)?.set_sitekey(&sitekey)?;
        match runtime.block_on(client.verify_request(request)) {
            Ok(reply) => {
                assert_eq!(reply.hostname().as_deref(), Some("shop.test"));
                println!("accepted");
            }
            Err(Error::Codes(codes)) => {
                let reasons: Vec<_> = codes.into_iter().map(reason).collect();
                println!("refused: {}", reasons.join(", "));
            }
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}

fn reason(code: Code) -> String {
    match code {
        Code::Unknown(code) => code,
        known => known.to_string(),
    }
}
