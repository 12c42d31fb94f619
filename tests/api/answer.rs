use serde_json::{Value, json};
use tokio::task::JoinSet;

use crate::app::TestApp;
use test_support::{SECRET, right_answer};

#[tokio::test]
async fn a_right_answer_gets_one_id() {
    let app = TestApp::new().await;
    let answer = right_answer(&app.challenge(json!({})).await);
    let reply = app.post("/answer", &answer).await.ok();
    let id = reply["verification_id"].as_str().unwrap();
    assert!(
        (100..=256).contains(&id.len())
            && id
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
    );
    assert_eq!(reply["expires_in"], 900);
    assert_eq!(app.post("/answer", &answer).await.error(), "410 expired");
}

#[tokio::test]
async fn anything_but_exactly_the_blanks_is_wrong_and_spends_the_token() {
    let app = TestApp::new().await;
    let changes: [fn(&mut Value, &str); 7] = [
        |solution, cell| solution[cell] = json!(solution[cell].as_u64().unwrap() % 4 + 1),
        |solution, cell| solution[cell] = json!(solution[cell].as_u64().unwrap() + 256),
        |solution, cell| drop(solution.as_object_mut().unwrap().remove(cell)),
        |solution, _| solution["16"] = json!(1),
        |solution, _| solution["99999"] = json!(0),
        |solution, _| *solution = json!({}),
        |solution, _| *solution = json!([1, 2]),
    ];
    for change in changes {
        let challenge = app.challenge(json!({})).await;
        let mut wrong = right_answer(&challenge);
        change(&mut wrong["solution"], &challenge["blanks"][0].to_string());
        assert_eq!(
            app.post("/answer", &wrong).await.error(),
            "422 wrong-answer"
        );
        assert_eq!(
            app.post("/answer", &right_answer(&challenge)).await.error(),
            "410 expired"
        );
    }
}

#[tokio::test]
async fn a_malformed_answer_names_its_field_and_spends_nothing() {
    let app = TestApp::new().await;
    let right = right_answer(&app.challenge(json!({})).await);
    for (field, value) in [
        ("token", json!(null)),
        ("solution", json!(null)),
        ("solution", json!("1234")),
        ("solution", json!({ "one": 1 })),
        ("solution", json!({ "1": "2" })),
        ("work", json!([-1])),
    ] {
        let mut malformed = right.clone();
        malformed[field] = value;
        let reply = app.post("/answer", &malformed).await;
        assert_eq!(reply.error(), "400 bad-request");
        assert!(reply.message().contains(field), "{reply:?}");
    }
    app.post("/answer", &right).await.ok();
}

#[tokio::test]
async fn an_unknown_token_has_expired() {
    let app = TestApp::new().await;
    for token in [uuid::Uuid::new_v4().to_string(), "é".into(), String::new()] {
        assert_eq!(
            app.post("/answer", &json!({ "token": token, "solution": {} }))
                .await
                .error(),
            "410 expired"
        );
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn of_64_racing_answers_or_verifies_one_wins() {
    let app = TestApp::new().await;
    let race = |path: &'static str, body: Value| {
        let racers = (0..64).map(|_| (app.clone(), body.clone()));
        racers
            .map(|(app, body)| async move { app.post(path, &body).await.json() })
            .collect::<JoinSet<_>>()
            .join_all()
    };
    for _ in 0..10 {
        let answers = race("/answer", right_answer(&app.challenge(json!({})).await)).await;
        let ids: Vec<_> = answers
            .iter()
            .filter_map(|reply| reply.get("verification_id"))
            .collect();
        assert_eq!(ids.len(), 1);
        let verdicts = race("/verify", json!({ "secret": SECRET, "response": ids[0] })).await;
        assert_eq!(
            verdicts
                .iter()
                .filter(|reply| reply["success"] == true)
                .count(),
            1
        );
    }
}
