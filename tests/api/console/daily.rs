use std::collections::BTreeMap;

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

    // Midnight may fall within the test, so each name's rows are added up.
    let sums = async |site: &str| {
        let reply = app
            .console(&format!("GET daily.csv?site={site}"), Value::Null)
            .await;
        assert_eq!(reply.headers["content-type"], "text/csv; charset=utf-8");
        let text = String::from_utf8(reply.body.to_vec()).unwrap();
        let (header, rows) = text.split_once('\n').unwrap();
        assert_eq!(
            header,
            "date,counted,started,challenges,passed,verified,refused,admitted,no_pass,exact"
        );
        let mut sums = BTreeMap::<&str, [u64; 7]>::new();
        for cells in rows.lines().map(|row| Vec::from_iter(row.split(','))) {
            assert_eq!(cells[9..], ["true"]);
            for (sum, cell) in sums
                .entry(cells[1])
                .or_default()
                .iter_mut()
                .zip(&cells[2..])
            {
                *sum += cell.parse::<u64>().unwrap();
            }
        }
        json!(sums)
    };
    let (verified, asked) = (json!([1, 1, 1, 1, 0, 0, 0]), json!([1, 1, 0, 0, 0, 0, 0]));
    assert_eq!(
        sums("a").await,
        json!({ "total": verified, "action:-A1": verified })
    );
    let all = sums("").await;
    assert_eq!([&all["site:b"], &all["action:007"]], [&asked; 2]);
}
