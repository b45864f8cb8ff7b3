//! Rows of any table, taken out a page at a time to be looked through, and put back changed or not at all.

use std::borrow::Cow;

use futures_util::future::try_join_all;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::codec::{decode, encode};
use super::plain_sql::Datum;
use super::prelude::*;

/// Few, since a row can take megabytes.
const ROWS_PER_PAGE: usize = 128;

/// The part of a table that is read.
pub(crate) struct Layout {
    pub table: &'static str,
    /// Its primary key, after the tenant.
    pub key: &'static [Part],
    pub others: &'static [Part],
}

/// A column.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    Number(&'static str),
    Text(&'static str),
    Bytes(&'static str),
}

impl Part {
    fn name(self) -> &'static str {
        let (Part::Number(name) | Part::Text(name) | Part::Bytes(name)) = self;
        name
    }

    fn selected(self) -> String {
        match self {
            Part::Number(name) => format!("CAST({name} AS BIGINT) AS {name}_number"),
            Part::Text(name) => format!("{name} AS {name}_text"),
            Part::Bytes(name) => format!("{name} AS {name}_bytes"),
        }
    }
}

impl Layout {
    fn parts(&self) -> impl Iterator<Item = Part> + use<> {
        let (key, others) = (self.key, self.others);
        key.iter().chain(others).copied()
    }

    pub fn walk(&'static self) -> Walk {
        Walk { layout: self, ranges: Vec::new(), is_backwards: false, after: Vec::new(), is_over: false }
    }
}

/// A way through some of a table's rows, in the order of their keys.
pub(crate) struct Walk {
    layout: &'static Layout,
    ranges: Vec<(&'static str, i64, i64)>,
    is_backwards: bool,
    /// The key of the last row that has been passed. Empty at the start.
    pub after: Vec<Datum>,
    pub is_over: bool,
}

impl Walk {
    pub fn between(mut self, column: &'static str, least: i64, greatest: i64) -> Self {
        self.ranges.push((column, least, greatest));
        self
    }

    pub fn backwards(self) -> Self {
        Walk { is_backwards: true, ..self }
    }

    pub fn resumed(self, after: Vec<Datum>) -> Self {
        Walk { after, ..self }
    }

    /// Goes on past the page that was just read.
    pub fn pass(&mut self, page: &[LooseRow]) {
        self.is_over = page.len() < ROWS_PER_PAGE;
        if let Some(last) = page.last() {
            self.after = last.key().to_vec();
        }
    }
}

#[derive(Clone)]
pub(crate) struct LooseRow {
    layout: &'static Layout,
    cells: Vec<Datum>,
    /// The position of each cell that has been changed, and what it held.
    former: Vec<(usize, Datum)>,
    is_dropped: bool,
}

impl LooseRow {
    fn key(&self) -> &[Datum] {
        &self.cells[..self.layout.key.len()]
    }

    fn position(&self, column: &str) -> usize {
        self.layout
            .parts()
            .position(|part| part.name() == column)
            .expect("only the columns of its layout are asked for")
    }

    pub fn number(&self, column: &str) -> Option<i64> {
        self.cells[self.position(column)].number()
    }

    pub fn text(&self, column: &str) -> Option<&str> {
        self.cells[self.position(column)].text()
    }

    pub fn bytes(&self, column: &str) -> Option<&[u8]> {
        self.cells[self.position(column)].bytes()
    }

    pub fn record<Record: DeserializeOwned>(&self, column: &str) -> Result<Option<Record>> {
        self.bytes(column).map(decode).transpose()
    }

    /// Its texts and its records, in which any text stands as it was written.
    pub fn texts(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.cells.iter().filter_map(|cell| cell.text().map(Cow::from).or(cell.bytes().map(String::from_utf8_lossy)))
    }

    /// Once at most for each column.
    pub fn set(&mut self, column: &str, new: Datum) {
        let at = self.position(column);
        if self.cells[at] != new {
            self.former.push((at, std::mem::replace(&mut self.cells[at], new)));
        }
    }

