//! The versions of processes, and the files that they came from.

use diesel::dsl::max;
use stepwell_kernel::DefinitionId;
use stepwell_model::Resource;

use super::prelude::*;
use super::schema::{definitions, processes, retirements, sources};
use crate::{Page, PageRequest};

/// One version of a process, without its model.
#[derive(Debug, Clone, Queryable, Selectable, Insertable)]
#[diesel(table_name = definitions)]
pub struct ProcessVersion {
    pub(crate) id: i64,
    #[diesel(column_name = process)]
    pub key: String,
    pub version: i32,
    pub name: Option<String>,
    pub(crate) deployment: i64,
    pub deployed_at: i64,
    pub deployed_by: i64,
    pub(crate) source: i64,
}

impl ProcessVersion {
    pub fn id(&self) -> DefinitionId {
        DefinitionId(self.id)
    }
}

impl TenantDb {
    /// A version with its model's JSON.
    pub(crate) async fn definition(&self, id: DefinitionId) -> Result<Option<(ProcessVersion, String)>> {
        let found = definitions::table.find((self.tenant, id.0));
        Ok(query!(self, |connection| found.select((ProcessVersion::as_select(), definitions::model)).first(connection))
            .optional()?)
    }

    /// Some version of a process: the highest that is not above `at_most`.
    pub(crate) async fn version_up_to(&self, key: &str, at_most: i32) -> Result<Option<ProcessVersion>> {
        let older = (definitions::table.filter(definitions::tenant.eq(self.tenant)))
            .filter(definitions::process.eq(key))
            .filter(definitions::version.le(at_most))
            .order(definitions::version.desc());
        Ok(query!(self, |connection| older.select(ProcessVersion::as_select()).first(connection)).optional()?)
    }

    /// Newest first, without those that have been deleted.
    pub(crate) async fn versions(&self, key: &str, request: &PageRequest<i32>) -> Result<Page<ProcessVersion>> {
        let deleted = retirements::table.filter(retirements::tenant.eq(self.tenant)).filter(retirements::is_deleted);
        let older = (definitions::table.filter(definitions::tenant.eq(self.tenant)))
            .filter(definitions::process.eq(key))
            .filter(definitions::id.ne_all(deleted.select(retirements::definition)))
            .filter(definitions::version.lt(request.after.unwrap_or(i32::MAX)))
            .order(definitions::version.desc())
            .limit(request.limit());
        Ok(request.page(query!(self, |connection| older.select(ProcessVersion::as_select()).load(connection))?))
    }

    /// The latest version of each process, by key.
    pub(crate) async fn latest_versions(&self, request: &PageRequest<String>) -> Result<Page<ProcessVersion>> {
        let is_latest = definitions::tenant.eq(processes::tenant).and(definitions::id.eq(processes::definition));
        let later = (processes::table.inner_join(definitions::table.on(is_latest)))
            .filter(processes::tenant.eq(self.tenant))
            .filter(processes::process.gt(request.after.as_deref().unwrap_or_default()))
            .order(processes::process)
            .limit(request.limit());
        Ok(request.page(query!(self, |connection| later.select(ProcessVersion::as_select()).load(connection))?))
    }

    pub(crate) async fn process_keys(&self) -> Result<Vec<String>> {
        let keys = processes::table.filter(processes::tenant.eq(self.tenant)).select(processes::process);
        Ok(query!(self, |connection| keys.load(connection))?)
    }

    pub(crate) async fn last_definition_id(&self) -> Result<i64> {
        let last = definitions::table.filter(definitions::tenant.eq(self.tenant)).select(max(definitions::id));
        Ok(query!(self, |connection| last.get_result::<Option<i64>>(connection))?.unwrap_or_default())
    }

    /// Stores a version, and makes it the latest.
    pub(crate) async fn insert_definition(&self, version: &ProcessVersion, model: &str) -> Result<()> {
        let row = (definitions::tenant.eq(self.tenant), version, definitions::model.eq(model));
        query!(self, |connection| insert_into(definitions::table).values(row).execute(connection))?;
        let latest = processes::definition.eq(version.id);
        let row = (processes::tenant.eq(self.tenant), processes::process.eq(&version.key), latest);
        query!(self, |connection| {
            let insert = insert_into(processes::table).values(row);
            insert.on_conflict((processes::tenant, processes::process)).do_update().set(latest).execute(connection)
        })?;
        Ok(())
    }

    pub(crate) async fn insert_source(&self, id: i64, file: &Resource) -> Result<()> {
        let row = (
            sources::tenant.eq(self.tenant),
            sources::id.eq(id),
            sources::name.eq(&file.name),
            sources::content.eq(&file.content),
        );
        query!(self, |connection| insert_into(sources::table).values(row).execute(connection))?;
        Ok(())
    }

    pub(crate) async fn source(&self, version: &ProcessVersion) -> Result<Resource> {
        let found = sources::table.find((self.tenant, version.source)).select((sources::name, sources::content));
        let (name, content) = query!(self, |connection| found.first::<(String, String)>(connection))?;
        Ok(Resource::new(name, content))
    }
}
