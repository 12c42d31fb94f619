//! Visitors whose service stops, dies and starts again under them.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread::{scope, sleep};
use std::time::Duration;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::{Connection, Reply, SECRET, Server, own_address, signal, two_sites, wait_until};

/// The no-puzzle route takes any eight numbers at once, and limits are kept but never reached.
const SETTINGS: &str = "[limits]
    base_work = 0.001
    busy_work = 0.001
    max_work = 0.001
    surge_work = 0.001
    no_puzzle_work = 0.001
    no_puzzle_wait = 0
    no_puzzle_max_wait = 0
    burst = 1000000
    no_puzzle_burst = 1000000";
const VISITORS: usize = 8;

pub fn start(settings: &str) -> Server {
    let config = two_sites(&format!("{settings}\n{SETTINGS}"));
    let config = config.replacen("[[site]]", "[[site]]\nremember = 600", 1);
    Server::launch(&[], &own_address(), &config)
}

/// Something that works once, as the request that spends it.
#[derive(Clone)]
enum Item {
    Token(Value),
    Id(Value),
    Receipt(Value),
}

impl Item {
    /// `None` if no reply came. Otherwise what the visitor got for it, or `Err` if it was refused.
    fn spend(&self, address: &str) -> Option<Result<Vec<Item>, ()>> {
        let (path, body) = match self {
            Self::Token(token) => ("/answer", json!({ "token": token, "work": vec![0; 8] })),
            Self::Id(id) => ("/verify", json!({ "secret": SECRET, "response": id })),
            Self::Receipt(receipt) => (
                "/challenge",
                json!({ "method": "silent", "receipt": receipt }),
            ),
        };
        let reply = try_post(address, path, &body)?;
        assert!([200, 409, 410].contains(&reply.status), "{reply:?}");
        let is_accepted = reply.status == 200 && reply.json()["success"] != false;
        Some(is_accepted.then(|| Self::all_in(&reply.json())).ok_or(()))
    }

    fn all_in(reply: &Value) -> Vec<Item> {
        let field = |name| reply.get(name).cloned();
        let items = [
            field("token").map(Self::Token),
            field("verification_id").map(Self::Id),
            field("receipt").map(Self::Receipt),
        ];
        items.into_iter().flatten().collect()
    }

    fn new_token(address: &str) -> Option<Vec<Item>> {
        let reply = try_post(address, "/challenge", &json!({ "method": "work" }))?;
        Some(Self::all_in(&reply.ok()))
    }
}

fn try_post(address: &str, path: &str, body: &Value) -> Option<Reply> {
    let mut connection = Connection::connect(address).ok()?;
    connection.send(Connection::post_request(path, body)).ok()?;
    connection.reply()
}

#[derive(Debug, Default)]
pub struct Restarts {
    /// Visits that went from a puzzle through all its receipts, with every id verified.
    pub passed: usize,
    pub lost: usize,
    /// Requests that were sent again because the service was away.
    pub retries: usize,
}

/// Visitors go through every step without a pause, and retry while the service is away.
pub fn restart_under_load(restarts: usize) -> Restarts {
    let mut server = start("");
    let (address, is_done) = (&server.address.clone(), AtomicBool::new(false));
    let [passed, lost, retries] = [(); 3].map(|()| AtomicUsize::new(0));
    fn until_answered<T>(retries: &AtomicUsize, request: impl Fn() -> Option<T>) -> T {
        let mut reply = None;
        wait_until("the service answers", || {
            reply = request();
            retries.fetch_add(reply.is_none().into(), Relaxed);
            reply.is_some()
        });
        reply.unwrap()
    }
    let visit = || {
        let mut held = until_answered(&retries, || Item::new_token(address));
        while let Some(item) = held.pop() {
            held.extend(until_answered(&retries, || item.spend(address))?);
        }
        Ok::<_, ()>(())
    };
    scope(|scope| {
        for _ in 0..VISITORS {
            scope.spawn(|| {
                while !is_done.load(Relaxed) {
                    visit().map_or(&lost, |()| &passed).fetch_add(1, Relaxed);
                }
            });
        }
        let ended = || passed.load(Relaxed) + lost.load(Relaxed);
        for _ in 0..restarts {
            let before = ended();
            wait_until("the load is on", || ended() >= before + VISITORS);
            server.restart();
        }
        is_done.store(true, Relaxed);
    });
    let [passed, lost, retries] = [passed, lost, retries].map(AtomicUsize::into_inner);
    Restarts {
        passed,
        lost,
        retries,
    }
}

