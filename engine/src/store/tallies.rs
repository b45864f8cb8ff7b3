//! Running totals for the dashboard. A commit only logs what it adds, and the log is folded into the totals later.

use std::collections::BTreeMap;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use stepwell_kernel::{DefinitionId, Status};
use stepwell_scripting::Name;

use super::codec::{decode_each, encode, indexed};
use super::commit::{Write, cells};
use super::instances::status_number;
use super::lookup::{look_up, parts};
use super::prelude::*;
use super::schema::{definitions, instances, tallies, tally_log};
use super::{Link, Root, Rows};
use crate::TenantId;

const LOG_ROWS_PER_FOLD: usize = 200;
/// The element under which the called instances that are stored are counted, apart from the roots.
pub(crate) const CALLED: &str = "called";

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
    /// These three are the ended instances that are stored now.
    #[serde(rename = "C")]
    KeptCompleted = 8,
    #[serde(rename = "T")]
    KeptTerminated = 9,
    #[serde(rename = "X")]
    KeptCancelled = 10,
}

impl Measure {
    /// The one that counts the stored instances with this status.
    pub fn keeping(status: Status) -> Self {
        match status {
            Status::Running | Status::Suspended => Measure::Live,
            Status::Completed => Measure::KeptCompleted,
            Status::Terminated => Measure::KeptTerminated,
            Status::Cancelled => Measure::KeptCancelled,
        }
    }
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
    /// For a whole instance it is empty, or [`CALLED`].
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

/// What the totals know of a stored instance.
#[derive(Clone, Queryable)]
pub(super) struct TalliedInstance {
    pub root: i64,
    serial: i64,
    status: i16,
    definition: i64,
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

    pub(crate) async fn has_tallies_to_fold(&self) -> Result<bool> {
        let rows = look_up!(self, [parts![0_i64]] => i64, SELECT tally_log::root,
            FROM tally_log WHERE "root >= $1" ORDER BY "root" LIMIT 1)?;
        Ok(!rows.is_empty())
    }

    /// For one version or for all.
    pub(crate) async fn tallies(&self, wanted: &[(Measure, Day)], of: Option<DefinitionId>) -> Result<Vec<Tally>> {
        let (first, last) = of.map_or((0, i64::MAX), |id| (id.0, id.0));
        let keys = Vec::from_iter(wanted.iter().map(|&(measure, day)| parts![measure as i64, day.0, first, last]));
        let rows = look_up!(self, keys => (i16, i64, i64, String, i64, i64),
            SELECT (tallies::measure, tallies::day, tallies::definition, tallies::element, tallies::amount, tallies::millis),
            FROM tallies WHERE "measure = $1 AND day = $2 AND definition BETWEEN $3 AND $4 AND amount <> 0")?;
        let tally = |(number, day, definition, element, amount, millis): (i16, _, _, String, _, _)| {
            let &(measure, _) = wanted.iter().find(|(measure, _)| *measure as i16 == number)?;
            let (day, definition) = (Day(day), DefinitionId(definition));
            Some(Tally { measure, day, definition, element: element.into(), amount, millis })
        };
        Ok(rows.into_iter().filter_map(tally).collect())
    }

    /// These roots, and all that they called.
    pub(super) async fn tallied_instances(&self, roots: &[i64]) -> Result<Vec<TalliedInstance>> {
        look_up!(self, roots.iter().map(|&root| parts![root]) => TalliedInstance,
            SELECT (instances::root, instances::serial, instances::status, instances::definition),
            FROM instances WHERE "root = $1")
    }

    /// Takes them out of the totals, in the transaction that deletes them.
    pub(super) async fn untally(&self, deleted: Vec<TalliedInstance>) -> Result<()> {
        let mut amounts = BTreeMap::<_, i64>::new();
        for TalliedInstance { serial, status, definition, .. } in deleted {
            let mut ended = [Status::Completed, Status::Terminated, Status::Cancelled].into_iter();
            let measure = ended.find(|ended| status_number(*ended) == status).map_or(Measure::Live, Measure::keeping);
            *amounts.entry((measure, definition, if serial == 0 { "" } else { CALLED })).or_default() -= 1;
        }
        let mut rows = Rows::new(TenantId(self.tenant));
        for ((measure, definition, element), amount) in amounts {
            rows.push(Write::Tally, cells![measure as i16, Day::NOW.0, definition, indexed(element), amount, 0_i64]);
        }
        self.add(&rows).await
    }

    /// The key of each version's process.
    pub(crate) async fn keys_by_version(&self) -> Result<BTreeMap<DefinitionId, String>> {
        let rows = definitions::table.filter(definitions::tenant.eq(self.tenant));
        let rows = rows.select((definitions::id, definitions::process));
        let rows = query!(self, |connection| rows.load::<(i64, String)>(connection))?;
        Ok(rows.into_iter().map(|(id, key)| (DefinitionId(id), key)).collect())
    }
}
