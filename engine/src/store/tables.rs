//! The definitions of tenants' tables.

use std::sync::Arc;

use stepwell_kernel::tables::StoredTable;
use stepwell_model::tables::Table;

use super::prelude::*;
use super::schema::{
    table_claims, table_definitions as definitions, table_revisions as revisions, table_rows, table_terms,
};
use crate::Error;
use crate::catalog::could_be_key;

type Found = (String, i64, i32, i64, i64);

macro_rules! own {
    ($db:expr) => {{
        let is_its_own = revisions::tenant.eq(definitions::tenant).and(revisions::table_id.eq(definitions::id));
        (definitions::table.inner_join(revisions::table.on(is_its_own)).filter(definitions::tenant.eq($db.tenant)))
            .select((
                definitions::definition,
                definitions::id,
                definitions::version,
                revisions::revision,
                revisions::row_count,
            ))
    }};
}

fn stored((json, id, version, revision, row_count): Found) -> Result<Arc<StoredTable>> {
    let table = serde_json::from_str(&json).map_err(Error::internal)?;
    Ok(Arc::new(StoredTable { table, id, version, revision, row_count }))
}

impl TenantDb {
    pub(crate) async fn table(&self, key: &str) -> Result<Option<Arc<StoredTable>>> {
        if !could_be_key(key) {
            return Ok(None);
        }
        let row = own!(self).filter(definitions::table_key.eq(key));
        query!(self, |connection| row.get_result::<Found>(connection)).optional()?.map(stored).transpose()
    }

    /// By key.
    pub(crate) async fn tables(&self) -> Result<Vec<Arc<StoredTable>>> {
        let rows = own!(self).order(definitions::table_key);
        query!(self, |connection| rows.load::<Found>(connection))?.into_iter().map(stored).collect()
    }

    /// The caller also swaps its revision.
    pub(crate) async fn put_table(&self, table: &Table, id: i64, version: i32) -> Result<()> {
        let (key, json) = (table.key.as_str(), serde_json::to_string(table).map_err(Error::internal)?);
        query!(self, |connection| delete(definitions::table.find((self.tenant, key))).execute(connection))?;
        let name = (definitions::tenant.eq(self.tenant), definitions::table_key.eq(key), definitions::id.eq(id));
        let row = (name, definitions::version.eq(version), definitions::definition.eq(json));
        query!(self, |connection| insert_into(definitions::table).values(row).execute(connection))?;
        Ok(())
    }

    /// With all its rows.
    pub(crate) async fn delete_table(&self, stored: &StoredTable) -> Result<()> {
        let definition = definitions::table.find((self.tenant, stored.table.key.as_str()));
        query!(self, |connection| delete(definition).execute(connection))?;
        macro_rules! empty {
            ($($part:ident),*) => {$(
                let rows = $part::table.filter($part::tenant.eq(self.tenant).and($part::table_id.eq(stored.id)));
                query!(self, |connection| delete(rows).execute(connection))?;
            )*};
        }
        empty!(revisions, table_rows, table_claims, table_terms);
        Ok(())
    }
}
