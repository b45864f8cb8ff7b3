//! The key that encrypts secrets in the database, and that is never stored there.

use std::io::{Read, Write};
use std::path::Path;
use std::str::FromStr;

use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::hmac;
use sha2::{Digest, Sha256};

use super::random_bytes;
use crate::store::folder::open_private;
use crate::{Error, Result, StartError};

const KEY_FILE: &str = "secret.key";
const KEY_BYTES: usize = 32;

/// A 256-bit key, written as 64 hex digits.
#[derive(Clone)]
pub struct SecretKey([u8; KEY_BYTES]);

impl FromStr for SecretKey {
    type Err = StartError;

    fn from_str(text: &str) -> Result<Self, StartError> {
        let digits: Option<Vec<u32>> = text.trim().chars().map(|digit| digit.to_digit(16)).collect();
        let digits = digits.filter(|digits| digits.len() == 2 * KEY_BYTES).ok_or_else(|| {
            StartError("a secret key is exactly 64 hex digits; `openssl rand -hex 32` makes one".into())
        })?;
        Ok(Self(std::array::from_fn(|index| (digits[2 * index] << 4 | digits[2 * index + 1]) as u8)))
    }
}

impl From<[u8; KEY_BYTES]> for SecretKey {
    fn from(bytes: [u8; KEY_BYTES]) -> Self {
        Self(bytes)
    }
}

impl SecretKey {
    /// The key in the data folder, which is generated if there is none.
    pub(crate) fn kept_in(folder: &Path) -> Result<Self, StartError> {
        let failure = format!("cannot use {}", folder.join(KEY_FILE).display());
        let mut file = open_private(folder, KEY_FILE)?;
        let mut text = String::new();
        // Nodes that share a folder and start together must end up with the same key.
        file.lock().and_then(|()| file.read_to_string(&mut text)).map_err(StartError::context(&failure))?;
        if text.is_empty() {
            text = hex(&random_bytes::<KEY_BYTES>()?);
            writeln!(file, "{text}").and_then(|()| file.sync_all()).map_err(StartError::context(&failure))?;
        }
        text.parse().map_err(StartError::context(&failure))
    }

    /// The key in the data folder, for a command that must create nothing there.
    pub(crate) fn found_in(folder: &Path) -> Result<Self, StartError> {
        let path = folder.join(KEY_FILE);
        let text = std::fs::read_to_string(&path).map_err(|cause| {
            StartError(format!("cannot read {}: {cause}; set STEPWELL_SECRET_KEY as the server has it", path.display()))
        })?;
        text.parse().map_err(StartError::context(path.display()))
    }

    /// Writes it to a folder that has no key yet.
    pub(crate) fn keep_in(&self, folder: &Path) -> Result<(), StartError> {
        let mut file = open_private(folder, KEY_FILE)?;
        (writeln!(file, "{}", hex(&self.0)).and_then(|()| file.sync_all()))
            .map_err(StartError::context("cannot write the secret key"))
    }

    /// A key that gives away neither this one nor any that is derived for another name.
    pub(crate) fn derive(&self, name: &str) -> Self {
        let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &self.0), name.as_bytes());
        Self(std::array::from_fn(|index| tag.as_ref()[index]))
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// Tells keys apart without giving them away.
    pub(crate) fn fingerprint(&self) -> String {
        hex(&Sha256::new_with_prefix("stepwell key fingerprint").chain_update(self.0).finalize()[..8])
    }

    /// Encrypts a secret. It opens only for the same `purpose`, so that it cannot be moved to another use.
    pub(crate) fn seal(&self, purpose: &str, secret: &[u8]) -> Result<Vec<u8>> {
        let nonce = random_bytes::<NONCE_LEN>()?;
        let mut sealed = secret.to_vec();
        (self.cipher()?.seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::from(purpose), &mut sealed))
            .map_err(Error::internal)?;
        Ok([&nonce[..], &sealed].concat())
    }

    pub(crate) fn open(&self, purpose: &str, sealed: &[u8]) -> Result<Vec<u8>> {
        self.try_open(purpose, sealed).ok_or_else(|| Error::internal(format!("the stored {purpose} is damaged")))
    }

    pub(crate) fn try_open(&self, purpose: &str, sealed: &[u8]) -> Option<Vec<u8>> {
        let (nonce, sealed) = sealed.split_first_chunk::<NONCE_LEN>()?;
        let (nonce, mut buffer) = (Nonce::assume_unique_for_key(*nonce), sealed.to_vec());
        Some(self.cipher().ok()?.open_in_place(nonce, Aad::from(purpose), &mut buffer).ok()?.to_vec())
    }

    fn cipher(&self) -> Result<LessSafeKey> {
        Ok(LessSafeKey::new(UnboundKey::new(&CHACHA20_POLY1305, &self.0).map_err(Error::internal)?))
    }
}

pub(super) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_opens_only_with_its_key_and_purpose() {
        let (key, other) = (SecretKey([1; 32]), SecretKey([2; 32]));
        let sealed = key.seal("mail password", b"hunter2").unwrap();
        assert!(!sealed.windows(7).any(|window| window == b"hunter2"));
        assert_eq!(key.open("mail password", &sealed).unwrap(), b"hunter2");
        assert!(key.open("signing key", &sealed).is_err());
        assert!(other.open("mail password", &sealed).is_err());
        assert!(key.open("mail password", &sealed[..5]).is_err());
    }

    #[test]
    fn a_key_is_64_hex_digits_in_either_case() {
        assert_eq!(format!("{}\r\n", "aB".repeat(32)).parse::<SecretKey>().unwrap().0, [0xab; 32]);
        for wrong in ["", &"a".repeat(63), &"a".repeat(66), &"g".repeat(64), &"é".repeat(32)] {
            assert!(wrong.parse::<SecretKey>().is_err(), "{wrong}");
        }
    }
}
