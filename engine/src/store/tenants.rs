//! Tenants' own rows, whose revisions tell nodes that their caches are stale.

use diesel::dsl::max;
use jiff::Timestamp;

use super::prelude::*;
use super::schema::tenants;
use super::whole::BEFORE_ALL_SLUGS;
use crate::{Page, PageRequest, TenantId};

/// A tenant as it is stored.
#[derive(Debug, Clone, Queryable, Insertable)]
#[diesel(table_name = tenants)]
pub struct TenantRow {
    pub id: i32,
    pub slug: String,
    pub name: String,
    pub time_zone: String,
    pub created_at: i64,
    pub(crate) people_revision: i64,
    pub(crate) process_revision: i64,
    pub(crate) calendar: Option<String>,
    pub(crate) integration_revision: i64,
    status: i16,
    pub(crate) limits: Option<String>,
    pub(crate) storage_bytes: i64,
    pub(crate) storage_measured_at: Option<i64>,
    pub(crate) inherited_keys: Option<Vec<u8>>,
    pub(crate) removal_due_at: Option<i64>,
    pub(crate) rows_to_remove: Option<i64>,
    pub(crate) rows_removed: i64,
}

/// Only an active tenant is served, or has work done for it. The numbers are stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TenantStatus {
    Active = 0,
    Suspended = 1,
    Importing = 2,
    Deleting = 3,
}

impl TenantRow {
    pub fn status(&self) -> TenantStatus {
        let others = [TenantStatus::Active, TenantStatus::Importing, TenantStatus::Deleting];
        others.into_iter().find(|status| *status as i16 == self.status).unwrap_or(TenantStatus::Suspended)
    }
}

/// What a tenant's administrators can change.
pub(crate) struct TenantFields {
    pub name: String,
    pub time_zone: String,
}

/// The cached things that a transaction changes.
#[derive(Clone, Copy)]
pub(crate) enum Revised {
    /// Users, roles, permissions, departments, stand-ins, sessions, or the tenant's own fields.
    People,
    Processes,
    /// Webhooks and feeds.
    Integrations,
}

impl Db {
    pub(crate) async fn tenant_by_slug(&self, slug: &str) -> Result<Option<TenantId>> {
        let found = tenants::table.filter(tenants::slug.eq(slug)).filter(tenants::id.gt(TenantId::PLATFORM.0));
        Ok(query!(self, |connection| found.select(tenants::id).first(connection)).optional()?.map(TenantId))
    }

    pub(crate) async fn tenants(&self, request: &PageRequest<String>) -> Result<Page<TenantRow>> {
        // That leaves out the platform's row, and what remains of deleted tenants.
        let after = request.after.as_deref().unwrap_or_default().max(BEFORE_ALL_SLUGS);
        let later = tenants::table.filter(tenants::slug.gt(after));
        Ok(request.page(query!(self, |connection| later.order(tenants::slug).limit(request.limit()).load(connection))?))
    }

    /// The transaction must hold the platform's row, so that no other takes the same id.
    pub(crate) async fn insert_tenant(
        &self,
        slug: String,
        fields: TenantFields,
        status: TenantStatus,
        now: Timestamp,
    ) -> Result<TenantRow> {
        let last: Option<i32> =
            query!(self, |connection| tenants::table.select(max(tenants::id)).get_result(connection))?;
        let row = TenantRow {
            id: last.unwrap_or_default() + 1,
            slug,
            name: fields.name,
            time_zone: fields.time_zone,
            created_at: now.as_microsecond(),
            people_revision: 0,
            process_revision: 0,
            calendar: None,
            integration_revision: 0,
            status: status as i16,
            limits: None,
            storage_bytes: 0,
            storage_measured_at: None,
            inherited_keys: None,
            removal_due_at: None,
            rows_to_remove: None,
            rows_removed: 0,
        };
        query!(self, |connection| insert_into(tenants::table).values(&row).execute(connection))?;
        Ok(row)
    }
}

impl TenantDb {
    pub(crate) async fn tenant_row(&self) -> Result<TenantRow> {
        Ok(query!(self, |connection| tenants::table.find(self.tenant).first(connection))?)
    }

    /// Raises a revision, and gives it. That locks the tenant's row, so its administrative changes run one at a time.
    pub(crate) async fn revise(&self, revised: Revised) -> Result<i64> {
        let (people, processes, integrations) = match revised {
            Revised::People => (1, 0, 0),
            Revised::Processes => (0, 1, 0),
            Revised::Integrations => (0, 0, 1),
        };
        let raised = (
            tenants::people_revision.eq(tenants::people_revision + people),
            tenants::process_revision.eq(tenants::process_revision + processes),
            tenants::integration_revision.eq(tenants::integration_revision + integrations),
        );
        query!(self, |connection| update(tenants::table.find(self.tenant)).set(raised).execute(connection))?;
        let row = self.tenant_row().await?;
        Ok(match revised {
            Revised::People => row.people_revision,
            Revised::Processes => row.process_revision,
            Revised::Integrations => row.integration_revision,
        })
    }

    /// Call it within [`crate::Tenant::revise`], so that this node goes by it at once.
    pub(crate) async fn set_status(&self, status: TenantStatus) -> Result<()> {
        let tenant = tenants::table.find(self.tenant);
        query!(self, |connection| update(tenant).set(tenants::status.eq(status as i16)).execute(connection))?;
        Ok(())
    }

    pub(crate) async fn set_limits(&self, json: &str) -> Result<()> {
        let tenant = tenants::table.find(self.tenant);
        query!(self, |connection| update(tenant).set(tenants::limits.eq(json)).execute(connection))?;
        Ok(())
    }

    pub(crate) async fn set_calendar(&self, json: &str) -> Result<()> {
        let tenant = tenants::table.find(self.tenant);
        query!(self, |connection| update(tenant).set(tenants::calendar.eq(json)).execute(connection))?;
        Ok(())
    }

    pub(crate) async fn update_tenant(&self, fields: &TenantFields) -> Result<()> {
        let changes = (tenants::name.eq(&fields.name), tenants::time_zone.eq(&fields.time_zone));
        query!(self, |connection| update(tenants::table.find(self.tenant)).set(changes).execute(connection))?;
        Ok(())
    }
}
