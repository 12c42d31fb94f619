//! A socket and a request body that report a connection's progress.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use hyper::body::{Body, Frame, Incoming, SizeHint};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;

use super::progress::{Phase, Progress};

/// Enough for a method and the longest path of the API.
const OPENING_BYTES: usize = 64;

/// hyper answers a head that it cannot parse by itself, with a bare status, and has no hook for
/// that. This socket holds such a reply back, so that a proper one can take its place.
pub struct Socket {
    pub stream: TcpStream,
    /// The first bytes of the latest request.
    pub opening: Vec<u8>,
    pub held_back: bool,
    progress: Arc<Progress>,
}

impl Socket {
    pub fn new(stream: TcpStream, progress: Arc<Progress>) -> Self {
        Self {
            stream,
            opening: Vec::new(),
            held_back: false,
            progress,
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
        if self.progress.phase().is_between_requests() {
            self.progress.begin(Phase::ReadingHead);
            self.opening.clear();
        }
        let (read, room) = (
            &buffer.filled()[before..],
            OPENING_BYTES - self.opening.len(),
        );
        self.opening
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
        if let (Phase::Idle | Phase::ReadingHead, [head]) = (self.progress.phase(), parts)
            && head.starts_with(b"HTTP/1.")
        {
            self.held_back = true;
            return Poll::Ready(Ok(head.len()));
        }
        Pin::new(&mut self.stream).poll_write_vectored(cx, parts)
    }

    fn poll_write(self: Pin<&mut Self>, cx: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(cx, &[IoSlice::new(bytes)])
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    /// hyper flushes once it has nothing left to write, and every route's reply comes in one piece.
    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        if self.progress.phase() == Phase::Writing {
            self.progress.begin(Phase::Idle);
        }
        Poll::Ready(Ok(()))
    }

    /// Left to the socket's owner, who may have a reply to send.
    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}

pub struct RequestBody(pub Incoming, pub Arc<Progress>);

impl Body for RequestBody {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let frame = Pin::new(&mut self.0).poll_frame(cx);
        self.1.carry_on(match frame {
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
