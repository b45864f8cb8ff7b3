//! A table's rows as lines of JSON, and back.

use std::collections::BTreeMap;
use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::value::RawValue;
use stepwell_kernel::UserId;

use super::manifest::{ColumnEntry, TableEntry, is_carried};
use super::{Lock, damaged};
use crate::identity::is_bearable_hash;
use crate::store::whole::{Cell, Kind, Layout, Table, TableColumn};
use crate::{Error, Result};

/// Whose password hashes an archive holds.
#[derive(Clone, Copy)]
pub(crate) enum Passwords {
    All,
    Only(UserId),
}

/// A column that the database keeps in clear, and an archive under its passphrase.
#[derive(Clone, Copy, PartialEq)]
enum Credential {
    PasswordHash,
    KeyDigest,
}

impl Credential {
    fn of(table: &Table, column: &TableColumn) -> Option<Self> {
        match (table.name(), column.name()) {
            ("users", "password_hash") => Some(Self::PasswordHash),
            ("api_keys", "digest") => Some(Self::KeyDigest),
            _ => None,
        }
    }

    fn purpose(self) -> &'static str {
        match self {
            Self::PasswordHash => "users.password_hash",
            Self::KeyDigest => "api_keys.digest",
        }
    }
}

/// One of this server's tables, with the columns that an archive has of it.
pub(crate) struct Shape {
    pub table: Table,
    credentials: Vec<Option<Credential>>,
}

impl Shape {
    pub(super) fn new(table: Table) -> Self {
        Self { credentials: table.columns().iter().map(|column| Credential::of(&table, column)).collect(), table }
    }

    /// An archive's names only ever choose among the database's own. Columns that it is too old to have take their defaults.
    pub(super) fn matching(entry: &TableEntry, layout: &Layout) -> Result<Self> {
        let table = layout.tables.iter().find(|table| table.name() == entry.name && is_carried(table));
        let table = table.ok_or_else(|| damaged(format!("no archive has a table `{}`", entry.name)))?;
        let mut positions = Vec::new();
        for ColumnEntry { name, .. } in &entry.columns {
            let position = table.columns().iter().position(|column| column.name() == name);
            let position = position.filter(|position| !positions.contains(position));
            positions.push(position.ok_or_else(|| damaged(format!("`{}` has a stray column `{name}`", entry.name)))?);
        }
        for (position, column) in table.columns().iter().enumerate() {
            if !(positions.contains(&position) || column.is_nullable || column.has_default) {
                return Err(damaged(format!("`{}` lacks the column `{}`", entry.name, column.name())));
            }
        }
        Ok(Self::new(table.narrowed(&positions)))
    }

    fn columns(&self) -> impl Iterator<Item = (&TableColumn, Option<Credential>)> {
        self.table.columns().iter().zip(self.credentials.iter().copied())
    }

    pub(super) fn entry(&self, rows: u64) -> TableEntry {
        let columns = self.columns().map(|(column, credential)| ColumnEntry {
            name: column.name().into(),
            kind: type_name(column.kind, credential).into(),
        });
        TableEntry { name: self.table.name().into(), rows, columns: columns.collect() }
    }

    pub(super) fn write(
        &self,
        mut cells: Vec<Cell>,
        passwords: Passwords,
        lock: &Lock,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        if let Passwords::Only(user) = passwords {
            self.withhold_password(&mut cells, user);
        }
        for (position, ((column, credential), cell)) in self.columns().zip(cells).enumerate() {
            let cell = match (credential, cell) {
                (Some(credential), Cell::Text(text)) => Cell::Text(lock.seal(credential.purpose(), text.as_bytes())?),
                (Some(credential), Cell::Bytes(bytes)) => Cell::Text(lock.seal(credential.purpose(), &bytes)?),
                (_, cell) => cell,
            };
            out.push(if position == 0 { b'{' } else { b',' });
            write_member(column.name(), &cell, out).map_err(Error::internal)?;
        }
        out.extend_from_slice(b"}\n");
        Ok(())
    }

    fn withhold_password(&self, cells: &mut [Cell], kept_for: UserId) {
        let Some(hash) = self.credentials.iter().position(|it| *it == Some(Credential::PasswordHash)) else { return };
        let is_kept = (self.table.columns().iter().zip(cells.iter()))
            .any(|(column, cell)| column.name() == "id" && matches!(cell, Cell::Integer(id) if *id == kept_for.0));
        if !is_kept {
            cells[hash] = Cell::Null;
        }
    }

    /// The error says what is wrong with the line.
    pub(super) fn read(&self, line: &str, lock: &Lock) -> Result<Vec<Cell>, String> {
        let members: BTreeMap<&str, &RawValue> = serde_json::from_str(line).map_err(|_| "expected a JSON object")?;
        if members.len() != self.credentials.len() {
            return Err(format!("expected {} columns, found {}", self.credentials.len(), members.len()));
        }
        let cell = |(column, credential): (&TableColumn, Option<Credential>)| {
            let cell = members.get(column.name()).and_then(|json| read_cell(json.get(), column, credential, lock));
            cell.ok_or_else(|| format!("`{}` is no valid {}", column.name(), type_name(column.kind, credential)))
        };
        self.columns().map(cell).collect()
    }
}

fn type_name(kind: Kind, credential: Option<Credential>) -> &'static str {
    match kind {
        _ if credential.is_some() => "sealed",
        Kind::Integer { .. } => "integer",
        Kind::Boolean => "boolean",
        Kind::Text => "text",
        Kind::Bytes => "bytes",
    }
}

fn write_member(name: &str, cell: &Cell, out: &mut Vec<u8>) -> std::io::Result<()> {
    serde_json::to_writer(&mut *out, name)?;
    match cell {
        Cell::Null => write!(out, ":null"),
        Cell::Integer(number) => write!(out, ":{number}"),
        Cell::Boolean(flag) => write!(out, ":{flag}"),
        Cell::Bytes(bytes) => write!(out, ":\"{}\"", BASE64_STANDARD.encode(bytes)),
        Cell::Text(text) => {
            out.push(b':');
            Ok(serde_json::to_writer(out, text)?)
        }
    }
}

fn read_cell(json: &str, column: &TableColumn, credential: Option<Credential>, lock: &Lock) -> Option<Cell> {
    if json == "null" {
        return column.is_nullable.then_some(Cell::Null);
    }
    let text = || serde_json::from_str::<String>(json).ok();
    match (credential, column.kind) {
        (Some(credential @ Credential::PasswordHash), _) => {
            let hash = String::from_utf8(lock.open(credential.purpose(), &text()?)?).ok()?;
            is_bearable_hash(&hash).then_some(Cell::Text(hash))
        }
        (Some(credential @ Credential::KeyDigest), _) => lock.open(credential.purpose(), &text()?).map(Cell::Bytes),
        (None, Kind::Integer { bits }) => {
            let fits = |number: &i64| matches!(number >> (bits - 1), -1 | 0);
            json.parse().ok().filter(fits).map(Cell::Integer)
        }
        (None, Kind::Boolean) => json.parse().ok().map(Cell::Boolean),
        (None, Kind::Text) => text().map(Cell::Text),
        (None, Kind::Bytes) => BASE64_STANDARD.decode(text()?).ok().map(Cell::Bytes),
    }
}
