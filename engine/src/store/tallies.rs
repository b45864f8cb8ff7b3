//! Running totals for the dashboard. A commit only logs what it adds, and the log is folded into the totals later.

use std::collections::BTreeMap;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use stepwell_kernel::DefinitionId;
use stepwell_scripting::Name;

use super::codec::{decode_each, encode, indexed};
use super::commit::{Write, cells};
use super::prelude::*;
use super::schema::{definitions, tallies, tally_log};
use super::{Link, Root, Rows};
use crate::TenantId;

const LOG_ROWS_PER_FOLD: usize = 200;

/// What is counted. The numbers are stored in the totals, and the letters in the log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Measure {
    #[serde(rename = "l")]
    Live = 0,
    #[serde(rename = "w")]
    Waiting = 1,
    #[serde(rename = "i")]
    Incidents = 2,
    #[serde(rename = "s")]
    Started = 3,
    #[serde(rename = "c")]
    Completed = 4,
    #[serde(rename = "t")]
    Terminated = 5,
    #[serde(rename = "x")]
    Cancelled = 6,
    #[serde(rename = "f")]
    StepsFinished = 7,
}

/// A day of the tenant's calendar, as YYYYMMDD.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Day(i64);

impl Day {
    /// For what is open now, whenever it began.
    pub const NOW: Day = Day(0);
}

impl From<Date> for Day {
    fn from(date: Date) -> Self {
        Day(i64::from(date.year()) * 10_000 + i64::from(date.month()) * 100 + i64::from(date.day()))
    }
}

/// A total, or an addition to one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub measure: Measure,
    pub day: Day,
    pub definition: DefinitionId,
    /// Empty for a whole instance.
    pub element: Name,
    pub amount: i64,
    /// How long all that was counted took.
    pub millis: i64,
}

/// What was moved from the log into the totals.
pub(crate) struct Fold {
    pub may_have_more: bool,
    /// How many instances of each version have ended.
    pub endings: Vec<(DefinitionId, i64)>,
}

impl Rows {
    pub(crate) fn tally(&mut self, root: &Root, additions: &[Tally]) {
        if !additions.is_empty() {
            self.push(Write::TallyLog, cells![root.id.0, root.revision, encode(&additions)]);
        }
    }
}

impl Db {
    /// The first tenant after this one that has something to fold.
    pub(crate) async fn next_tenant_to_fold(&self, after: TenantId) -> Result<Option<TenantId>> {
        let rows = tally_log::table.filter(tally_log::tenant.gt(after.0)).order(tally_log::tenant);
        Ok(query!(self, |connection| rows.select(tally_log::tenant).first(connection)).optional()?.map(TenantId))
    }
}

impl TenantDb {
    /// Moves some of the log into the totals. Call it in a transaction.
    pub(crate) async fn fold_tallies(&self) -> Result<Fold> {
        let log = (tally_log::table.filter(tally_log::tenant.eq(self.tenant)))
            .order((tally_log::root, tally_log::revision))
            .limit(LOG_ROWS_PER_FOLD as i64)
            .select((tally_log::root, tally_log::revision, tally_log::data));
        let log: Vec<(i64, i64, Vec<u8>)> = self.note(match self.link() {
            Link::Postgres { connection, .. } => {
                diesel_async::RunQueryDsl::load(log.for_update(), &mut &*connection).await
            }
            Link::Sqlite(connection) => diesel::RunQueryDsl::load(log, &mut *connection.lock()),
        })?;
        // Sorted, so that two nodes lock the totals in the same order.
        let (mut rows, mut sums) = (Rows::new(TenantId(self.tenant)), BTreeMap::<_, (i64, i64)>::new());
        for (root, revision, data) in &log {
            rows.push(Write::DropTallyLog, cells![*root, *revision]);
            // One that cannot be read has been logged, and must not hold up the others.
            for tally in decode_each::<Vec<Tally>>(data).unwrap_or_default().into_iter().flatten() {
                let sum = sums.entry((tally.measure, tally.day, tally.definition, tally.element)).or_default();
                *sum = (sum.0 + tally.amount, sum.1 + tally.millis);
            }
        }
        let mut endings = Vec::new();
        for ((measure, day, definition, element), (amount, millis)) in sums {
            if matches!(measure, Measure::Completed | Measure::Terminated | Measure::Cancelled) {
                endings.push((definition, amount));
            }
            rows.push(Write::Tally, cells![measure as i16, day.0, definition.0, indexed(&element), amount, millis]);
        }
        self.db.write_rows([&rows].into_iter()).await?;
        Ok(Fold { may_have_more: log.len() == LOG_ROWS_PER_FOLD, endings })
    }

    /// From this day on, for one version or for all.
    pub(crate) async fn tallies(&self, measure: Measure, since: Day, of: Option<DefinitionId>) -> Result<Vec<Tally>> {
        let (first, last) = of.map_or((i64::MIN, i64::MAX), |id| (id.0, id.0));
        let rows = (tallies::table.filter(tallies::tenant.eq(self.tenant)).filter(tallies::measure.eq(measure as i16)))
            .filter(tallies::day.ge(since.0))
            .filter(tallies::definition.between(first, last))
            .filter(tallies::amount.ne(0))
            .select((tallies::day, tallies::definition, tallies::element, tallies::amount, tallies::millis));
        let rows = query!(self, |connection| rows.load::<(i64, i64, String, i64, i64)>(connection))?;
        let tally = |(day, definition, element, amount, millis): (_, _, String, _, _)| Tally {
            measure,
            day: Day(day),
            definition: DefinitionId(definition),
            element: element.into(),
            amount,
            millis,
        };
        Ok(rows.into_iter().map(tally).collect())
    }

    /// The key of each version's process.
    pub(crate) async fn keys_by_version(&self) -> Result<BTreeMap<DefinitionId, String>> {
        let rows = definitions::table.filter(definitions::tenant.eq(self.tenant));
        let rows = rows.select((definitions::id, definitions::process));
        let rows = query!(self, |connection| rows.load::<(i64, String)>(connection))?;
        Ok(rows.into_iter().map(|(id, key)| (DefinitionId(id), key)).collect())
    }
}
