//! How visitors fare while one site is flooded, against the real binary on loopback.
//!
//! `cargo bench --bench flood -- [--redis] [--answers] [CONNECTIONS]`

mod flooder;
mod visitor;

use std::collections::BTreeMap;
use std::sync::mpsc::{Sender, channel};
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use test_support::{Connection, Redis, Server};
use visitor::Outcome;

/// Twice the default `max_pending`.
const CONNECTIONS: usize = 512;
const WARM_UP: Duration = Duration::from_secs(1);
const SITES: [&str; 2] = ["flooded", "other"];
const VISITORS_PER_SITE: usize = 500;
const BETWEEN_VISITORS: Duration = Duration::from_millis(12);

/// Limits are on. Any eight numbers pass as work, and checking each costs the server what it always
/// does. The flood gets the default picture, and visitors get one that this program can read.
const SETTINGS: &str = "
    trusted_proxies = ['127.0.0.1']
    [limits]
    base_work = 0.001
    busy_work = 0.001
    max_work = 0.001
    surge_work = 0.001
    no_puzzle_work = 0.001
    no_puzzle_wait = 0
    no_puzzle_max_wait = 0
    [[rule]]
    name = 'visitors'
    ranges = '2001:db8::/32'
    then = 'puzzle'
    distortion = 'off'";

/// What was asked, and how long the reply took.
type Timings = Sender<(String, Duration)>;

fn main() {
    let arguments = Vec::from_iter(std::env::args());
    let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
    let number = arguments.iter().find_map(|argument| argument.parse().ok());
    let connections = number.unwrap_or(CONNECTIONS);
    rlimit::increase_nofile_limit(u64::MAX).unwrap();

    let redis = has("--redis").then(|| Redis::start(""));
    let store = redis.as_ref().map_or("memory".into(), Redis::url);
    let sites = SITES.map(|site| {
        let secret = secret_of(site);
        format!("[[site]]\nkey = '{site}'\nsecrets = '{secret}'\nhostnames = 'example.com'\n")
    });
    let server = Server::start(&format!(
        "store = '{store}'\n{SETTINGS}\n{}",
        sites.concat()
    ));
    let address = &server.address;
    test_support::wait_until("the service is ready", || {
        Connection::to(address).get("/readyz").status == 200
    });

    let (timings, received) = channel();
    let flood = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_io()
        .build()
        .unwrap();
    let flooder = || flooder::flood(address.clone(), has("--answers"), timings.clone());
    let flooders = Vec::from_iter((0..connections).map(|_| flood.spawn(flooder())));
    sleep(WARM_UP);
    received.try_iter().for_each(drop);

    let start = Instant::now();
    let outcomes = send_visitors(address, &timings);
    let seconds = start.elapsed().as_secs_f64();
    assert!(!flooders.iter().any(|flooder| flooder.is_finished()));
    drop(flood);

    report_outcomes(&outcomes);
    report_timings(received.try_iter(), seconds);
}

/// Each visitor has a thread, so that they arrive at a steady rate however the earlier ones fare.
fn send_visitors(address: &str, timings: &Timings) -> Vec<(&'static str, Outcome)> {
    scope(|scope| {
        let sites = SITES.repeat(VISITORS_PER_SITE).into_iter();
        let mut due = Instant::now();
        let visitors = Vec::from_iter(sites.map(|site| {
            due += BETWEEN_VISITORS;
            sleep(due.saturating_duration_since(Instant::now()));
            scope.spawn(move || (site, visitor::visit(address, site, timings)))
        }));
        Vec::from_iter(visitors.into_iter().map(|visitor| visitor.join().unwrap()))
    })
}

fn report_outcomes(outcomes: &[(&str, Outcome)]) {
    for site in SITES {
        let [at_once, retried, failed] = [Outcome::FirstTry, Outcome::Retried, Outcome::Error]
            .map(|outcome| outcomes.iter().filter(|&&it| it == (site, outcome)).count())
            .map(|count| 100.0 * count as f64 / VISITORS_PER_SITE as f64);
        println!(
            "{site}: {at_once:.1}% at the first try, {retried:.1}% later, {failed:.1}% errors"
        );
    }
}

fn report_timings(timings: impl Iterator<Item = (String, Duration)>, seconds: f64) {
    let mut by_request = BTreeMap::<_, Vec<_>>::new();
    for (request, took) in timings {
        by_request.entry(request).or_default().push(took);
    }
    for (request, mut times) in by_request {
        times.sort_unstable();
        let [median, p99] = [50, 99].map(|percent| times[times.len() * percent / 100]);
        let rate = times.len() as f64 / seconds;
        println!("{request:36} {rate:7.0} a second, median {median:.1?}, p99 {p99:.1?}");
    }
}

fn secret_of(site: &str) -> String {
    format!("the secret of the {site} site")
}
