//! Encrypts what a tenant entrusts to the database, under a key of its own that is derived from the server's.
//!
//! An archive therefore carries only that key, and its sealed values travel as they are, wherever they lie.

use crate::{Engine, Error, Result, SecretKey, Tenant, TenantId};

const INHERITED_KEYS: &str = "inherited keys";

impl Engine {
    fn key_of(&self, tenant: TenantId) -> SecretKey {
        self.0.secret_key.derive(&format!("tenant {}", tenant.0))
    }

    /// Takes what [`Tenant::keys_to_carry`] gave.
    pub(crate) fn seal_inherited_keys(&self, tenant: TenantId, keys: &[u8]) -> Result<Vec<u8>> {
        self.key_of(tenant).seal(INHERITED_KEYS, keys)
    }
}

impl Tenant {
    /// The result opens only for this tenant and this purpose, so a row that is copied elsewhere is of no use.
    pub fn seal(&self, purpose: &str, secret: &[u8]) -> Result<Vec<u8>> {
        self.engine().key_of(self.id()).seal(purpose, secret)
    }

    /// Fails if the server's secret key has changed, or if the tenant came from an archive without secrets.
    pub fn unseal(&self, purpose: &str, sealed: &[u8]) -> Result<Vec<u8>> {
        let keys = self.keys_to_carry();
        let secret = keys.as_chunks::<32>().0.iter().find_map(|key| SecretKey::from(*key).try_open(purpose, sealed));
        secret.ok_or_else(|| Error::Unavailable(format!("The {purpose} cannot be decrypted. Set it again.")))
    }

    /// Its own key, and then the one that it had on each earlier server, end to end.
    pub(crate) fn keys_to_carry(&self) -> Vec<u8> {
        let own = self.engine().key_of(self.id());
        let inherited = self.row().inherited_keys.as_ref().and_then(|sealed| own.try_open(INHERITED_KEYS, sealed));
        [own.bytes(), inherited.unwrap_or_default().as_slice()].concat()
    }
}
