//! The versions of shared rules.

use stepwell_scripting::{SharedRule, SharedRules};

use super::lookup::{columns_of, look_up, parts};
use super::prelude::*;
use super::schema::shared_rules;
use crate::{Page, PageRequest};

/// One version of a shared rule. It never changes.
#[derive(Debug, Clone, Queryable, Selectable, Insertable)]
#[diesel(table_name = shared_rules)]
pub struct RuleVersion {
    pub name: String,
    pub version: i32,
    pub code: String,
    pub deployed_at: i64,
    pub deployed_by: i64,
}

impl RuleVersion {
    /// Work for a thread that serves no request.
    pub(crate) fn compile_all(versions: &[RuleVersion]) -> SharedRules {
        versions.iter().map(|version| (version.name.clone(), SharedRule::new(&version.code))).collect()
    }
}

impl TenantDb {
    /// Newest first.
    pub(crate) async fn rule_versions(&self, name: &str, request: &PageRequest<i32>) -> Result<Page<RuleVersion>> {
        let before = i64::from(request.after.unwrap_or(i32::MAX));
        let rows = look_up!(self, [parts![name, before]] => RuleVersion, SELECT columns_of::<RuleVersion>(),
            FROM shared_rules WHERE "name = $1 AND version < $2" ORDER BY "version DESC" LIMIT request.limit())?;
        Ok(request.page(rows))
    }

    /// The latest version of each, by name.
    pub(crate) async fn latest_rules(&self) -> Result<Vec<RuleVersion>> {
        let rows = shared_rules::table
            .filter(shared_rules::tenant.eq(self.tenant))
            .filter(shared_rules::is_latest)
            .order(shared_rules::name);
        Ok(query!(self, |connection| rows.select(RuleVersion::as_select()).load(connection))?)
    }

    pub(crate) async fn insert_rule(&self, rule: &RuleVersion) -> Result<()> {
        let earlier = shared_rules::table.find((self.tenant, &rule.name, rule.version - 1));
        query!(self, |connection| update(earlier).set(shared_rules::is_latest.eq(false)).execute(connection))?;
        let row = (shared_rules::tenant.eq(self.tenant), shared_rules::is_latest.eq(true), rule);
        query!(self, |connection| insert_into(shared_rules::table).values(row).execute(connection))?;
        Ok(())
    }
}
