//! A socket and a request body that record a connection's phase.

use std::io::{self, IoSlice};
use std::mem;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use hyper::body::{Body, Bytes, Frame, Incoming, SizeHint};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;

use super::phase::{Phase, PhaseTimer};

/// Enough for a method and the longest path of the API.
const FIRST_BYTES: usize = 64;

/// When hyper cannot parse a head, it sends a bare status and offers no hook. This socket drops that
/// reply, so that a back end gets a verdict instead of a status on which its client would throw.
pub struct Socket {
    pub stream: TcpStream,
    /// The first bytes of the latest request.
    pub first_bytes: Vec<u8>,
    pub has_suppressed_reply: bool,
    /// Whether a write has had to wait since the last flush.
    was_blocked: bool,
    timer: Arc<PhaseTimer>,
}

impl Socket {
    pub fn new(stream: TcpStream, timer: Arc<PhaseTimer>) -> Self {
        Self {
            stream,
            first_bytes: Vec::new(),
            has_suppressed_reply: false,
            was_blocked: false,
            timer,
        }
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.stream).poll_read(cx, buffer))?;
        if self.timer.phase().is_between_requests() {
            self.timer.start(Phase::ReadingHead);
            self.first_bytes.clear();
        }
        let (read, room) = (
            &buffer.filled()[before..],
            FIRST_BYTES - self.first_bytes.len(),
        );
        self.first_bytes
            .extend_from_slice(&read[..read.len().min(room)]);
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Socket {
    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context,
        parts: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        // A reply that starts while no request is with the router can only be hyper's own.
        if let (Phase::Idle | Phase::ReadingHead, [head]) = (self.timer.phase(), parts)
            && head.starts_with(b"HTTP/1.")
        {
            self.has_suppressed_reply = true;
            return Poll::Ready(Ok(head.len()));
        }
        let written = Pin::new(&mut self.stream).poll_write_vectored(cx, parts);
        self.was_blocked |= written.is_pending();
        written
    }

    fn poll_write(self: Pin<&mut Self>, cx: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(cx, &[IoSlice::new(bytes)])
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    /// hyper flushes once it has nothing left to write, and every route's reply comes in one piece.
    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        if self.timer.phase() == Phase::Writing {
            self.timer.start(Phase::Idle);
        }
        // hyper may have parsed the next request meanwhile, and would not come back to it by itself.
        if mem::take(&mut self.was_blocked) {
            cx.waker().wake_by_ref();
        }
        Poll::Ready(Ok(()))
    }

    /// Left to the socket's owner, who may have a reply to send.
    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}

pub struct RequestBody(pub Incoming, pub Arc<PhaseTimer>);

impl Body for RequestBody {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let frame = Pin::new(&mut self.0).poll_frame(cx);
        self.1.switch_to(match frame {
            Poll::Pending => Phase::ReadingBody,
            Poll::Ready(_) => Phase::Working,
        });
        frame
    }

    fn is_end_stream(&self) -> bool {
        self.0.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.0.size_hint()
    }
}
