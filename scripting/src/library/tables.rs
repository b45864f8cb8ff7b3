//! Functions that read and write the rows of a tenant's tables.

use super::{Arguments, Function, function};
use crate::run::{Outcome, Run};
use crate::{Fields, TableRequest, Value};

/// Each call may cost a query, after which the script runs afresh.
const TABLE_OPERATIONS: usize = 1_000;
const ROW_OPERATIONS: usize = 10;

/// Each takes a table's key first.
pub(super) const FUNCTIONS: &[Function] = &[
    function("table_row", 2..=2, |run, args| ask(run, args, TableRequest::Get { key: key(&args.values[1]) })),
    function("table_rows", 1..=2, |run, args| {
        let filter = if args.values.len() > 1 { cells(args.map(1)?) } else { Fields::new() };
        ask(run, args, TableRequest::Find { filter })
    }),
    function("insert_row", 2..=2, |run, args| ask(run, args, TableRequest::Insert { values: cells(args.map(1)?) })),
    function("update_row", 3..=3, |run, args| {
        ask(run, args, TableRequest::Update { key: key(&args.values[1]), values: cells(args.map(2)?) })
    }),
    function("delete_row", 2..=2, |run, args| ask(run, args, TableRequest::Delete { key: key(&args.values[1]) })),
];

pub(crate) fn reaches_a_table(name: &str) -> bool {
    FUNCTIONS.iter().any(|function| function.name == name)
}

/// Which tables a model reaches must show in its text, since that decides who may deploy it.
pub(crate) fn unnamed_table(function: &str) -> String {
    format!("name the table in plain text, as in `{function}(\"suppliers\", …)`")
}

fn ask(run: &mut Run, args: &Arguments, request: TableRequest) -> Outcome {
    run.ledger.charge(TABLE_OPERATIONS)?;
    let (value, rows) = run.host.table(args.text(0)?, request)?;
    run.ledger.charge(rows * ROW_OPERATIONS).map(|()| value)
}

/// A person stands for their username.
fn cell(value: &Value) -> Value {
    value.username().map_or_else(|| value.clone(), |username| username.clone().into())
}

fn cells(fields: &Fields) -> Fields {
    fields.iter().map(|(name, value)| (name.clone(), cell(value))).collect()
}

fn key(value: &Value) -> Value {
    match cell(value) {
        Value::List(parts) => parts.iter().map(cell).collect::<Vec<_>>().into(),
        Value::Map(fields) => cells(&fields).into(),
        single => single,
    }
}
