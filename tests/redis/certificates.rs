//! A certificate authority of one's own, made with openssl.

use std::process::Command;

use tempfile::TempDir;

pub struct Certificates(TempDir);

impl Certificates {
    /// The authority, and a certificate for 127.0.0.1 that serves either end.
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        for subject in [
            "-subj /CN=authority -keyout ca.key -out ca.pem -addext basicConstraints=critical,CA:TRUE",
            "-subj /CN=peer -keyout peer.key -out peer.pem -CA ca.pem -CAkey ca.key \
             -addext subjectAltName=IP:127.0.0.1",
        ] {
            let common = "req -config /dev/null -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256";
            let output = Command::new("openssl")
                .args(common.split(' ').chain(subject.split(' ')))
                .current_dir(&folder)
                .output()
                .expect("cannot run openssl");
            assert!(output.status.success(), "{output:?}");
        }
        Self(folder)
    }

    /// In quotes, as both kinds of config take it.
    pub fn path(&self, name: &str) -> String {
        format!("'{}'", self.0.path().join(name).display())
    }

    /// Settings for a Redis that speaks only TLS and, as by default, wants a client's certificate.
    pub fn for_redis(&self) -> String {
        let [ca, cert, key] = ["ca.pem", "peer.pem", "peer.key"].map(|name| self.path(name));
        format!(
            "port 0\ntls-port PORT\ntls-replication yes\ntls-ca-cert-file {ca}\ntls-cert-file {cert}\ntls-key-file {key}"
        )
    }

    pub fn for_service(&self) -> String {
        let [ca, cert, key] = ["ca.pem", "peer.pem", "peer.key"].map(|name| self.path(name));
        format!("redis.ca_file = {ca}\nredis.cert_file = {cert}\nredis.key_file = {key}")
    }
}
