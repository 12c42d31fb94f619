//! A TCP proxy in front of Redis, into which a test can inject faults.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread::{sleep, spawn};
use std::time::Duration;

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// Redis gets half of the command, and then the connection closes.
    CutCommand,
    /// Redis runs the command, and the connection closes before the reply is through.
    CutReply,
    /// Nothing more gets through this connection, and nobody is told.
    Silence,
    Delay(Duration),
}

#[derive(Default)]
struct State {
    /// Each fault applies once, to the next command that contains its text.
    faults: Mutex<Vec<(&'static str, Fault)>>,
    commands: AtomicUsize,
}

pub struct FaultyProxy {
    pub port: u16,
    state: Arc<State>,
}

impl FaultyProxy {
    pub fn to(port: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Self {
            port: listener.local_addr().unwrap().port(),
            state: Arc::default(),
        };
        let state = Arc::clone(&proxy.state);
        spawn(move || {
            for service in listener.incoming().flatten() {
                let state = Arc::clone(&state);
                spawn(move || forward(&service, &TcpStream::connect(("127.0.0.1", port))?, &state));
            }
        });
        proxy
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    pub fn inject(&self, text: &'static str, fault: Fault) {
        self.state.faults.lock().unwrap().push((text, fault));
    }

    /// How many entries the service has named since the last call.
    pub fn take_command_count(&self) -> usize {
        self.state.commands.swap(0, SeqCst)
    }
}

fn forward(service: &TcpStream, redis: &TcpStream, state: &State) -> io::Result<()> {
    let cut_reply = AtomicBool::new(false);
    let close = |_: io::Result<()>| [service, redis].map(|end| end.shutdown(Shutdown::Both));
    std::thread::scope(|scope| {
        scope.spawn(|| close(pass_replies(redis, service, &cut_reply)));
        let _ = close(pass_commands(service, redis, state, &cut_reply));
    });
    Ok(())
}

fn pass_commands(
    mut service: &TcpStream,
    mut redis: &TcpStream,
    state: &State,
    cut_reply: &AtomicBool,
) -> io::Result<()> {
    let mut buffer = [0; 4096];
    while let length @ 1.. = service.read(&mut buffer)? {
        let (bytes, text) = (
            &buffer[..length],
            String::from_utf8_lossy(&buffer[..length]),
        );
        let named = [":c:", ":i:", ":m:"].map(|entry| text.matches(entry).count());
        state.commands.fetch_add(named.iter().sum(), SeqCst);
        let fault = {
            let mut faults = state.faults.lock().unwrap();
            let due = faults.iter().position(|(mark, _)| text.contains(mark));
            due.map(|index| faults.remove(index).1)
        };
        match fault {
            Some(Fault::CutCommand) => return redis.write_all(&bytes[..length / 2]),
            Some(Fault::CutReply) => cut_reply.store(true, SeqCst),
            Some(Fault::Silence) => return io::copy(&mut service, &mut io::sink()).map(drop),
            Some(Fault::Delay(delay)) => sleep(delay),
            None => {}
        }
        redis.write_all(bytes)?;
    }
    Ok(())
}

fn pass_replies(
    mut redis: &TcpStream,
    mut service: &TcpStream,
    cut: &AtomicBool,
) -> io::Result<()> {
    let mut buffer = [0; 4096];
    while let length @ 1.. = redis.read(&mut buffer)? {
        // A probe's reply may come in between, and is not the one to cut.
        if cut.load(SeqCst) && &buffer[..length] != b"$-1\r\n" {
            return service.write_all(&buffer[..length / 2]);
        }
        service.write_all(&buffer[..length])?;
    }
    Ok(())
}
