//! The server's certificate, from PEM files that can be read again when it has been renewed.

use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use anyhow::{Context, bail, ensure};
use rustls::ServerConfig;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;

#[derive(Debug)]
pub(crate) struct Certificate {
    chain_file: PathBuf,
    key_file: PathBuf,
    current: RwLock<Arc<CertifiedKey>>,
}

impl Certificate {
    pub(crate) fn load(chain_file: PathBuf, key_file: PathBuf) -> anyhow::Result<Arc<Self>> {
        let current = RwLock::new(read(&chain_file, &key_file)?);
        Ok(Arc::new(Self { chain_file, key_file, current }))
    }

    pub(super) fn reload(&self) {
        match read(&self.chain_file, &self.key_file) {
            Ok(renewed) => {
                *self.current.write().unwrap_or_else(PoisonError::into_inner) = renewed;
                tracing::info!("read the certificate again");
            }
            Err(cause) => tracing::error!(cause = format!("{cause:#}"), "keeps the certificate that it had"),
        }
    }

    pub(super) fn server_config(self: Arc<Self>) -> Result<ServerConfig, rustls::Error> {
        let builder =
            ServerConfig::builder_with_provider(Arc::new(provider())).with_safe_default_protocol_versions()?;
        Ok(builder.with_no_client_auth().with_cert_resolver(self))
    }
}

impl ResolvesServerCert for Certificate {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(self.current.read().unwrap_or_else(PoisonError::into_inner).clone())
    }
}

fn read(chain_file: &Path, key_file: &Path) -> anyhow::Result<Arc<CertifiedKey>> {
    let chain_flag = format!("--tls-certificate {}", chain_file.display());
    let key_flag = format!("--tls-key {}", key_file.display());
    let text = |file: &Path, flag: &str| {
        let bytes = std::fs::read(file).with_context(|| format!("cannot read {flag}"))?;
        anyhow::Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
    };
    let chain: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(text(chain_file, &chain_flag)?.as_bytes()).collect();
    let chain = chain.ok().unwrap_or_default();
    ensure!(
        !chain.is_empty(),
        "found no certificate in {chain_flag}; expected PEM, from `-----BEGIN CERTIFICATE-----`"
    );
    // The parser's own errors may quote a line of the key.
    let key = match PrivateKeyDer::from_pem_slice(text(key_file, &key_flag)?.as_bytes()) {
        Ok(key) => key,
        Err(pem::Error::NoItemsFound) => bail!("found no private key in {key_flag}; expected PEM, with no passphrase"),
        Err(_) => bail!("{key_flag} is damaged; expected a private key as PEM, with no passphrase"),
    };
    match CertifiedKey::from_der(chain, key, &provider()) {
        Err(rustls::Error::InconsistentKeys(_)) => {
            bail!("{key_flag} is not the key of the first certificate in {chain_flag}")
        }
        paired => Ok(Arc::new(paired.with_context(|| format!("cannot use {chain_flag} with {key_flag}"))?)),
    }
}

#[allow(deprecated, reason = "ring has no post-quantum key exchange, but it builds without cmake")]
fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}
