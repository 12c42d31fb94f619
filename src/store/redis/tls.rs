//! TLS for `rediss://`. It is set up with rustls, and not through the redis crate, because
//! [`Connection`](super::connection::Connection) opens its own socket.

use std::io;
use std::sync::Arc;

use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use rustls::{ClientConfig, RootCertStore};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use crate::digest::Digest;

/// A client's certificate chain, and its key.
pub type Identity = (Vec<CertificateDer<'static>>, PrivateKeyDer<'static>);

#[derive(Clone, Debug)]
pub struct Tls {
    client: Arc<ClientConfig>,
    /// A hash of the configured files.
    fingerprint: Digest,
}

impl Tls {
    /// Fails if the identity's key does not belong to its certificate.
    pub fn new(
        roots: RootCertStore,
        identity: Option<Identity>,
        fingerprint: Digest,
    ) -> Result<Self, rustls::Error> {
        // The provider is explicit, because an application that mounts the service may link another.
        #[allow(deprecated, reason = "for having no post-quantum key exchange")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let builder = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_root_certificates(roots);
        let client = Arc::new(match identity {
            Some((chain, key)) => builder.with_client_auth_cert(chain, key)?,
            None => builder.with_no_client_auth(),
        });
        Ok(Self {
            client,
            fingerprint,
        })
    }

    pub(super) async fn connect(
        &self,
        host: &str,
        socket: TcpStream,
    ) -> io::Result<TlsStream<TcpStream>> {
        let name = ServerName::try_from(host.to_owned()).map_err(io::Error::other)?;
        TlsConnector::from(Arc::clone(&self.client))
            .connect(name, socket)
            .await
    }
}

/// Tells a reload whether the certificates have changed.
impl PartialEq for Tls {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
    }
}
