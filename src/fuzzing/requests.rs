//! Request bodies and queries.

use futures_util::FutureExt;
use serde_json::{Value, json};
use url::form_urlencoded;

use crate::flow::{AnswerInput, VerifyFailure};
use crate::http::answer::AnswerRequest;
use crate::http::challenge::ChallengeRequest;
use crate::http::verify::fields::Fields;
use crate::puzzle::Answer;
use crate::web::json;

/// The input is a JSON body. What we read from it must be what a general parser reads.
pub fn answer(input: &[u8]) {
    if let Err(error) = json::parse::<ChallengeRequest>(input) {
        assert_eq!(error.code, "bad-request");
    }
    let read = match json::parse::<AnswerRequest>(input) {
        Ok(request) => AnswerInput::from(request),
        Err(error) => return assert_eq!(error.code, "bad-request"),
    };
    // An ignored field may hold what a `Value` cannot.
    let Ok(body) = serde_json::from_slice::<Value>(input) else {
        return;
    };
    assert_eq!(json!(read.token), body["token"]);
    assert_eq!(json!(read.work), body["work"]);
    let number = |value: &Value| value.as_u64().unwrap();
    let solution = match &body["solution"] {
        Value::Null => None,
        Value::Array(tiles) => Some(Answer::from_tiles(tiles.iter().map(number))),
        cells => {
            let cells = cells.as_object().unwrap().iter();
            Some(Answer::from_cells(
                cells.map(|(cell, value)| (cell.parse().unwrap(), number(value))),
            ))
        }
    };
    assert_eq!(read.solution, solution);
}

/// The input is a query, a line break, a content type, a line break and a body. Then all of it is a
/// visitor's `response`, which must arrive unchanged and touch no other field.
pub fn verify(input: &[u8]) {
    let mut parts = input.splitn(3, |&byte| byte == b'\n');
    let mut line = || String::from_utf8_lossy(parts.next().unwrap_or_default());
    let (query, content_type) = (line(), line());
    match parse(&query, &content_type, parts.next().unwrap_or_default()) {
        Ok(fields) => assert_eq!(fields.input().secret, fields.input().secret.trim()),
        Err(failure) => assert_eq!(failure, VerifyFailure::BadRequest),
    }

    let response = String::from_utf8_lossy(input);
    let form = form_urlencoded::Serializer::new(String::new())
        .extend_pairs([("response", &*response), ("secret", "ours")])
        .finish();
    let json = json!({ "response": response, "secret": "ours" }).to_string();
    // A client picks a boundary that the text does not hold.
    let boundary = (0..)
        .map(|n| format!("b{n}"))
        .find(|boundary| !response.contains(boundary))
        .unwrap();
    let part = |name, value| {
        format!(
            "--{boundary}\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{value}\r\n"
        )
    };
    let multipart = format!(
        "{}{}--{boundary}--\r\n",
        part("response", &*response),
        part("secret", "ours")
    );
    for (query, content_type, body) in [
        (&*form, "", ""),
        ("", "application/x-www-form-urlencoded", &form),
        ("", "application/json", &json),
        (
            "",
            &format!("multipart/form-data; boundary={boundary}"),
            &multipart,
        ),
    ] {
        let fields = parse(query, content_type, body.as_bytes()).unwrap();
        let read = fields.input();
        assert_eq!(
            (
                read.secret,
                read.response,
                read.sitekey,
                read.expected_action
            ),
            ("ours", response.trim(), "", "")
        );
    }
}

fn parse(query: &str, content_type: &str, body: &[u8]) -> Result<Fields, VerifyFailure> {
    let parsed = Fields::parse(query, content_type, body).now_or_never();
    parsed.expect("the whole body is there, so there is nothing to wait for")
}
