//! The folders beside this file, each one example, as files within the binary.

pub static FOLDERS: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR");
