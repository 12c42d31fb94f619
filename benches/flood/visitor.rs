//! An honest visitor, whose requests are the widget's, and the back end that verifies the id.

use std::net::Ipv6Addr;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::{Timings, secret_of};
use test_support::{Connection, Reply, right_answer};

const WIDGET_SOURCE: &str = include_str!("../../static/widget/api.js");

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    FirstTry,
    Retried,
    /// The widget would show an error.
    Error,
}

pub fn visit(address: &str, site: &str, timings: &Timings) -> Outcome {
    let from = Ipv6Addr::new(0x2001, 0xdb8, rand::random(), 0, 0, 0, 0, 1);
    let mut connection = Connection::to(address);
    let mut timed = |path: &str, body: Value, retries: u32| {
        let start = Instant::now();
        let request = Connection::post_request_from(from, path, &body);
        let (reply, tries) = retrying(retries, || connection.ask(&request));
        let label = format!("{site}: {path}");
        timings.send((label, start.elapsed())).unwrap();
        (reply.status == 200).then(|| (reply.json(), tries))
    };
    let mut flow = || {
        let retries = widget_constant("SHED_RETRIES");
        let (challenge, tries) = timed("/challenge", json!({ "sitekey": site }), retries)?;
        let mut answer = right_answer(&challenge);
        answer["work"] = vec![0; 8].into();
        let (passed, _) = timed("/answer", answer, 0)?;
        let request = json!({ "secret": secret_of(site), "response": passed["verification_id"] });
        let (verdict, _) = timed("/verify", request, 0)?;
        (verdict["success"] == true).then_some(tries)
    };
    match flow() {
        Some(1) => Outcome::FirstTry,
        Some(_) => Outcome::Retried,
        None => Outcome::Error,
    }
}

/// Returns the last reply, and the number of tries.
fn retrying(retries: u32, mut ask: impl FnMut() -> Reply) -> (Reply, u32) {
    let pause = Duration::from_millis(widget_constant("SHED_RETRY_MS").into());
    let (mut reply, mut tries) = (ask(), 1);
    while tries <= retries && reply.status != 200 && reply.error() == "503 unavailable" {
        sleep(pause.mul_f64(0.5 + rand::random::<f64>()));
        (reply, tries) = (ask(), tries + 1);
    }
    (reply, tries)
}

/// Read from the widget's source, so that the two cannot drift apart.
fn widget_constant(name: &str) -> u32 {
    let (_, rest) = WIDGET_SOURCE.split_once(&format!("{name} = ")).unwrap();
    rest.split_once(';').unwrap().0.parse().unwrap()
}
