//! An archive's first entry, which says what the others hold.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use stepwell_model::schedule::Calendar;

use super::{Lock, Shape, damaged};
use crate::clock::instant;
use crate::identity::random_bytes;
use crate::store::TenantStatus;
use crate::store::whole::{Layout, Snapshot, Table};
use crate::{Error, Result};

const FORMAT: u32 = 1;
const KEYS_PURPOSE: &str = "keys";

/// Sessions are signed by the server that stays behind, and the rest is made again.
const LEFT_BEHIND: [&str; 4] = ["checkups", "digest_columns", "digests", "sessions"];

pub(super) fn is_carried(table: &Table) -> bool {
    !LEFT_BEHIND.contains(&table.name())
}

/// The part of a manifest that every format has.
#[derive(Deserialize)]
struct Versions {
    format: u32,
    schema: String,
    release: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Manifest {
    format: u32,
    schema: String,
    release: String,
    pub exported_at: Timestamp,
    /// Whether the original went on working.
    pub was_running: bool,
    pub has_secrets: bool,
    pub tenant: TenantEntry,
    salt: String,
    /// Those that open the tenant's secrets, end to end and sealed.
    keys: String,
    pub(super) tables: Vec<TableEntry>,
}

/// All that travels of the tenant's own row. Its number, status and limits are the receiving server's to give.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TenantEntry {
    pub slug: String,
    pub name: String,
    pub time_zone: String,
    pub created_at: Timestamp,
    pub calendar: Option<Calendar>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct TableEntry {
    pub name: String,
    pub rows: u64,
    pub columns: Vec<ColumnEntry>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ColumnEntry {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
}

impl Manifest {
    /// Also gives the lock, and the tables in the manifest's order. Without `keys`, no secret can be opened again.
    pub fn of(
        snapshot: &Snapshot,
        passphrase: &str,
        keys: Option<&[u8]>,
        now: impl FnOnce() -> Timestamp,
    ) -> Result<(Self, Lock, Vec<Shape>)> {
        let (row, Layout { version, tables }) = (snapshot.tenant_row()?, snapshot.layout()?);
        // After the snapshot's first read, so that no id in it is later.
        let exported_at = now();
        let was_running = match row.status() {
            TenantStatus::Active => true,
            TenantStatus::Suspended => false,
            TenantStatus::Importing | TenantStatus::Deleting => {
                return Err(Error::Conflict("This tenant is being deleted.".into()));
            }
        };
        let shapes: Vec<_> = tables.into_iter().filter(is_carried).map(Shape::new).collect();
        let tables =
            shapes.iter().map(|shape| Ok(shape.entry(snapshot.count(&shape.table)?))).collect::<Result<_>>()?;
        let calendar = row.calendar.as_deref().map(serde_json::from_str).transpose().map_err(Error::internal)?;
        let created_at = instant(row.created_at);
        let salt = random_bytes()?;
        let lock = Lock::new(passphrase, &salt)?;
        let manifest = Self {
            format: FORMAT,
            schema: version,
            release: env!("CARGO_PKG_VERSION").into(),
            exported_at,
            was_running,
            has_secrets: keys.is_some(),
            tenant: TenantEntry { slug: row.slug, name: row.name, time_zone: row.time_zone, created_at, calendar },
            salt: BASE64_STANDARD.encode(salt),
            keys: lock.seal(KEYS_PURPOSE, keys.unwrap_or_default())?,
            tables,
        };
        Ok((manifest, lock, shapes))
    }

    /// Its versions come first, since a later format may differ in all the rest.
    pub(super) fn parse(json: &[u8], layout: &Layout) -> Result<Self> {
        let Versions { format, schema, release } = serde_json::from_slice(json).map_err(damaged)?;
        if format > FORMAT || schema > layout.version {
            let (own_schema, own_release) = (&layout.version, env!("CARGO_PKG_VERSION"));
            let message = format!(
                "it was made by a newer Stepwell ({release:.20}: format {format}, schema {schema:.20}) than this one \
                 ({own_release}: format {FORMAT}, schema {own_schema}). Upgrade this server first"
            );
            return Err(Error::invalid("archive", message));
        }
        serde_json::from_slice(json).map_err(damaged)
    }

    /// Also gives the keys of the tenant's secrets.
    pub(super) fn unlock(&self, passphrase: &str) -> Result<(Lock, Vec<u8>)> {
        let salt = BASE64_STANDARD.decode(&self.salt).ok().and_then(|salt| <[u8; 16]>::try_from(salt).ok());
        let lock = Lock::new(passphrase, &salt.ok_or_else(|| damaged("the salt is not 16 bytes in Base64"))?)?;
        let wrong = || Error::invalid("passphrase", "this is not the one with which the archive was exported");
        let keys = lock.open(KEYS_PURPOSE, &self.keys).ok_or_else(wrong)?;
        Ok((lock, keys))
    }

    pub fn rows(&self) -> u64 {
        self.tables.iter().fold(0, |sum, table| sum.saturating_add(table.rows))
    }
}
