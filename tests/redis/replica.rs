//! The service, as visitors and back ends see it.

use serde_json::{Value, json};

use test_support::wait_until;
use test_support::{Connection, Reply, SECRET, Server, right_answer, two_sites};

pub const NO_LIMITS: &str = "limits.enabled = false";

/// The no-puzzle route then takes any eight numbers at once, and draws no picture.
const FREE_WORK: &str =
    "limits.no_puzzle_wait = 0\nlimits.no_puzzle_work = 0.001\nlimits.base_work = 0.001";

/// With the default timeout, a busy machine would look like a failed Redis.
pub const PATIENT: &str = "redis.timeout = 30";

pub struct Replica(pub Server);

pub fn verification(id: &str) -> Value {
    json!({ "secret": SECRET, "response": id })
}

/// The line of redis.conf that the docs give.
pub fn documented_user() -> &'static str {
    let docs = include_str!("../../docs/reference/redis.md");
    docs.lines().find(|line| line.starts_with("user ")).unwrap()
}

impl Replica {
    /// Returns once it listens.
    pub fn start(url: &str, settings: &str) -> Self {
        Self::start_with_site_keys(url, settings, "")
    }

    /// `site_keys` go into the first site.
    pub fn start_with_site_keys(url: &str, settings: &str, site_keys: &str) -> Self {
        let is_patient = url != "memory" && !settings.contains("redis.timeout");
        let timeout = if is_patient { PATIENT } else { "" };
        let config = two_sites(&format!(
            "store = '{url}'\n{timeout}\n{FREE_WORK}\n{settings}"
        ));
        let site = format!("[[site]]\n{site_keys}");
        Self(Server::start(&config.replacen("[[site]]", &site, 1)))
    }

    pub fn ready(url: &str, settings: &str) -> Self {
        let replica = Self::start(url, settings);
        replica.until_ready();
        replica
    }

    pub fn until_ready(&self) {
        wait_until("the service is ready", || self.status("/readyz") == 200);
    }

    pub fn status(&self, path: &str) -> u16 {
        Connection::to(&self.0.address).get(path).status
    }

    pub fn post(&self, path: &str, body: &Value) -> Reply {
        Connection::to(&self.0.address).post(path, body)
    }

    /// The right answer to a fresh puzzle.
    pub fn solved_puzzle(&self) -> Value {
        right_answer(&self.post("/challenge", &json!({})).ok())
    }

    /// The right answer to a fresh challenge without a puzzle.
    pub fn solved_work(&self) -> Value {
        let challenge = self.post("/challenge", &json!({ "method": "work" })).ok();
        json!({ "token": challenge["token"], "work": vec![0; 8] })
    }

    pub fn id_for(&self, answer: &Value) -> String {
        let reply = self.post("/answer", answer).ok();
        reply["verification_id"].as_str().unwrap().into()
    }

    pub fn id(&self) -> String {
        self.id_for(&self.solved_puzzle())
    }

    pub fn verdict(&self, id: &str) -> String {
        self.post("/verify", &verification(id)).verdict()
    }

    pub fn verify_with_key(&self, id: &str, key: &str) -> Reply {
        self.0.verify_with_key(SECRET, id, Some(key))
    }

    pub fn is_live(&self, id: &str) -> bool {
        let reply = self.post("/status", &json!({ "verification_id": id })).ok();
        reply["live"].as_bool().unwrap()
    }

    pub fn assert_serves(&self) {
        let id = self.id();
        assert!(self.is_live(&id));
        assert_eq!(self.verdict(&id), "success");
        assert!(!self.is_live(&id));
        assert_eq!(self.verdict(&id), "timeout-or-duplicate");
    }

    /// Checks that the request gets its route's 503.
    pub fn assert_unavailable(&self, path: &str, body: &Value) {
        let reply = self.post(path, body);
        if path == "/verify" {
            let failure = json!({ "success": false, "error-codes": ["internal-error"] });
            assert_eq!((reply.status, reply.json()), (503, failure));
        } else {
            assert_eq!(reply.error(), "503 unavailable");
        }
    }

    /// Checks that `/readyz` fails, and that the log names this cause.
    pub fn assert_unusable(&self, cause: &str) {
        assert_eq!(self.status("/readyz"), 503);
        wait_until(&format!("the log blames {cause:?}"), || {
            let is_blame = |line: &str| line.contains("cannot use Redis") && line.contains(cause);
            self.0.log().lines().any(is_blame)
        });
    }

    /// Checks that not even a right answer and a live id pass.
    pub fn assert_down(&self, answer: &Value, id: &str) {
        self.assert_unavailable("/verify", &verification(id));
        self.assert_unavailable("/status", &json!({ "verification_id": id }));
        self.assert_unavailable("/answer", answer);
        self.assert_unavailable("/challenge", &json!({}));
        assert_eq!(
            [self.status("/healthz"), self.status("/readyz")],
            [200, 503]
        );
    }
}
