use crate::app::TestApp;

const SNAPSHOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/openapi.json");

#[tokio::test]
async fn the_document_equals_its_snapshot() {
    let served = TestApp::new().await.get("/openapi.json").await.ok();
    let kept: serde_json::Value =
        serde_json::from_slice(&std::fs::read(SNAPSHOT).unwrap()).unwrap();
    if served != kept {
        let new = format!("{}/openapi.json", env!("CARGO_TARGET_TMPDIR"));
        std::fs::write(&new, format!("{served:#}\n")).unwrap();
        panic!("the API has changed. If that is meant: cp {new} {SNAPSHOT}");
    }
}
