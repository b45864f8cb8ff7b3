//! Encrypts what a tenant entrusts to the database.

use crate::{Result, Tenant};

impl Tenant {
    /// The result opens only for this tenant and this purpose, so a row that is copied elsewhere is of no use.
    pub fn seal(&self, purpose: &str, secret: &[u8]) -> Result<Vec<u8>> {
        self.engine().0.secret_key.seal(&self.own(purpose), secret)
    }

    pub fn unseal(&self, purpose: &str, sealed: &[u8]) -> Result<Vec<u8>> {
        self.engine().0.secret_key.open(&self.own(purpose), sealed)
    }

    fn own(&self, purpose: &str) -> String {
        format!("{purpose} of tenant {}", self.id().0)
    }
}
