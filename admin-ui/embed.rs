//! The built web app, as files within the binary.

use include_dir::{Dir, DirEntry, include_dir};

static BUILT: Dir = include_dir!("$BUILT_WEB_APP");

/// Every file, with its path below the app's root.
pub fn files() -> Vec<(&'static std::path::Path, &'static [u8])> {
    let (mut files, mut folders) = (Vec::new(), vec![&BUILT]);
    while let Some(folder) = folders.pop() {
        for entry in folder.entries() {
            match entry {
                DirEntry::Dir(inner) => folders.push(inner),
                DirEntry::File(file) => files.push((file.path(), file.contents())),
            }
        }
    }
    files
}
