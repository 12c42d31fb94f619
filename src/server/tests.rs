//! Timeouts and shutdown, over real sockets and with short limits.

use std::net::SocketAddr;
use std::sync::mpsc;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use test_support::{Connection, wait_until};
use tokio::runtime::Runtime;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use super::*;

const SHORT: Duration = Duration::from_millis(200);
const NEVER: Duration = Duration::from_secs(3600);
const PIPELINED: usize = 200;
const SLOW_HEAD: &str = "POST / HTTP/1.1\r\nCookie: ";
const SLOW_BODY: &str = "POST / HTTP/1.1\r\nContent-Length: 9999999\r\n\r\n{";

impl Hooks for mpsc::Sender<&'static str> {
    fn reply_to_malformed(&self, status: StatusCode, _: &[u8]) -> Response {
        status.into_response()
    }

    fn closed_in_request(&self, reason: &'static str) {
        let _ = self.send(reason);
    }
}

struct TestServer {
    address: SocketAddr,
    /// Why connections were closed in the middle of a request.
    reasons: mpsc::Receiver<&'static str>,
    stop: oneshot::Sender<()>,
    task: JoinHandle<()>,
    runtime: Runtime,
}

impl TestServer {
    /// No timeout expires, except those that `shorten` changes.
    fn start(shorten: impl FnOnce(&mut Timeouts)) -> Self {
        Self::start_after(|_| (), shorten).0
    }

    /// A client has sent `bytes` before the server accepts it, so a stall of the test uses up no timeout.
    fn with_client(bytes: &str, shorten: impl FnOnce(&mut Timeouts)) -> (Self, Connection) {
        let send = |address: SocketAddr| {
            let mut client = Connection::to(&address.to_string());
            client.send(bytes).unwrap();
            client
        };
        Self::start_after(send, shorten)
    }

    fn start_after<T>(
        prepare: impl FnOnce(SocketAddr) -> T,
        shorten: impl FnOnce(&mut Timeouts),
    ) -> (Self, T) {
        let mut timeouts = Timeouts {
            head: NEVER,
            body: NEVER,
            write: NEVER,
            idle: NEVER,
            shutdown: NEVER,
            check_interval: SHORT / 10,
        };
        shorten(&mut timeouts);
        let router = Router::new()
            .route("/", post(async |body: String| body))
            .route("/small", get("ok"))
            .route("/large", get("x".repeat(100_000)));
        let runtime = Runtime::new().unwrap();
        let _context = runtime.enter();
        let listener = bind(([127, 0, 0, 1], 0).into()).unwrap();
        let ((hooks, reasons), (stop, stopped)) = (mpsc::channel(), oneshot::channel());
        let server = Server::new(
            router,
            Arc::new(hooks),
            Settings {
                timeouts,
                ..Settings::default()
            },
        );
        let address = listener.local_addr().unwrap();
        let prepared = prepare(address);
        let server = Self {
            address,
            task: tokio::spawn(server.run(listener, async { drop(stopped.await) })),
            reasons,
            stop,
            runtime,
        };
        (server, prepared)
    }

    fn connect(&self) -> Connection {
        Connection::to(&self.address.to_string())
    }

    fn next_reason(&self) -> &'static str {
        self.reasons.recv_timeout(Duration::from_secs(60)).unwrap()
    }
}

#[test]
fn trickling_gains_no_time() {
    for first_bytes in [SLOW_HEAD, SLOW_BODY] {
        let (server, mut slow) = TestServer::with_client(first_bytes, |timeouts| {
            (timeouts.head, timeouts.body) = (SHORT, SHORT)
        });
        wait_until("the connection is closed", || slow.send(" ").is_err());
        assert_eq!(server.next_reason(), "timed-out");
    }
}

#[test]
fn a_silent_connection_is_closed_long_before_a_used_one() {
    let request = "GET /small HTTP/1.1\r\n\r\n";
    let (server, mut used) = TestServer::with_client(request, |timeouts| timeouts.head = 5 * SHORT);
    used.reply().unwrap();
    assert!(server.connect().reply().is_none());
    assert_eq!(used.get("/small").status, 200);
}

#[test]
fn an_idle_connection_is_closed_and_not_reported() {
    let server = TestServer::start(|timeouts| timeouts.idle = SHORT);
    let mut idle = server.connect();
    idle.get("/small");
    assert!(idle.reply().is_none());
    assert!(server.reasons.try_recv().is_err());
}

/// Requests whose replies are several times what the kernel's buffers hold, with each kind of body.
fn pipelines() -> [String; 5] {
    [
        "\r\n",
        "Content-Length: 1\r\n\r\nx",
        "Transfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
        "Transfer-Encoding: chunked\r\n\r\n1\r\nx\r\n0\r\n\r\n",
        "Expect: 100-continue\r\nContent-Length: 1\r\n\r\nx",
    ]
    .map(|rest| format!("GET /large HTTP/1.1\r\n{rest}").repeat(PIPELINED))
}

#[test]
fn a_client_that_never_reads_is_dropped() {
    for requests in pipelines() {
        let server = TestServer::start(|timeouts| timeouts.write = SHORT);
        let mut client = server.connect();
        client.send(requests).unwrap();
        assert_eq!(server.next_reason(), "timed-out");
        wait_until("the connection is closed", || client.send(" ").is_err());
    }
}

#[test]
fn a_client_that_half_closes_and_reads_late_gets_every_reply() {
    let server = TestServer::start(|_| {});
    for requests in pipelines() {
        let mut client = server.connect();
        client.send(&requests).unwrap();
        client.half_close();
        // Lets the buffers fill.
        std::thread::sleep(SHORT / 2);
        let replies = std::iter::from_fn(|| client.reply());
        let whole = replies.filter(|reply| reply.body.len() == 100_000);
        assert_eq!(whole.count(), PIPELINED, "{}", &requests[..60]);
    }
}

#[test]
fn a_stalled_client_is_cut_off_at_the_deadline_for_shutdown() {
    let server = TestServer::start(|timeouts| timeouts.shutdown = SHORT);
    let mut stalled = server.connect();
    let head = "POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n";
    assert_eq!(stalled.ask(head).status, 100);
    server.stop.send(()).unwrap();
    assert!(stalled.reply().is_none());
    server.runtime.block_on(server.task).unwrap();
}

/// docs/reference/deployment.md promises these.
#[test]
fn the_default_timeouts_are_the_documented_ones() {
    let Timeouts {
        head,
        write,
        idle,
        shutdown,
        ..
    } = Settings::default().timeouts;
    assert_eq!(
        [head, write, idle, shutdown].map(|limit| limit.as_secs()),
        [10, 20, 920, 3]
    );
}
