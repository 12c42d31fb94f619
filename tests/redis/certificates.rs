//! A certificate authority of one's own, made with openssl.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

pub struct Certificates(TempDir);

impl Certificates {
    /// The authority, and a certificate for 127.0.0.1 that serves either end.
    pub fn new() -> Self {
        let certificates = Self(TempDir::new().unwrap());
        for subject in [
            "-subj /CN=authority -keyout ca.key -out ca.pem -addext basicConstraints=critical,CA:TRUE",
            "-subj /CN=peer -keyout peer.key -out peer.pem -CA ca.pem -CAkey ca.key \
             -addext subjectAltName=IP:127.0.0.1",
        ] {
            let common = "req -config /dev/null -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256";
            certificates.openssl(&format!("{common} {subject}"));
        }
        certificates
    }

    /// Makes `HOST.pem`, which names only this host and goes with `peer.key`.
    pub fn issue_for(&self, host: &str) {
        self.openssl(&format!(
            "req -config /dev/null -x509 -days 2 -key peer.key -subj /CN=peer -out {host}.pem \
             -CA ca.pem -CAkey ca.key -addext subjectAltName=DNS:{host}"
        ));
    }

    /// Signs the authority's certificate again, with dates in the past.
    pub fn expire_authority(&self) {
        let config = "[ca]\ndefault_ca=own\n[own]\ndatabase=index\nserial=serial\npolicy=any\ncopy_extensions=copy\n[any]\ncommonName=supplied";
        fs::write(self.0.path().join("ca.conf"), config).unwrap();
        fs::write(self.0.path().join("index"), "").unwrap();
        self.openssl("req -config /dev/null -new -key ca.key -subj /CN=authority -addext basicConstraints=critical,CA:TRUE -out ca.csr");
        self.openssl(
            "ca -config ca.conf -batch -selfsign -rand_serial -md sha256 -keyfile ca.key -in ca.csr -outdir . \
             -startdate 20200101000000Z -enddate 20210101000000Z -notext -out ca.pem",
        );
    }

    fn openssl(&self, arguments: &str) {
        let output = Command::new("openssl")
            .args(arguments.split(' '))
            .current_dir(&self.0)
            .output()
            .expect("cannot run openssl");
        assert!(output.status.success(), "{output:?}");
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
