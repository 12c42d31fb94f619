//! The certificates for `rediss://`.

use std::fmt;
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ClientConfig, RootCertStore};

use super::reader::Reader;
use super::source::read_text;
use crate::digest::Digest;

const KEYS: [&str; 3] = ["ca_file", "cert_file", "key_file"];

/// A key, and what is wrong with it.
type Problem = (&'static str, String);

#[derive(Clone)]
pub struct Tls {
    pub client: Arc<ClientConfig>,
    /// Tells a reload whether a file has changed.
    files: Digest,
}

impl Tls {
    /// `wanted` is `None` where the store is not Redis.
    pub(super) fn read(table: &mut Reader, wanted: Option<bool>) -> Option<Self> {
        let earlier_problems = table.report.problem_count();
        let files = KEYS.map(|key| {
            let folder = table.folder(key);
            table.text(key, |path| match wanted {
                Some(false) => Err("has no effect, since the store's URL is not rediss://".into()),
                _ => read_text(&folder.join(path)),
            })
        });
        if !wanted? || table.report.problem_count() > earlier_problems {
            return None;
        }
        let files = files.each_ref().map(Option::as_deref);
        match client(files) {
            Ok(client) => Some(Self {
                client: Arc::new(client),
                files: Digest::of(
                    "tls",
                    &files.map(|text| text.unwrap_or_default().as_bytes()),
                ),
            }),
            Err((key, problem)) => table.refuse(key, problem),
        }
    }
}

impl PartialEq for Tls {
    fn eq(&self, other: &Self) -> bool {
        self.files == other.files
    }
}

impl fmt::Debug for Tls {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Tls")
    }
}

fn client([ca, chain, key]: [Option<&str>; 3]) -> Result<ClientConfig, Problem> {
    // Named, because an application that mounts the service may link a second provider.
    #[allow(deprecated, reason = "for having no post-quantum key exchange")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let builder = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(|error| ("ca_file", error.to_string()))?
        .with_root_certificates(roots(ca)?);
    match (chain, key) {
        (None, None) => Ok(builder.with_no_client_auth()),
        (Some(_), None) => Err(("cert_file", "needs key_file as well".into())),
        (None, Some(_)) => Err(("key_file", "needs cert_file as well".into())),
        (Some(chain), Some(key)) => {
            let chain = certificates("cert_file", chain)?;
            let key = PrivateKeyDer::from_pem_slice(key.as_bytes())
                .map_err(|_| ("key_file", "holds no unencrypted PEM private key".into()))?;
            builder
                .with_client_auth_cert(chain, key)
                .map_err(|error| ("key_file", format!("does not go with cert_file: {error}")))
        }
    }
}

fn roots(ca: Option<&str>) -> Result<RootCertStore, Problem> {
    let (certificates, problem) = match ca {
        Some(pem) => (certificates("ca_file", pem)?, "holds no valid certificate"),
        None => (
            rustls_native_certs::load_native_certs().certs,
            "is needed, since this system has no root certificates",
        ),
    };
    let mut roots = RootCertStore::empty();
    match roots.add_parsable_certificates(certificates) {
        (0, _) => Err(("ca_file", problem.into())),
        _ => Ok(roots),
    }
}

fn certificates(key: &'static str, pem: &str) -> Result<Vec<CertificateDer<'static>>, Problem> {
    let all: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem.as_bytes()).collect();
    all.ok()
        .filter(|all| !all.is_empty())
        .ok_or_else(|| (key, "holds no PEM certificate".into()))
}
