//! TLS for `rediss://`.

use std::io;
use std::sync::Arc;

use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use crate::digest::Digest;

/// A client's certificate chain, and its key.
pub type Identity = (Vec<CertificateDer<'static>>, PrivateKeyDer<'static>);

pub struct Trust {
    /// Not empty.
    pub roots: RootCertStore,
    /// A server that shows one of these very certificates needs no authority, and no matching name.
    pub pinned: Vec<CertificateDer<'static>>,
    /// The host of a cluster's URL. Any node may show a certificate for it, since hosted clusters
    /// announce IP addresses that their certificates do not name.
    pub cluster_host: Option<ServerName<'static>>,
}

#[derive(Clone, Debug)]
pub struct Tls {
    client: Arc<ClientConfig>,
    /// A hash of the configured files.
    fingerprint: Digest,
}

impl Tls {
    /// Fails if the identity's key does not belong to its certificate.
    pub fn new(
        trust: Trust,
        identity: Option<Identity>,
        fingerprint: Digest,
    ) -> Result<Self, Error> {
        // The provider is explicit, because an application that mounts the service may link another.
        #[allow(deprecated, reason = "for having no post-quantum key exchange")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let authorities =
            WebPkiServerVerifier::builder_with_provider(trust.roots.into(), Arc::clone(&provider));
        let verifier = Verifier {
            authorities: authorities
                .build()
                .map_err(|error| Error::General(error.to_string()))?,
            pinned: trust.pinned,
            cluster_host: trust.cluster_host,
        };
        let builder = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));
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

/// The usual checks, with the two additions of [`Trust`]. Pinning is needed because a self-signed
/// certificate mostly calls itself an authority, and rustls refuses such a one from a server.
#[derive(Debug)]
struct Verifier {
    authorities: Arc<WebPkiServerVerifier>,
    pinned: Vec<CertificateDer<'static>>,
    cluster_host: Option<ServerName<'static>>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        shown: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        use CertificateError::{Expired, ExpiredContext, NotValidYet, NotValidYetContext};
        let verify_as = |name: &ServerName| {
            self.authorities
                .verify_server_cert(shown, intermediates, name, ocsp, now)
        };
        match verify_as(name) {
            // The dates are checked first, so any other error means that they are good.
            out_of_date @ Err(Error::InvalidCertificate(
                Expired | ExpiredContext { .. } | NotValidYet | NotValidYetContext { .. },
            )) => out_of_date,
            Err(_) if self.pinned.contains(shown) => Ok(ServerCertVerified::assertion()),
            Err(error) => match &self.cluster_host {
                Some(host) => verify_as(host).or(Err(error)),
                None => Err(error),
            },
            verified => verified,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.authorities
            .verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.authorities
            .verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.authorities.supported_verify_schemes()
    }
}
