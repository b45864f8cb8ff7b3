//! Retiring and deleting versions.

use async_graphql::{Context, InputObject, Object};
use stepwell_engine::Result;
use stepwell_engine::service::versions;
use stepwell_engine::store::Standing;

use super::caller;
use super::processes::Process;

/// One version of a process.
#[derive(InputObject)]
struct VersionInput {
    /// The process's key.
    process: String,
    /// The version's number.
    version: i32,
}

impl VersionInput {
    async fn set(self, context: &Context<'_>, standing: Standing) -> Result<Process> {
        versions::set_standing(caller(context), &self.process, self.version, standing).await.map(Process)
    }
}

#[derive(Default)]
pub(super) struct VersionMutations;

#[Object]
impl VersionMutations {
    /// Stops a version from being started by people, programs, timers, messages and signals. Its instances go on, and
    /// running instances can still call it. For those who may design or migrate the process.
    async fn retire_version(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The version. While the latest is retired, no older one takes its place.")]
        input: VersionInput,
    ) -> Result<Process> {
        input.set(context, Standing::Retired).await
    }

    /// Lets a retired version be started again. For those who may design or migrate the process.
    async fn reinstate_version(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The version.")] input: VersionInput,
    ) -> Result<Process> {
        input.set(context, Standing::Active).await
    }

    /// Removes an old version for good, once no instance runs on it. Those that ended on it can still be read. For those
    /// who may design or migrate the process.
    async fn delete_version(
        &self,
        context: &Context<'_>,
        #[graphql(desc = "The version.")] input: VersionInput,
    ) -> Result<Process> {
        input.set(context, Standing::Deleted).await
    }
}
