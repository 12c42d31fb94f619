//! Latencies during a flood of `/challenge`, against the real binary on loopback: `cargo bench --bench flood`

use std::collections::BTreeMap;
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use test_support::{Connection, SECRET, Server, right_answer, two_sites};

/// Twice `max_pending`, each asking again as soon as it has a reply.
const FLOODERS: usize = 512;
const VISITORS: usize = 500;
const BETWEEN_VISITORS: Duration = Duration::from_millis(10);

type Timings = Sender<(&'static str, Duration)>;

async fn flood(address: String, timings: Timings) -> std::io::Result<()> {
    let request = Connection::post_request("/challenge", &json!({ "sitekey": "flooded" }));
    let mut stream = BufReader::new(TcpStream::connect(address).await?);
    let (mut head, mut body) = (String::new(), Vec::new());
    loop {
        let start = Instant::now();
        stream.write_all(request.as_bytes()).await?;
        head.clear();
        while stream.read_line(&mut head).await? > 2 {}
        let length = head
            .lines()
            .find_map(|line| line.strip_prefix("content-length: "));
        body.resize(length.unwrap().parse().unwrap(), 0);
        stream.read_exact(&mut body).await?;
        let outcome = match &head[9..12] {
            "200" => "/challenge, issued",
            "503" => "/challenge, shed",
            other => panic!("status {other}"),
        };
        timings.send((outcome, start.elapsed())).unwrap();
    }
}

fn main() {
    let flooded = "[limits]\nenabled = false
        [[site]]\nkey = \"flooded\"\nsecrets = [\"a site with the defaults\"]\nhostnames = [\"a.test\"]";
    let server = Server::start(&two_sites(flooded));
    let mut connection = Connection::to(&server.address);
    let solve = |_| {
        right_answer(
            &connection
                .post("/challenge", &json!({ "sitekey": "first" }))
                .ok(),
        )
    };
    let answers: Vec<_> = (0..VISITORS).map(solve).collect();

    let (timings, received) = channel();
    let flooders = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_io()
        .build()
        .unwrap();
    for _ in 0..FLOODERS {
        flooders.spawn(flood(server.address.clone(), timings.clone()));
    }
    let start = Instant::now();
    for answer in answers {
        std::thread::sleep(BETWEEN_VISITORS);
        let mut timed = |route, request: String| {
            let start = Instant::now();
            let reply = connection.ask(request);
            timings.send((route, start.elapsed())).unwrap();
            reply
        };
        let id =
            timed("/answer", Connection::post_request("/answer", &answer)).ok()["verification_id"]
                .take();
        let request = json!({ "secret": SECRET, "response": id });
        assert_eq!(
            timed("/verify", Connection::post_request("/verify", &request)).verdict(),
            "success"
        );
        assert_eq!(
            timed("/healthz", "GET /healthz HTTP/1.1\r\n\r\n".into()).status,
            200
        );
    }
    drop(flooders);
    let seconds = start.elapsed().as_secs_f64();

    let mut by_route = BTreeMap::<_, Vec<_>>::new();
    for (route, took) in received.try_iter() {
        by_route.entry(route).or_default().push(took);
    }
    for (route, mut times) in by_route {
        times.sort_unstable();
        let [median, p99] = [50, 99].map(|percent| times[times.len() * percent / 100]);
        let rate = times.len() as f64 / seconds;
        println!("{route:20} {rate:7.0} a second, median {median:.1?}, p99 {p99:.1?}");
    }
}
