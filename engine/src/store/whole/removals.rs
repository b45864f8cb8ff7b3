//! What a tenant's own row says while its other rows come or go, and what is left of it afterwards.

use jiff::Timestamp;

use crate::TenantId;
use crate::store::prelude::*;
use crate::store::schema::tenants;
use crate::store::{Act, TenantRow, TenantStatus};

/// A tenant that has given up its slug has one that nobody can type, and that sorts before this.
pub(in crate::store) const BEFORE_ALL_SLUGS: &str = "#";

impl TenantRow {
    /// Whether this row is all that remains of its tenant. It stays, so that the number is never given out again.
    pub(crate) fn is_remnant(&self) -> bool {
        self.name.is_empty()
    }
}

impl Db {
    /// The tenants whose rows are to be removed, now or later, the most urgent first.
    pub(crate) async fn removals(&self, limit: i64) -> Result<Vec<TenantRow>> {
        let rows = tenants::table.filter(tenants::removal_due_at.is_not_null()).order(tenants::removal_due_at);
        Ok(query!(self, |connection| rows.limit(limit).load(connection))?)
    }
}

impl TenantDb {
    /// Locks the tenant's row, and gives it.
    pub(crate) async fn hold_tenant(&self) -> Result<TenantRow> {
        self.note_removed(0).await?;
        self.tenant_row().await
    }

    pub(crate) async fn note_removed(&self, rows: i64) -> Result<()> {
        let more = tenants::rows_removed.eq(tenants::rows_removed + rows);
        query!(self, |connection| update(tenants::table.find(self.tenant)).set(more).execute(connection))?;
        Ok(())
    }

    pub(crate) async fn set_rows_to_remove(&self, rows: i64) -> Result<()> {
        let total = tenants::rows_to_remove.eq(rows);
        query!(self, |connection| update(tenants::table.find(self.tenant)).set(total).execute(connection))?;
        Ok(())
    }

    pub(crate) async fn schedule_removal(&self, due_at: Option<Timestamp>) -> Result<()> {
        let due = tenants::removal_due_at.eq(due_at.map(Timestamp::as_microsecond));
        query!(self, |connection| update(tenants::table.find(self.tenant)).set(due).execute(connection))?;
        Ok(())
    }

    pub(crate) async fn set_inherited_keys(&self, sealed: &[u8]) -> Result<()> {
        let keys = tenants::inherited_keys.eq(sealed);
        query!(self, |connection| update(tenants::table.find(self.tenant)).set(keys).execute(connection))?;
        Ok(())
    }

    /// Takes a tenant that was being imported out of sight, and has its rows removed.
    pub(crate) async fn abandon(&self, now: Timestamp) -> Result<()> {
        self.set_status(TenantStatus::Deleting).await?;
        self.schedule_removal(Some(now)).await?;
        self.give_up_slug().await
    }

    /// Leaves nothing of the tenant in its own row.
    pub(crate) async fn leave_remnant(&self) -> Result<()> {
        let blanks = (
            tenants::name.eq(""),
            tenants::time_zone.eq("UTC"),
            tenants::calendar.eq(None::<String>),
            tenants::limits.eq(None::<String>),
            tenants::inherited_keys.eq(None::<Vec<u8>>),
        );
        query!(self, |connection| update(tenants::table.find(self.tenant)).set(blanks).execute(connection))?;
        self.give_up_slug().await
    }

    async fn give_up_slug(&self) -> Result<()> {
        let slug = tenants::slug.eq(format!("!{}", self.tenant));
        query!(self, |connection| update(tenants::table.find(self.tenant)).set(slug).execute(connection))?;
        Ok(())
    }

    /// In the operator's log, which outlasts the tenant.
    pub(crate) async fn record_for_platform(&self, act: Act, at: Timestamp) -> Result<()> {
        self.db.tenant(TenantId::PLATFORM).record(act, at).await
    }
}
