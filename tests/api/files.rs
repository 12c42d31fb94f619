//! The scripts and languages that other sites' pages load.

use crate::app::TestApp;

#[tokio::test]
async fn any_page_may_load_them_also_under_an_embedder_policy() {
    let app = TestApp::new().await;
    for (path, content_type) in [
        ("/widget.js", "text/javascript"),
        ("/recaptcha/api.js", "text/javascript"),
        ("/1/api.js", "text/javascript"),
        ("/turnstile/v0/api.js", "text/javascript"),
        ("/widget/de.json", "application/json"),
    ] {
        let reply = app.get(path).await;
        assert_eq!(reply.status, 200, "{path}");
        assert!(reply.header("content-type").starts_with(content_type));
        for (name, value) in [
            ("access-control-allow-origin", "*"),
            ("cross-origin-resource-policy", "cross-origin"),
            ("x-content-type-options", "nosniff"),
        ] {
            assert_eq!(reply.header(name), value, "{path}");
        }
    }
}
