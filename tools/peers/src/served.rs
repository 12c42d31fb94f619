//! A whole `/challenge` request, by the CPU time of a real server on loopback. Needs Linux.

use std::net::Ipv4Addr;

use test_support::{Connection, Server};

use crate::timing::Sample;

const REQUESTS_PER_TURN: u32 = 256;
const LISTED_RANGES: u32 = 10_000;
const USER_AGENT: &str = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 \
                          (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36";

/// The default site and limits. No rule matches a visitor, so each is tried in full.
fn config() -> String {
    let range = |number: u32| format!("'{}/28'", Ipv4Addr::from_bits(10 << 24 | number << 8));
    let ranges = Vec::from_iter((0..LISTED_RANGES).map(range)).join(",");
    format!(
        "trusted_proxies = '127.0.0.1'
        [[site]]
        key = 'site'
        secrets = 'the secret of the benchmark'
        hostnames = 'example.com'
        [[site.rule]]
        name = 'listed'
        ranges = [{ranges}]
        then = 'block'
        [[site.rule]]
        name = 'scripts'
        header = {{ User-Agent = '(?i)python|curl|wget|headless|scrapy' }}
        then = 'flag'
        [[rule]]
        name = 'no-language'
        header = {{ Accept-Language = '^$' }}
        then = 'puzzle'
        min_work = 8"
    )
}

/// Each visitor is a new one, from the range that is set aside for benchmarks.
fn request() -> String {
    let [high, middle, low] = rand::random::<[u8; 3]>();
    let visitor = Ipv4Addr::new(198, 18 + high % 2, middle, low);
    let body = r#"{"sitekey":"site"}"#;
    format!(
        "POST /challenge HTTP/1.1\r\nHost: captcha.example.com\r\nOrigin: https://example.com\r\n\
         User-Agent: {USER_AGENT}\r\nAccept: */*\r\nAccept-Language: en-GB,en;q=0.9\r\n\
         Accept-Encoding: gzip, deflate, br, zstd\r\nReferer: https://example.com/\r\n\
         X-Forwarded-For: {visitor}\r\nContent-Type: text/plain;charset=UTF-8\r\n\
         Content-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

/// Starts `program` as the server. Each connection asks again as soon as its reply has been read.
pub fn challenge(program: &str, connections: usize) -> impl FnMut() -> Sample + use<> {
    let server = Server::run(&[program], "127.0.0.1:0", &config());
    move || {
        let mut open = Vec::from_iter((0..connections).map(|_| Connection::to(&server.address)));
        for connection in &mut open {
            assert_eq!(connection.get("/healthz").status, 200);
        }
        let (start, mut bytes) = (server.cpu_time(), 0);
        let requests = REQUESTS_PER_TURN as usize;
        for number in 0..requests + connections {
            let connection = &mut open[number % connections];
            if number >= connections {
                let reply = connection.reply().unwrap();
                assert_eq!(reply.status, 200);
                bytes += reply.body.len();
            }
            if number < requests {
                connection.send(request()).unwrap();
            }
        }
        Sample {
            time: (server.cpu_time() - start) / REQUESTS_PER_TURN,
            bytes: bytes / requests,
        }
    }
}
