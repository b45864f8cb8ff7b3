//! Deleting a tenant. Its export and import are files, and go by `/archives`.

use async_graphql::{Context, Object, SimpleObject};
use stepwell_engine::Result;
use stepwell_engine::service::leaving::{self, Deletion};

use super::caller;

/// How far the deletion of a tenant has come.
#[derive(SimpleObject)]
struct TenantDeletion {
    /// The tenant's slug, which is free again once the deletion has ended.
    slug: String,
    /// How many of its rows are gone.
    rows_deleted: f64,
    /// How many it had. Null until they have been counted.
    rows: Option<f64>,
}

impl From<Deletion> for TenantDeletion {
    fn from(Deletion { slug, rows_deleted, rows }: Deletion) -> Self {
        Self { slug, rows_deleted: rows_deleted as f64, rows: rows.map(|rows| rows as f64) }
    }
}

#[derive(Default)]
pub(super) struct LeavingQueries;

#[Object]
impl LeavingQueries {
    /// Null unless this tenant is being deleted, and so once it is gone. The operator only.
    async fn tenant_deletion(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The tenant's slug.")] slug: String,
    ) -> Result<Option<TenantDeletion>> {
        Ok(leaving::deletion(caller(context), &slug).await?.map(TenantDeletion::from))
    }
}

#[derive(Default)]
pub(super) struct LeavingMutations;

#[Object]
impl LeavingMutations {
    /// Stops a tenant at once, and deletes all of its data in the background. It cannot be undone. The operator only.
    async fn delete_tenant(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The tenant's slug.")] slug: String,
        #[graphql(desc = "The slug again, as a person has typed it.")] confirmation: String,
    ) -> Result<TenantDeletion> {
        Ok(leaving::delete(caller(context), &slug, &confirmation).await?.into())
    }
}
