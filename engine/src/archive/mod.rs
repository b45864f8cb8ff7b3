//! The file in which a tenant leaves: a gzipped tar of a manifest, pieces of tables, and a signature.
//!
//! `docs/archive-format.md` describes it. Both directions are streams, and hold one piece at a time.

mod lines;
mod lock;
mod manifest;
mod reading;
mod writing;

pub(crate) use lines::{Passwords, Shape};
pub(crate) use lock::Lock;
pub(crate) use manifest::Manifest;
pub(crate) use reading::{Reader, read_to_end, unpacked};
pub(crate) use writing::Writer;

use crate::Error;

const MANIFEST_NAME: &str = "manifest.json";
const SIGNATURE_NAME: &str = "signature";
const MAX_MANIFEST_BYTES: u64 = 512 << 10;
const MAX_PIECE_ROWS: usize = 1000;
/// The row that passes this is the last of its piece.
const USUAL_PIECE_BYTES: usize = 512 << 10;
/// Three times the largest file that can be uploaded, in Base64.
const MAX_PIECE_BYTES: u64 = 64 << 20;

/// Pieces count from 1.
fn piece_name(table: &str, number: u64) -> String {
    format!("tables/{table}/{number:08}.jsonl")
}

/// Says what is wrong with an archive.
pub(crate) fn damaged(what: impl std::fmt::Display) -> Error {
    const MAX_CHARS: usize = 300;
    let what: String = what.to_string().chars().filter(|character| !character.is_control()).take(MAX_CHARS).collect();
    Error::invalid("archive", format!("it is cut short, damaged or altered ({what}). Copy it or export it again"))
}
