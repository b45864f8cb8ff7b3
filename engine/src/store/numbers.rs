//! Request numbers. They are drawn in the transaction that stores their requests, so a start that fails leaves no gap.

use std::collections::{BTreeMap, HashMap};

use stepwell_kernel::RootId;
use stepwell_model::Numbering;
use stepwell_scripting::Name;

use super::cached;
use super::codec::indexed;

use super::lookup::{look_up, parts};
use super::prelude::*;
use super::schema::{number_counters, request_numbers};
use crate::TenantId;

/// A new root that needs a number.
#[derive(Clone)]
pub(crate) struct Unnumbered {
    pub root: RootId,
    pub process: Name,
    pub year: i16,
    pub numbering: Numbering,
}

fn fold(number: &str) -> String {
    indexed(&number.trim().to_lowercase()).into_owned()
}

impl Db {
    /// Each counter is raised once for all of its roots. They are locked in order, so that two nodes cannot deadlock.
    pub(super) async fn draw_numbers(&self, roots: Vec<(TenantId, &Unnumbered)>) -> Result<()> {
        let mut counters = BTreeMap::<_, Vec<_>>::new();
        for (tenant, root) in roots {
            let year = if root.numbering.is_yearly() { root.year } else { 0 };
            counters.entry((tenant, &root.process, year)).or_default().push(root);
        }
        for ((tenant, process, year), roots) in counters {
            self.tenant(tenant).number(process, year, &roots).await?;
        }
        Ok(())
    }
}

impl TenantDb {
    async fn number(&self, process: &str, year: i16, roots: &[&Unnumbered]) -> Result<()> {
        use number_counters as counters;
        let count = roots.len() as i64;
        let row = (
            counters::tenant.eq(self.tenant),
            counters::process.eq(process),
            counters::year.eq(year),
            counters::last.eq(count),
        );
        let raise = (insert_into(counters::table).values(row))
            .on_conflict((counters::tenant, counters::process, counters::year))
            .do_update()
            .set(counters::last.eq(counters::last + count));
        query!(self, |connection| cached(raise).execute(connection))?;
        let last = counters::table.find((self.tenant, process, year)).select(counters::last);
        let last: i64 = query!(self, |connection| last.get_result(connection))?;
        let row = |(root, count): (&&Unnumbered, i64)| {
            let number = root.numbering.number(year, count);
            (
                request_numbers::tenant.eq(self.tenant),
                request_numbers::root.eq(root.root.0),
                request_numbers::folded_number.eq(fold(&number)),
                request_numbers::number.eq(number),
            )
        };
        let rows: Vec<_> = roots.iter().zip(last - count + 1..).map(row).collect();
        query!(self, |connection| insert_into(request_numbers::table).values(rows).execute(connection))?;
        Ok(())
    }

    /// Of those of these roots that have one.
    pub(crate) async fn numbers(&self, roots: &[RootId]) -> Result<HashMap<i64, String>> {
        let rows = look_up!(self, roots.iter().map(|root| parts![root.0]) => (i64, String),
            SELECT (request_numbers::root, request_numbers::number), FROM request_numbers WHERE "root = $1")?;
        Ok(rows.into_iter().collect())
    }

    /// The roots with this number, in any letter case: one, unless processes share a template.
    pub(super) async fn numbered(&self, number: Option<&str>) -> Result<Option<Vec<i64>>> {
        let Some(number) = number else { return Ok(None) };
        let rows = (request_numbers::table.filter(request_numbers::tenant.eq(self.tenant)))
            .filter(request_numbers::folded_number.eq(fold(number)))
            .select(request_numbers::root);
        Ok(Some(query!(self, |connection| rows.load(connection))?))
    }
}