#[derive(Debug, Default)]
pub struct Kills {
    /// Tokens, ids and receipts that worked a second time.
    pub revived: usize,
    pub replays: usize,
    /// Those that were spent in a later process than the one that issued them.
    pub carried_over: usize,
    /// Kills that left a snapshot half written.
    pub in_mid_save: usize,
    /// Kills that came after a snapshot was consumed, and before the service listened.
    pub in_mid_load: usize,
}

/// Before each kill, what visitors hold has been through a clean restart, and some of it has been spent
/// since. The kills come in turn under load, while the service saves, and while it loads. `ballast`
/// more challenges make those last two take longer.
pub fn kill_at_random(kills: usize, ballast: usize) -> Kills {
    let (mut server, mut tally) = (start(""), Kills::default());
    let (address, rng) = (&server.address.clone(), &mut StdRng::seed_from_u64(1));
    let snapshot = server
        .folder
        .path()
        .join("sudoku-captcha-data/live.snapshot");
    let mut spent = Vec::new();
    for kill in 0..kills {
        issue(address, ballast, &json!({ "method": "work" }));
        let mut held = Vec::new();
        for _ in 0..4 {
            let [token, unanswered] = [(); 2].map(|()| Item::new_token(address).unwrap().remove(0));
            held.extend(token.spend(address).unwrap().unwrap());
            held.push(unanswered);
            spent.push(token);
        }
        server.restart();
        let (now, later) = held.split_at(held.len() / 2);
        let spend_all = |items: &[Item]| {
            Vec::from_iter(
                items
                    .iter()
                    .filter(|item| matches!(item.spend(address), Some(Ok(_))))
                    .cloned(),
            )
        };
        let carried_over = spend_all(now);
        tally.carried_over += carried_over.len();
        spent.extend(carried_over);

        let delay = Duration::from_micros(rng.random_range(0..=ballast as u64 / 4 + 500));
        let await_snapshot = |exists: bool, server: &mut Server| {
            while snapshot.exists() != exists && server.child.try_wait().unwrap().is_none() {
                sleep(Duration::from_micros(50));
            }
        };
        scope(|scope| {
            let spending = scope.spawn(|| spend_all(later));
            match kill % 3 {
                0 => {}
                1 => {
                    signal(server.child.id(), "TERM");
                    await_snapshot(true, &mut server);
                }
                _ => {
                    server.stop();
                    server.spawn_again().wait().unwrap();
                    await_snapshot(false, &mut server);
                }
            }
            sleep(delay);
            server.kill();
            spent.extend(spending.join().unwrap());
        });
        tally.in_mid_load += usize::from(kill % 3 == 2 && !server.log().contains("listening on"));
        let saved = std::fs::metadata(&snapshot).map_or(0, |file| file.len());
        tally.in_mid_save += usize::from(kill % 3 == 1 && saved < ballast as u64 * 50);

        server.start_again();
        let recent = &spent[spent.len().saturating_sub(50)..];
        tally.replays += recent.len();
        tally.revived += spend_all(recent).len();
    }
    tally
}

/// So many challenges, as fast as one connection can ask.
pub fn issue(address: &str, count: usize, body: &Value) {
    const BATCH: usize = 100;
    let (mut connection, request) = (
        Connection::to(address),
        Connection::post_request("/challenge", body),
    );
    for _ in 0..count / BATCH {
        connection.send(request.repeat(BATCH)).unwrap();
        assert!((0..BATCH).all(|_| connection.reply().unwrap().status == 200));
    }
}
