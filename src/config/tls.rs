//! The certificate files of the table `[redis]`.

use rustls::RootCertStore;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use super::files::read_text;
use super::reader::Reader;
use crate::digest::Digest;
use crate::store::redis::{Identity, Tls, Trust};

/// `is_tls` is `None` if the store is not Redis.
pub fn read(table: &mut Reader, is_tls: Option<bool>, cluster_host: Option<&str>) -> Option<Tls> {
    let earlier_problems = table.report.problem_count();
    let [ca, chain, key] = ["ca_file", "cert_file", "key_file"].map(|key| {
        let folder = table.folder(key);
        table.text(key, |path| match is_tls {
            Some(false) => Err("has no effect, since the store's URL is not rediss://".into()),
            _ => read_text(&folder.join(path)),
        })
    });
    if !is_tls? || table.report.problem_count() > earlier_problems {
        return None;
    }
    let files = [&ca, &chain, &key].map(|file| file.as_deref().unwrap_or_default().as_bytes());
    let fingerprint = Digest::of("tls", &files);
    let tls = trust(ca, cluster_host).and_then(|trust| {
        Tls::new(trust, identity(chain, key)?, fingerprint)
            .map_err(|error| ("key_file", format!("does not go with cert_file: {error}")))
    });
    tls.map_or_else(|(key, problem)| table.report_problem(key, problem), Some)
}

/// A key, and what is wrong with it.
type Problem = (&'static str, String);

fn identity(chain: Option<String>, key: Option<String>) -> Result<Option<Identity>, Problem> {
    match (chain, key) {
        (None, None) => Ok(None),
        (Some(_), None) => Err(("cert_file", "needs key_file as well".into())),
        (None, Some(_)) => Err(("key_file", "needs cert_file as well".into())),
        (Some(chain), Some(key)) => Ok(Some((
            certificates("cert_file", &chain)?,
            PrivateKeyDer::from_pem_slice(key.as_bytes())
                .map_err(|_| ("key_file", "holds no unencrypted PEM private key".into()))?,
        ))),
    }
}

fn trust(ca: Option<String>, cluster_host: Option<&str>) -> Result<Trust, Problem> {
    let named = ca.map(|pem| certificates("ca_file", &pem)).transpose()?;
    let (certificates, problem) = match &named {
        Some(named) => (named.clone(), "holds no valid certificate"),
        None => (
            rustls_native_certs::load_native_certs().certs,
            "is needed, since this system has no root certificates",
        ),
    };
    let mut roots = RootCertStore::empty();
    match roots.add_parsable_certificates(certificates) {
        (0, _) => Err(("ca_file", problem.into())),
        _ => Ok(Trust {
            roots,
            pinned: named.unwrap_or_default(),
            cluster_host: cluster_host.and_then(|host| host.to_owned().try_into().ok()),
        }),
    }
}

fn certificates(key: &'static str, pem: &str) -> Result<Vec<CertificateDer<'static>>, Problem> {
    let all: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem.as_bytes()).collect();
    all.ok()
        .filter(|all| !all.is_empty())
        .ok_or_else(|| (key, "holds no PEM certificate".into()))
}
