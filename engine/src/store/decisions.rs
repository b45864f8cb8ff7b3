//! The versions of decisions, and the files that they are read from.

use stepwell_kernel::DefinitionId;
use stepwell_model::Resource;

use super::lookup::{columns_of, look_up, parts};
use super::prelude::*;
use super::schema::{decision_companions as companions, decision_files, decisions};
use crate::{Page, PageRequest};

/// One version of a decision. It never changes.
#[derive(Debug, Clone, Queryable, Selectable, Insertable)]
#[diesel(table_name = decisions)]
pub struct DecisionVersion {
    #[diesel(column_name = decision)]
    pub key: String,
    pub version: i32,
    pub name: Option<String>,
    pub deployment: i64,
    pub deployed_at: i64,
    pub deployed_by: i64,
    pub file: i64,
}

impl TenantDb {
    /// Newest first.
    pub(crate) async fn decision_versions(
        &self,
        key: &str,
        request: &PageRequest<i32>,
    ) -> Result<Page<DecisionVersion>> {
        let before = i64::from(request.after.unwrap_or(i32::MAX));
        let rows = look_up!(self, [parts![key, before]] => DecisionVersion, SELECT columns_of::<DecisionVersion>(),
            FROM decisions WHERE "decision = $1 AND version < $2" ORDER BY "version DESC" LIMIT request.limit())?;
        Ok(request.page(rows))
    }

    /// This version, or else the latest.
    pub(crate) async fn decision_version(&self, key: &str, version: Option<i32>) -> Result<Option<DecisionVersion>> {
        let request = PageRequest { first: 1, after: version.map(|version| version.saturating_add(1)) };
        let found = self.decision_versions(key, &request).await?.items.pop();
        Ok(found.filter(|found| version.is_none_or(|version| found.version == version)))
    }

    /// The latest version of each, by key.
    pub(crate) async fn latest_decisions(&self) -> Result<Vec<DecisionVersion>> {
        let rows = decisions::table
            .filter(decisions::tenant.eq(self.tenant))
            .filter(decisions::is_latest)
            .order(decisions::decision);
        Ok(query!(self, |connection| rows.select(DecisionVersion::as_select()).load(connection))?)
    }

    pub(crate) async fn decision_file(&self, id: i64) -> Result<Resource> {
        let mut rows = look_up!(self, [parts![id]] => (String, String),
            SELECT (decision_files::name, decision_files::content), FROM decision_files WHERE "id = $1")?;
        let (name, content) = rows.pop().ok_or(diesel::NotFound)?;
        Ok(Resource::new(name, content))
    }

    pub(crate) async fn insert_decision_file(&self, file_id: i64, file: &Resource) -> Result<()> {
        use decision_files::{content, id, name, table, tenant};
        let row = (tenant.eq(self.tenant), id.eq(file_id), name.eq(&file.name), content.eq(&file.content));
        query!(self, |connection| insert_into(table).values(row).execute(connection))?;
        Ok(())
    }

    pub(crate) async fn insert_decision(&self, version: &DecisionVersion) -> Result<()> {
        let earlier = decisions::table.find((self.tenant, &version.key, version.version - 1));
        query!(self, |connection| update(earlier).set(decisions::is_latest.eq(false)).execute(connection))?;
        let row = (decisions::tenant.eq(self.tenant), decisions::is_latest.eq(true), version);
        query!(self, |connection| insert_into(decisions::table).values(row).execute(connection))?;
        Ok(())
    }

    /// The keys and versions of the decisions that were deployed with this version of a process.
    pub(crate) async fn decision_companions(&self, process: DefinitionId) -> Result<Vec<(String, i32)>> {
        let rows =
            companions::table.filter(companions::tenant.eq(self.tenant).and(companions::definition.eq(process.0)));
        Ok(query!(self, |connection| rows.select((companions::decision, companions::version)).load(connection))?)
    }

    pub(crate) async fn insert_decision_companions(&self, process: DefinitionId, all: &[(String, i32)]) -> Result<()> {
        for (key, version) in all {
            let owner = (companions::tenant.eq(self.tenant), companions::definition.eq(process.0));
            let row = (owner, companions::decision.eq(key), companions::version.eq(version));
            query!(self, |connection| insert_into(companions::table).values(row).execute(connection))?;
        }
        Ok(())
    }
}
