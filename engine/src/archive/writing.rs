//! Writes an archive, and hands its bytes on as they come.

use flate2::Compression;
use flate2::write::GzEncoder;

use super::lock::Signature;
use super::{
    Lock, MANIFEST_NAME, MAX_PIECE_BYTES, MAX_PIECE_ROWS, Manifest, Passwords, SIGNATURE_NAME, Shape,
    USUAL_PIECE_BYTES, piece_name,
};
use crate::store::whole::Snapshot;
use crate::{Error, Result};

pub(crate) struct Writer<'a> {
    tar: tar::Builder<GzEncoder<Vec<u8>>>,
    lock: Lock,
    signature: Signature,
    modified_second: u64,
    send: &'a mut dyn FnMut(Vec<u8>) -> Result<()>,
}

impl<'a> Writer<'a> {
    pub fn begin(manifest: &Manifest, lock: Lock, send: &'a mut dyn FnMut(Vec<u8>) -> Result<()>) -> Result<Self> {
        let tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
        let modified_second = manifest.exported_at.as_second().unsigned_abs();
        let mut writer = Self { tar, signature: lock.signature(), lock, modified_second, send };
        writer.add(MANIFEST_NAME, &serde_json::to_vec_pretty(manifest).map_err(Error::internal)?)?;
        Ok(writer)
    }

    pub fn add_table(&mut self, snapshot: &Snapshot, shape: &Shape, passwords: Passwords) -> Result<()> {
        let (table, mut piece, mut rows, mut number) = (shape.table.name(), Vec::new(), 0, 1);
        snapshot.each_row(&shape.table, |cells| {
            shape.write(cells, passwords, &self.lock, &mut piece)?;
            rows += 1;
            if rows == MAX_PIECE_ROWS || piece.len() >= USUAL_PIECE_BYTES {
                self.add(&piece_name(table, number), &std::mem::take(&mut piece))?;
                (rows, number) = (0, number + 1);
            }
            Ok(())
        })?;
        if rows > 0 { self.add(&piece_name(table, number), &piece) } else { Ok(()) }
    }

    /// Gives the last bytes.
    pub fn finish(mut self) -> Result<Vec<u8>> {
        let signature = self.signature.text();
        self.add(SIGNATURE_NAME, signature.as_bytes())?;
        self.tar.into_inner().and_then(GzEncoder::finish).map_err(Error::internal)
    }

    fn add(&mut self, name: &str, content: &[u8]) -> Result<()> {
        if content.len() as u64 > MAX_PIECE_BYTES {
            return Err(Error::internal(format!("{name} has a row that is too large for an archive")));
        }
        self.signature.add(name, content);
        let mut header = tar::Header::new_ustar();
        header.set_size(content.len() as u64);
        header.set_mode(0o600);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(self.modified_second);
        header.set_entry_type(tar::EntryType::Regular);
        self.tar.append_data(&mut header, name, content).map_err(Error::internal)?;
        let packed = std::mem::take(self.tar.get_mut().get_mut());
        if packed.is_empty() { Ok(()) } else { (self.send)(packed) }
    }
}
