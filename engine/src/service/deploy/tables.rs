//! The tables and shared rules in a deployment. A table's rows follow its new columns, or nothing is deployed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;
use serde_json::json;
use stepwell_kernel::UserId;
use stepwell_kernel::tables::{StoredRow, StoredTable};
use stepwell_model::forms::Form;
use stepwell_model::tables::{Fitted, Row, RowKey, Table, misfit};
use stepwell_model::{Code, Finding};
use stepwell_scripting::SharedRules;

use super::{Change, Findings, Subject};
use crate::service::policy::{Extent, holders};
use crate::store::{Act, ProcessVersion, RowChange, RuleVersion, TenantDb};
use crate::{Account, Error, Permission, Result};

const MAX_TABLES: usize = 500;
const MAX_RULES: usize = 500;
const MAX_REPORTED_ROWS: usize = 10;

/// Only what changes.
#[derive(Default)]
pub(super) struct SharedPlan {
    /// Each as it is stored, its new definition, and what that does to its rows.
    tables: Vec<(Arc<StoredTable>, Table, Vec<RowChange>)>,
    /// The stored tables whose columns change, each with the position of its file.
    reshaped: Vec<(usize, Table)>,
    rules: Vec<RuleVersion>,
}

impl SharedPlan {
    pub async fn new(
        account: &Account,
        (tables, rules): (Vec<(usize, Table)>, SharedRules),
        findings: &Findings,
    ) -> Result<Self> {
        let (db, mut plan) = (account.tenant.read().await?, SharedPlan::default());
        let (stored_tables, stored_rules) = (db.tables().await?, db.latest_rules().await?);
        for (name, rule) in rules {
            let latest = stored_rules.iter().find(|latest| latest.name == name);
            if latest.is_none_or(|latest| latest.code != rule.code()) {
                require_authority(account, "a shared rule")?;
                plan.rules.push(RuleVersion {
                    name,
                    version: latest.map_or(0, |latest| latest.version) + 1,
                    code: rule.code().into(),
                    deployed_at: account.tenant.engine().now().as_microsecond(),
                    deployed_by: account.person().id.0,
                });
            }
        }
        for (resource, table) in tables {
            let stored = stored_tables.iter().find(|stored| stored.table.key == table.key).cloned();
            if stored.as_ref().is_some_and(|stored| stored.table == table) {
                continue;
            }
            require_authority(account, "a table")?;
            let id = account.tenant.engine().next_id();
            let unborn = StoredTable { table: table.clone(), id, version: 0, revision: 0, row_count: 0 };
            let stored = stored.unwrap_or_else(|| Arc::new(unborn));
            let mut changes = Vec::new();
            if !table.has_shape_of(&stored.table) {
                let (rows, old, new) = (db.all_table_rows(stored.id).await?, stored.clone(), table.clone());
                let reshaping = tokio::task::spawn_blocking(move || reshape(&old.table, &new, rows));
                changes = reshaping.await.map_err(Error::internal)?.map_err(|it| refusal(it, resource, findings))?;
                plan.reshaped.push((resource, table.clone()));
            }
            plan.tables.push((stored, table, changes));
        }
        let tables = stored_tables.len() + plan.tables.iter().filter(|(stored, ..)| stored.version == 0).count();
        let rules = stored_rules.len() + plan.rules.iter().filter(|rule| rule.version == 1).count();
        if tables > MAX_TABLES || rules > MAX_RULES {
            return Err(Error::LimitExceeded(format!(
                "The limit is {MAX_TABLES} tables and {MAX_RULES} shared rules."
            )));
        }
        Ok(plan)
    }

