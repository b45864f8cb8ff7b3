//! What a passphrase does for an archive: it seals the credentials in it, and signs the whole.

use argon2::{Algorithm, Argon2, Params, Version};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use ring::hmac;

use crate::{Error, Result, SecretKey};

/// The format fixes these, so that no archive chooses what it costs to open.
const MEMORY_KIB: u32 = 32 << 10;
const PASSES: u32 = 3;

pub(crate) struct Lock {
    sealing: SecretKey,
    signing: hmac::Key,
}

impl Lock {
    /// Takes a tenth of a second. Space around the passphrase, as a file or a paste adds it, is no part of it.
    pub fn new(passphrase: &str, salt: &[u8; 16]) -> Result<Self> {
        let parameters = Params::new(MEMORY_KIB, PASSES, 1, None).map_err(Error::internal)?;
        let mut keys = [[0; 32]; 2];
        Argon2::new(Algorithm::Argon2id, Version::V0x13, parameters)
            .hash_password_into(passphrase.trim().as_bytes(), salt, keys.as_flattened_mut())
            .map_err(Error::internal)?;
        Ok(Self { sealing: SecretKey::from(keys[0]), signing: hmac::Key::new(hmac::HMAC_SHA256, &keys[1]) })
    }

    pub fn seal(&self, purpose: &str, secret: &[u8]) -> Result<String> {
        Ok(BASE64_STANDARD.encode(self.sealing.seal(purpose, secret)?))
    }

    pub fn open(&self, purpose: &str, sealed: &str) -> Option<Vec<u8>> {
        self.sealing.try_open(purpose, &BASE64_STANDARD.decode(sealed).ok()?)
    }

    pub(super) fn signature(&self) -> Signature {
        Signature(hmac::Context::with_key(&self.signing))
    }
}

/// Of the entries so far.
pub(super) struct Signature(hmac::Context);

impl Signature {
    pub fn add(&mut self, name: &str, content: &[u8]) {
        self.0.update(format!("{name}\n{}\n", content.len()).as_bytes());
        self.0.update(content);
    }

    pub fn text(&self) -> String {
        BASE64_STANDARD.encode(self.0.clone().sign())
    }

    /// Compares digests, so that the time it takes tells nothing of the right text.
    pub fn is(&self, text: &[u8]) -> bool {
        let digest = |bytes: &[u8]| ring::digest::digest(&ring::digest::SHA256, bytes);
        digest(text).as_ref() == digest(self.text().as_bytes()).as_ref()
    }
}
