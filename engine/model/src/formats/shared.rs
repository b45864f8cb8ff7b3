//! The files that are known by their names: `KEY.table.json` and `NAME.rhai`.

use stepwell_scripting::SharedRule;

use super::Content;
use crate::finding::{Code, Finding};
use crate::tables::{FILE_ENDING, Table};

/// The file's own name without `ending`, if it has that.
fn stem<'a>(path: &'a str, ending: &str) -> Option<&'a str> {
    let name = path.rsplit(['/', '\\']).next()?;
    let (stem, found) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
    found.eq_ignore_ascii_case(ending).then_some(stem)
}

/// Nothing, for a file of another kind.
pub(super) fn read(path: &str, text: &str) -> Option<Result<Content, Finding>> {
    if let Some(name) = stem(path, ".rhai") {
        return Some(Ok(Content { rule: Some((name.to_owned(), SharedRule::new(text))), ..Content::default() }));
    }
    stem(path, FILE_ENDING).map(|stem| read_table(stem, text))
}

fn read_table(stem: &str, text: &str) -> Result<Content, Finding> {
    let mut table: Table = serde_json::from_str(text).map_err(|error| Finding {
        line: u32::try_from(error.line()).ok(),
        ..Finding::new(Code::Unreadable, format!("this is not the definition of a table: {error}"))
    })?;
    if table.key.is_empty() {
        table.key = stem.into();
    }
    if table.key_columns.is_empty() {
        table.key_columns.extend(table.columns.first().map(|column| column.name.clone()));
    }
    let invalid = |problem| Finding::new(Code::Invalid, format!("the table `{:.200}`: {problem}", table.key.as_str()));
    let findings: Vec<_> = table.problems().into_iter().map(invalid).collect();
    Ok(Content { table: findings.is_empty().then_some(table), findings, ..Content::default() })
}
