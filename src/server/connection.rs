//! One connection, from its first request to its last.

use std::convert::Infallible;
use std::io::{self, Write};
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use axum::Router;
use axum::extract::ConnectInfo;
use axum::http::header::CONNECTION;
use axum::http::{HeaderValue, Request, StatusCode};
use axum::response::Response;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tower::ServiceExt;

use super::Hooks;
use super::phase::{Phase, PhaseTimer};
use super::tracked_io::{RequestBody, Socket};

/// Bounds what a connection can make the server hold, and leaves room for a site's cookies.
const MAX_HEAD_BYTES: usize = 32 * 1024;
const MAX_DISCARDED_BYTES: u64 = 256 << 20;

/// What the connections of one listener share.
pub struct Shared {
    pub router: Router,
    pub hooks: Arc<dyn Hooks>,
    /// While it is false, every reply has `Connection: close`.
    pub keep_alive: AtomicBool,
}

pub async fn serve(
    stream: TcpStream,
    peer: SocketAddr,
    timer: Arc<PhaseTimer>,
    shared: Arc<Shared>,
) {
    let _ = stream.set_nodelay(true);
    let (timer, shared) = (&timer, &*shared);
    let handle = service_fn(|mut request: Request<Incoming>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        let request = request.map(|body| RequestBody(body, Arc::clone(timer)));
        let reply = shared.router.clone().oneshot(request);
        async move {
            // The phase must not start sooner: hyper may parse a request while the client has yet to
            // take the last reply.
            timer.start(Phase::Working);
            let Ok(mut reply) = reply.await;
            if !shared.keep_alive.load(Relaxed) {
                reply
                    .headers_mut()
                    .insert(CONNECTION, HeaderValue::from_static("close"));
            }
            timer.start(Phase::Writing);
            Ok::<_, Infallible>(reply)
        }
    });
    let mut connection = http1::Builder::new()
        .header_read_timeout(None)
        .half_close(true)
        .max_header_size(MAX_HEAD_BYTES)
        .max_buf_size(MAX_HEAD_BYTES)
        .serve_connection(TokioIo::new(Socket::new(stream, Arc::clone(timer))), handle);
    let Err(error) = (&mut connection).await else {
        return;
    };
    let http1::Parts {
        io, read_buf: head, ..
    } = connection.into_parts();
    let socket = io.into_inner();
    if socket.has_suppressed_reply {
        let status = match error.is_parse_too_large() {
            false => StatusCode::BAD_REQUEST,
            true if head.contains(&b'\n') => StatusCode::REQUEST_HEADER_FIELDS_TOO_LARGE,
            true => StatusCode::URI_TOO_LONG,
        };
        timer.start(Phase::Writing);
        let reply = shared.hooks.reply_to_malformed(status, &socket.first_bytes);
        let _ = send_last(socket.stream, reply).await;
    }
}

async fn send_last(mut stream: TcpStream, reply: Response) -> io::Result<()> {
    let (head, body) = reply.into_parts();
    let body = axum::body::to_bytes(body, usize::MAX)
        .await
        .map_err(io::Error::other)?;
    let mut bytes = format!("HTTP/1.1 {}\r\n", head.status).into_bytes();
    for (name, value) in &head.headers {
        bytes.extend([name.as_str().as_bytes(), b": ", value.as_bytes(), b"\r\n"].concat());
    }
    write!(
        bytes,
        "content-length: {}\r\nconnection: close\r\n\r\n",
        body.len()
    )?;
    bytes.extend(body);
    stream.write_all(&bytes).await?;
    stream.shutdown().await?;
    // Closing while the client still sends would reset the connection, and it would lose the reply.
    tokio::io::copy(
        &mut stream.take(MAX_DISCARDED_BYTES),
        &mut tokio::io::sink(),
    )
    .await?;
    Ok(())
}
