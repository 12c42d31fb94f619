use serde_json::{Value, json};

use super::start;

#[tokio::test]
async fn days_download_with_visitors_text_as_text() {
    let app = start("", "").await;
    let visitor = app.browser("192.0.2.1");
    visitor.pass(json!({ "action": "-A1" })).await;
    visitor
        .ask(json!({ "action": "007", "sitekey": "b" }))
        .await
        .ok();
    let days = app.read("daily?site=a").await["days"].clone();
    let days = days.as_array().unwrap();
    let verified: u64 = days
        .iter()
        .map(|day| day["verified"].as_u64().unwrap())
        .sum();
    assert_eq!((days.len(), verified), (90, 1));

    let rows = async |site: &str| {
        let reply = app
            .console(&format!("GET daily.csv?site={site}"), Value::Null)
            .await;
        assert_eq!(reply.headers["content-type"], "text/csv; charset=utf-8");
        let text = String::from_utf8(reply.body.to_vec()).unwrap();
        Vec::from_iter(
            text.lines()
                .map(|line| line.split_once(',').unwrap().1.to_owned()),
        )
    };
    assert_eq!(
        rows("a").await,
        [
            "counted,started,challenges,passed,verified,refused,admitted,no_pass,exact",
            "total,1,1,1,1,0,0,0,true",
            "action:-A1,1,1,1,1,0,0,0,true",
        ]
    );
    let all = rows("").await;
    for row in ["site:b,1,1,0,0,0,0,0,true", "action:007,1,1,0,0,0,0,0,true"] {
        assert!(all.iter().any(|each| each == row), "{all:?}");
    }
}
