//! Changing single rows, as the grid does: by the same rules and the same swap as a step.

use std::sync::Arc;

use serde_json::{Value as Json, json};
use stepwell_kernel::tables::{Clerk, Refusal, Shelf, StoredTable, Written};
use stepwell_model::tables::misfit;
use stepwell_scripting::{Fields, Value};

use super::{TableRow, editable, overtaken};
use crate::service::access::member;
use crate::store::{Act, Commit, Rows};
use crate::{Caller, Error, MAX_PAGE_ITEMS, Result};

const MAX_ATTEMPTS: usize = 20;

/// Its outcome, and the action and detail for the audit log. Nothing, if the row is not at the expected revision.
type Edited<T> = Result<Option<(T, &'static str, Json)>, Refusal>;

fn value(path: &str, json: &Json) -> Result<Value> {
    Value::from_json(json).map_err(|problem| Error::invalid(path, problem.to_string()))
}

/// Adds a row, or with a `key` changes those of its cells that are given. A `revision` must still be the row's.
pub async fn save_row(
    caller: &Caller,
    table: &str,
    (key, revision): (Option<&Json>, Option<i64>),
    values: &Json,
) -> Result<TableRow> {
    let key = key.filter(|key| !key.is_null()).map(|key| value("key", key)).transpose()?;
    if key.is_none() {
        member(caller)?.tenant.require_storage()?;
    }
    let Value::Map(values) = value("values", values)? else {
        return Err(Error::invalid("values", r#"expected an object, such as {"days": 25}"#));
    };
    let save = |clerk: &mut Clerk, stored: &Arc<StoredTable>| -> Edited<TableRow> {
        let table = &stored.table;
        let key = key.as_ref().map(|key| table.read_key(key)).transpose()?;
        let old = key.as_ref().map(|key| clerk.row(table, key)).transpose()?.unwrap_or_default();
        if key.is_some() && revision.is_some_and(|revision| revision != old.revision) {
            return Ok(None);
        }
        let row = clerk.save(stored, key.as_ref(), &values)?;
        let before = old.row.unwrap_or_default();
        let mut changed: Fields = table.whole(&row);
        changed.retain(|name, _| row.get(name) != before.get(name));
        let columns: Vec<_> = changed.keys().collect();
        let detail = json!({ "key": Value::from(table.key_values(&row)).to_json(), "columns": columns });
        let revision = clerk.row(table, &table.key_of(&row))?.revision + 1;
        let action = if key.is_some() { "row.updated" } else { "row.created" };
        Ok(Some((TableRow { table: stored.clone(), revision, row }, action, detail)))
    };
    edit(caller, table, &save).await
}

/// Says how many of them there were.
pub async fn delete_rows(caller: &Caller, table: &str, keys: &[Json]) -> Result<usize> {
    if keys.len() > MAX_PAGE_ITEMS {
        return Err(Error::LimitExceeded(format!("At most {MAX_PAGE_ITEMS} rows can be deleted at a time.")));
    }
    let values = keys.iter().map(|key| value("keys", key)).collect::<Result<Vec<_>>>()?;
    let delete = |clerk: &mut Clerk, stored: &Arc<StoredTable>| -> Edited<usize> {
        let mut deleted = Vec::new();
        for (key, given) in values.iter().zip(keys) {
            let key = stored.table.read_key(key).map_err(|error| misfit("", error.message))?;
            deleted.extend(clerk.delete(stored, &key)?.then_some(given));
        }
        Ok(Some((deleted.len(), "rows.deleted", json!({ "keys": deleted }))))
    };
    edit(caller, table, &delete).await
}

async fn edit<T: Send>(
    caller: &Caller,
    key: &str,
    change: &(impl Fn(&mut Clerk, &Arc<StoredTable>) -> Edited<T> + Sync),
) -> Result<T> {
    let (account, nothing) = (member(caller)?, Written::new());
    for _ in 0..MAX_ATTEMPTS {
        let (mut shelf, stored) = (Shelf::default(), editable(caller, key).await?);
        shelf.add_table(stored.table.key.clone(), Some(stored.clone()));
        // Each round loads a row or a list of rows that was lacking.
        let ((outcome, action, detail), written) = loop {
            let mut clerk = Clerk::new(&shelf, &nothing);
            let edited = clerk.table(&stored.table.key).and_then(|present| change(&mut clerk, &present));
            match (edited, clerk.written) {
                (Ok(Some(edited)), written) => break (edited, written),
                (Ok(None), _) => {
                    return Err(Error::Conflict("This row has changed since you read it. Look at it again.".into()));
                }
                (Err(Refusal::Needs(need)), _) => account.tenant.load_table_part(&mut shelf, &need).await?,
                (Err(Refusal::Misfit(error)), _) => {
                    let path = if error.path.is_empty() { String::new() } else { format!("values.{}", error.path) };
                    return Err(Error::invalid(path, error.message));
                }
            }
        };
        if written.is_empty() {
            return Ok(outcome);
        }
        let mut rows = Rows::new(account.tenant.id());
        rows.write_tables(&written);
        rows.record(Act::new(account.person().id, action, key).with(detail), account.tenant.engine().now());
        if account.tenant.store(rows).await? == Commit::Stored {
            return Ok(outcome);
        }
    }
    Err(overtaken())
}