    /// The forms of the processes that are not `redeployed` must fit the new columns, or be `renewed` with them.
    pub async fn spare_forms(
        &self,
        account: &Account,
        redeployed: &[ProcessVersion],
        renewed: &BTreeMap<String, Form>,
        findings: &Findings,
    ) -> Result<()> {
        if self.reshaped.is_empty() {
            return Ok(());
        }
        for deployed in account.tenant.latest_versions().await? {
            let key = &deployed.header.key;
            if redeployed.iter().any(|it| it.key == *key) {
                continue;
            }
            let forms = deployed.definition.process().forms.iter().filter(|(id, _)| !renewed.contains_key(*id));
            for (id, (path, picker)) in forms.flat_map(|(id, form)| std::iter::repeat(id).zip(form.pickers())) {
                let reshaped = self.reshaped.iter().find(|(_, table)| table.key == picker.table);
                if let Some((resource, Err(error))) = reshaped.map(|(resource, table)| (*resource, picker.fit(table))) {
                    let problem = format!(
                        "`{path}` in the form `{id}` of `{key}` would no longer fit the table: {error}. \
                         Deploy the changed form together with the table"
                    );
                    return Err(refusal(vec![problem], resource, findings));
                }
            }
        }
        Ok(())
    }

    pub fn changes_any(&self) -> bool {
        !self.tables.is_empty() || !self.rules.is_empty()
    }

    pub fn changes(&self) -> Vec<Change> {
        let tables =
            self.tables.iter().map(|(old, new, _)| Change::versioned(Subject::Table, &new.key, old.version + 1));
        tables.chain(self.rules.iter().map(|rule| Change::versioned(Subject::Rule, &rule.name, rule.version))).collect()
    }

    /// Fails with a conflict if rows have changed since the plan was made.
    pub async fn store(&self, db: &TenantDb, (deployment, by, at): (i64, UserId, Timestamp)) -> Result<()> {
        for (stored, table, changes) in &self.tables {
            db.put_table(table, stored.id, stored.version + 1).await?;
            db.rewrite_table(stored, table, changes).await?;
            let detail = json!({ "deployment": deployment, "version": stored.version + 1, "definition": table });
            db.record(Act::new(by, "table.deployed", &table.key).with(detail), at).await?;
        }
        for rule in &self.rules {
            db.insert_rule(rule).await?;
            let detail = json!({ "deployment": deployment, "version": rule.version });
            db.record(Act::new(by, "rule.deployed", &rule.name).with(detail), at).await?;
        }
        Ok(())
    }
}

/// Any process may come to use either.
fn require_authority(account: &Account, what: &str) -> Result<()> {
    if account.holds(Permission::Design, Extent::EveryProcess) {
        return Ok(());
    }
    let who = holders(Permission::Design, Extent::EveryProcess);
    Err(Error::Forbidden(format!("Nothing was deployed. Only {who} may deploy {what}.")))
}

fn refusal(problems: Vec<String>, resource: usize, earlier: &Findings) -> Error {
    let finding = |problem: String| Finding { resource, ..Finding::new(Code::Invalid, problem) };
    Error::InvalidModel(Findings { list: problems.into_iter().map(finding).collect(), ..earlier.clone() })
}

/// Every row is written again, so that a step which read it under the old columns loses its swap.
fn reshape(old: &Table, new: &Table, rows: BTreeMap<RowKey, StoredRow>) -> Result<Vec<RowChange>, Vec<String>> {
    let (mut reshaped, mut claims, mut problems) = (BTreeMap::<RowKey, Row>::new(), BTreeSet::new(), Vec::new());
    let mut place = |row: &Row| -> Fitted<()> {
        let row = new.take_over(old, row)?;
        if let Some((column, _)) = new.claims(&row).into_iter().find(|claim| !claims.insert(claim.clone())) {
            return Err(misfit(&column, "another row has the same value"));
        }
        let other = reshaped.insert(new.key_of(&row), row);
        other.map_or(Ok(()), |_| Err(misfit(&new.key_columns[0], "another row would have the same key")))
    };
    for row in rows.values().filter_map(|stored| stored.row.as_ref()) {
        if let Err(error) = place(row) {
            problems.push(format!(
                "the row {} of `{}` does not fit its new columns: {error}",
                old.describe(row),
                new.key
            ));
        }
        if problems.len() == MAX_REPORTED_ROWS {
            break;
        }
    }
    if !problems.is_empty() {
        return Err(problems);
    }
    let mut changes = Vec::new();
    for (key, before) in rows {
        let after = reshaped.remove(&key);
        changes.extend((before.row.is_some() || after.is_some()).then_some((key, before, after)));
    }
    changes.extend(reshaped.into_iter().map(|(key, row)| (key, StoredRow::default(), Some(row))));
    Ok(changes)
}
