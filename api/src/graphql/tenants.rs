//! Tenants.

use async_graphql::{ComplexObject, Context, Enum, ID, InputObject, Object, SimpleObject};
use stepwell_engine::Result;
use stepwell_engine::clock::instant;
use stepwell_engine::service::{shares, tenants};
use stepwell_engine::store::{self, TenantRow};

use super::caller;
use super::paging::{Connection, page_request};
use super::scalars::DateTime;
use super::shares::TenantShares;

/// Whether a tenant runs.
#[derive(Enum, Clone, Copy, PartialEq, Eq)]
#[graphql(remote = "store::TenantStatus")]
enum TenantStatus {
    /// It is served, and its background work is done.
    Active,
    /// The operator has stopped it. Its data is kept.
    Suspended,
    /// It is being read from an archive.
    Importing,
    /// Its data is being removed.
    Deleting,
}

/// An organisation. It shares no users, processes or data with any other.
#[derive(SimpleObject)]
#[graphql(complex)]
pub(super) struct Tenant {
    /// The tenant's id.
    id: ID,
    /// What its users give as `tenant` when they sign in.
    slug: String,
    /// Its name, for people to read.
    name: String,
    /// The IANA time zone in which its dates and schedules are meant.
    time_zone: String,
    /// When it was created.
    created_at: DateTime,
    /// Whether it runs.
    status: TenantStatus,
    #[graphql(skip)]
    row: TenantRow,
    /// Counted together with the rest of its page, if it is in a list.
    #[graphql(skip)]
    running_instances: Option<i64>,
}

#[ComplexObject]
impl Tenant {
    /// What it uses, against each of its limits. The operator and its own administrators only.
    async fn shares(&self, context: &Context<'_>) -> Result<TenantShares> {
        Ok(shares::usage(caller(context), &self.row, self.running_instances).await?.into())
    }
}

impl From<TenantRow> for Tenant {
    fn from(row: TenantRow) -> Self {
        let TenantRow { id, slug, name, time_zone, created_at, .. } = row.clone();
        let (created_at, status) = (DateTime(instant(created_at)), row.status().into());
        Self { id: id.into(), slug, name, time_zone, created_at, status, row, running_instances: None }
    }
}

/// A new tenant, with its first administrator.
#[derive(InputObject)]
struct CreateTenantInput {
    /// Up to 63 letters, digits, `-` and `_`. It is kept in lower case, and cannot be changed.
    slug: String,
    /// Its name, for people to read.
    name: String,
    /// An IANA time zone, such as `Europe/Paris`. UTC if left out.
    time_zone: Option<String>,
    /// The first administrator's username.
    admin_username: String,
    /// The first administrator's password, of at least 8 characters.
    #[graphql(secret)]
    admin_password: String,
}

/// Changes to the caller's tenant. What is left out stays as it is.
#[derive(InputObject)]
struct UpdateTenantInput {
    /// Its name, for people to read.
    name: Option<String>,
    /// An IANA time zone, such as `Europe/Paris`. Timers that are already set keep their times.
    time_zone: Option<String>,
}

#[derive(Default)]
pub(super) struct TenantQueries;

#[Object]
impl TenantQueries {
    /// The caller's own tenant.
    async fn tenant(&self, context: &Context<'_>) -> Result<Tenant> {
        Ok(tenants::own(caller(context))?.clone().into())
    }

    /// Every tenant, by slug. The operator only.
    async fn tenants(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The page's size: 50 unless given, at most 1000.")] first: Option<i32>,
        #[graphql(desc = "The previous page's `endCursor`.")] after: Option<String>,
    ) -> Result<Connection<Tenant>> {
        let page = tenants::list(caller(context), &page_request(first, after)?).await?;
        let running = shares::running_instances(caller(context), &page.items).await?;
        let node = |row: TenantRow| {
            let running_instances = Some(running.get(&row.id).copied().unwrap_or_default());
            Tenant { running_instances, ..row.into() }
        };
        Ok(Connection::new(page, |row| row.slug.clone(), node))
    }

    /// One tenant. The operator only.
    async fn tenant_by_slug(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The tenant's slug.")] slug: String,
    ) -> Result<Option<Tenant>> {
        Ok(tenants::find(caller(context), &slug).await?.map(Tenant::from))
    }
}

#[derive(Default)]
pub(super) struct TenantMutations;

#[Object]
impl TenantMutations {
    /// Creates a tenant. The operator only, who cannot read its data.
    async fn create_tenant(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The new tenant.")] input: CreateTenantInput,
    ) -> Result<Tenant> {
        let CreateTenantInput { slug, name, time_zone, admin_username, admin_password } = input;
        let tenant = tenants::CreateTenant { slug, name, time_zone, admin_username, admin_password };
        Ok(tenants::create(caller(context), tenant).await?.into())
    }

    /// Changes the caller's tenant. Administrators only.
    async fn update_tenant(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "What to change.")] input: UpdateTenantInput,
    ) -> Result<Tenant> {
        Ok(tenants::update(caller(context), input.name, input.time_zone).await?.into())
    }
}
