//! How records and searchable text are laid down in columns.

use std::borrow::Cow;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::{Error, Result};

/// The first byte of every record. MessagePack follows.
const FORMAT_VERSION: u8 = 1;
const USUAL_RECORD_BYTES: usize = 256;
/// Three such texts fit in one of PostgreSQL's index entries.
const MAX_INDEXED_TEXT_BYTES: usize = 500;
const DIGEST_MARK: char = '\u{1}';

pub(super) fn encode(record: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(USUAL_RECORD_BYTES);
    bytes.push(FORMAT_VERSION);
    rmp_serde::encode::write(&mut bytes, record).expect("records are plain data, and are written to memory");
    bytes
}

pub(super) fn decode<Record: DeserializeOwned>(bytes: &[u8]) -> Result<Record> {
    rmp_serde::from_slice(body::<Record>(bytes)?).map_err(damaged::<Record>)
}

/// Records that lie end to end.
pub(super) fn decode_each<Record: DeserializeOwned>(mut bytes: &[u8]) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    while !bytes.is_empty() {
        bytes = body::<Record>(bytes)?;
        records.push(rmp_serde::from_read(&mut bytes).map_err(damaged::<Record>)?);
    }
    Ok(records)
}

fn body<Record>(bytes: &[u8]) -> Result<&[u8]> {
    bytes.strip_prefix(&[FORMAT_VERSION]).ok_or_else(|| {
        let what = std::any::type_name::<Record>();
        Error::internal(format!("a stored {what} is not in format {FORMAT_VERSION}: is this server too old?"))
    })
}

fn damaged<Record>(cause: rmp_serde::decode::Error) -> Error {
    Error::internal(format!("a stored {} is damaged: {cause}", std::any::type_name::<Record>()))
}

/// Text to search by. Scripts can make text that no index would take, and that is replaced by its digest.
pub(super) fn indexed(text: &str) -> Cow<'_, str> {
    if text.len() <= MAX_INDEXED_TEXT_BYTES && !text.contains(['\0', DIGEST_MARK]) {
        return text.into();
    }
    format!("{DIGEST_MARK}{:x}", Sha256::digest(text)).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_of_another_format_is_refused() {
        let mut bytes = encode(&(7, "seven"));
        assert_eq!(decode::<(u8, String)>(&bytes).unwrap(), (7, "seven".into()));
        bytes[0] += 1;
        assert!(decode::<(u8, String)>(&bytes).is_err());
    }

    #[test]
    fn any_text_can_be_indexed_and_stays_distinct() {
        assert_eq!(indexed("订单 17"), "订单 17");
        let long = "x".repeat(10_000);
        let digest = indexed(&long).into_owned();
        assert!(digest.len() < 100 && !indexed("a\0b").contains('\0'));
        assert_ne!(indexed(&format!("{long}y")), digest);
        assert_ne!(indexed(&digest), digest);
    }
}