    /// Does nothing to null.
    pub fn edit_text(&mut self, column: &str, edit: impl FnOnce(&str) -> Option<String>) {
        let new = self.text(column).and_then(edit);
        self.set(column, Datum::Text(new));
    }

    pub fn set_record(&mut self, column: &str, record: &impl Serialize) {
        self.set(column, Datum::Bytes(Some(encode(record))));
    }

    /// Does nothing to null.
    pub fn edit_record<Record: Serialize + DeserializeOwned>(
        &mut self,
        column: &str,
        edit: impl FnOnce(&mut Record),
    ) -> Result<()> {
        if let Some(mut record) = self.record(column)? {
            edit(&mut record);
            self.set_record(column, &record);
        }
        Ok(())
    }

    pub fn discard(&mut self) {
        self.is_dropped = true;
    }

    pub fn is_changed(&self) -> bool {
        self.is_dropped || !self.former.is_empty()
    }

    /// It touches nothing if a cell that is to change no longer holds what was read.
    fn statement(self, own: String) -> (String, Vec<Datum>) {
        let (table, names) = (self.layout.table, Vec::from_iter(self.layout.parts().map(Part::name)));
        let mut parameters = Vec::new();
        let mut bind = |at: usize, comparison: &str, datum: &Datum| {
            parameters.push(datum.clone());
            format!("{} {comparison} ${}", names[at], parameters.len())
        };
        let former = if self.is_dropped { &[] } else { &self.former[..] };
        let settings: Vec<_> = former.iter().map(|(at, _)| bind(*at, "=", &self.cells[*at])).collect();
        let mut conditions = vec![own];
        conditions.extend(self.key().iter().enumerate().map(|(at, datum)| bind(at, "=", datum)));
        conditions.extend(former.iter().map(|(at, old)| bind(*at, "IS NOT DISTINCT FROM", old)));
        let verb = match self.is_dropped {
            true => format!("DELETE FROM {table}"),
            false => format!("UPDATE {table} SET {}", settings.join(", ")),
        };
        (format!("{verb} WHERE {}", conditions.join(" AND ")), parameters)
    }
}

impl TenantDb {
    pub(crate) async fn next_rows(&self, walk: &Walk) -> Result<Vec<LooseRow>> {
        let (layout, mut conditions) = (walk.layout, vec![self.own()]);
        let (beyond, direction) = if walk.is_backwards { ("<", " DESC") } else { (">", "") };
        let key: Vec<_> = layout.key.iter().map(|part| part.name()).collect();
        for (column, least, greatest) in &walk.ranges {
            conditions.push(match least == greatest {
                true => format!("{column} = {least}"),
                false => format!("{column} BETWEEN {least} AND {greatest}"),
            });
        }
        if !walk.after.is_empty() {
            let parameters: Vec<_> = (1..=key.len()).map(|number| format!("${number}")).collect();
            conditions.push(format!("({}) {beyond} ({})", key.join(", "), parameters.join(", ")));
        }
        let text = format!(
            "SELECT {} FROM {} WHERE {} ORDER BY {}{direction} LIMIT {ROWS_PER_PAGE}",
            layout.parts().map(Part::selected).collect::<Vec<_>>().join(", "),
            layout.table,
            conditions.join(" AND "),
            key.join(&format!("{direction}, ")),
        );
        let rows = self.select_cells(text, walk.after.clone()).await?;
        Ok(rows.into_iter().map(|cells| LooseRow { layout, cells, former: Vec::new(), is_dropped: false }).collect())
    }

    /// Says whether each was still as it had been read. Those that were are stored in any case.
    pub(crate) async fn put_back(&self, rows: Vec<LooseRow>) -> Result<bool> {
        let mut writes = Vec::new();
        for row in rows {
            let (text, parameters) = row.statement(self.own());
            writes.push(self.change_rows(text, parameters));
        }
        Ok(!try_join_all(writes).await?.contains(&0))
    }
}
