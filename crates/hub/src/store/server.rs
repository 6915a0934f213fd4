//! Where a PostgreSQL server is, and how far it is trusted.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use contract::Refusal;
use postgres::config::SslMode;
use postgres::{Client, Config, NoTls};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::OpenError;
use super::driver::DriverError;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const SILENT_PEER_TIMEOUT: Duration = Duration::from_secs(20);

/// A PostgreSQL server, from a `postgres://` URL.
///
/// With `sslmode=require`, `verify-ca` or `verify-full`, the certificate and its name are checked, against
/// `sslrootcert` or else the system's roots. With no `sslmode`, a server that fails that check is used without TLS.
#[derive(Clone)]
pub struct PostgresServer {
    config: Box<Config>,
    roots: Option<PathBuf>,
}

impl fmt::Debug for PostgresServer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("PostgresServer")
    }
}

impl std::str::FromStr for PostgresServer {
    type Err = &'static str;

    /// The error never quotes the URL, which holds a password.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const WANTED: &str =
            "expected a URL such as postgres://user:password@host/database?sslmode=require";
        let (base, query) = text.split_once('?').unwrap_or((text, ""));
        let (mut mode, mut roots, mut rest) = (SslMode::Prefer, None, Vec::new());
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (key, value) = url::form_urlencoded::parse(pair.as_bytes()).next().ok_or(WANTED)?;
            match (&*key, &*value) {
                ("sslmode", "require" | "verify-ca" | "verify-full") => mode = SslMode::Require,
                ("sslmode", "disable") => mode = SslMode::Disable,
                ("sslmode", "allow" | "prefer") | ("sslrootcert", "system") => {}
                ("sslrootcert", path) => roots = Some(path.into()),
                _ => rest.push(pair),
            }
        }
        if !base.starts_with("postgres") {
            return Err(WANTED);
        }
        let mut config: Config =
            format!("{base}?{}", rest.join("&")).parse().map_err(|_| WANTED)?;
        config.ssl_mode(mode).application_name("lugger").connect_timeout(CONNECT_TIMEOUT);
        config.tcp_user_timeout(SILENT_PEER_TIMEOUT).keepalives_idle(SILENT_PEER_TIMEOUT);
        Ok(Self { config: Box::new(config), roots })
    }
}

impl PostgresServer {
    /// Signs in and has a query answered, which creates and changes nothing. This blocks.
    pub fn check(&self) -> Result<(), OpenError> {
        Ok(self.connect()?.batch_execute("SELECT 1").map_err(DriverError::from)?)
    }

    pub(super) fn connect(&self) -> Result<Client, DriverError> {
        let plain = || Ok(self.config.clone().ssl_mode(SslMode::Disable).connect(NoTls)?);
        let verified = || Ok(self.config.connect(self.tls()?)?);
        match self.config.get_ssl_mode() {
            SslMode::Disable => plain(),
            SslMode::Prefer => verified().or_else(|_: DriverError| plain()),
            _ => verified(),
        }
    }

    fn tls(&self) -> Result<MakeRustlsConnect, DriverError> {
        let certificates = match &self.roots {
            None => rustls_native_certs::load_native_certs().certs,
            Some(path) => CertificateDer::pem_file_iter(path).and_then(Iterator::collect).map_err(
                |error| {
                    DriverError::new(
                        Refusal::StoreSlow,
                        format!("cannot read {}: {error}", path.display()),
                    )
                },
            )?,
        };
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates);
        let config = ClientConfig::builder_with_provider(Arc::new(
            rustls::crypto::aws_lc_rs::default_provider(),
        ))
        .with_safe_default_protocol_versions()
        .map_err(|error| DriverError::new(Refusal::Unexpected, error.to_string()))?;
        Ok(MakeRustlsConnect::new(config.with_root_certificates(roots).with_no_client_auth()))
    }
}
