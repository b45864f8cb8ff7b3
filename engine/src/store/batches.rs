//! Batches: what each was asked to do, how far it has come, and what became of each root.

use std::ops::RangeInclusive;

use diesel::dsl::sql;
use diesel::sql_types::{Bool, SmallInt};
use stepwell_kernel::{RootId, UserId};

use super::Rows;
use super::codec::{decode, encode};
use super::commit::{Write, cells};

use super::lookup::{look_up, parts};
use super::prelude::*;
use super::schema::{batch_progress, batch_results, batches};
use crate::batches::{Batch, BatchId, BatchKind, BatchStatus, Choice, GroupId, Progress, Remedy};
use crate::clock::instant;
use crate::{ApiKeyId, Error, Page, PageRequest};

/// A root's place among the results of a batch: its group and its id.
pub type ResultCursor = (i64, i64);

/// Which batches to list.
pub(crate) struct BatchFilter<'a> {
    pub kind: Option<BatchKind>,
    pub process: Option<&'a str>,
    /// Only those of these processes, and those that this user started.
    pub reach: Option<(Vec<&'a str>, UserId)>,
}

#[derive(Queryable, Selectable)]
#[diesel(table_name = batches)]
struct BatchRow {
    id: i64,
    kind: i16,
    process: Option<String>,
    started_at: i64,
    started_by: i64,
    api_key: Option<i64>,
    total: i64,
    plan: String,
}

#[derive(Queryable, Selectable)]
#[diesel(table_name = batch_progress)]
struct ProgressRow {
    revision: i64,
    status: i16,
    ended_at: Option<i64>,
    results: Vec<u8>,
}

fn assemble((batch, progress): (BatchRow, ProgressRow)) -> Result<Batch> {
    let kind = if batch.kind == BatchKind::Migration as i16 { BatchKind::Migration } else { BatchKind::Repair };
    let status = BatchStatus::ALL.into_iter().find(|status| *status as i16 == progress.status);
    Ok(Batch {
        id: BatchId(batch.id),
        remedy: Remedy::from_stored(kind, &batch.plan)?,
        process: batch.process,
        started_at: instant(batch.started_at),
        started_by: UserId(batch.started_by),
        api_key: batch.api_key.map(ApiKeyId),
        total: batch.total.try_into().map_err(Error::internal)?,
        progress: Progress {
            revision: progress.revision,
            status: status.ok_or_else(|| Error::internal("a batch has an unknown status"))?,
            ended_at: progress.ended_at.map(instant),
            results: decode(&progress.results)?,
        },
    })
}

impl Rows {
    /// For a batch that is stored already, only the choice is replaced.
    pub(crate) fn put_batch(&mut self, batch: &Batch, choice: Option<&Choice>) {
        let row = cells![
            batch.id.0,
            batch.remedy.kind() as i16,
            batch.process.clone(),
            batch.started_at,
            batch.started_by.0,
            batch.api_key.map(|key| key.0),
            batch.total as u64,
            batch.remedy.to_json().to_string(),
            choice.map(encode),
        ];
        self.push(Write::Batch, row);
    }

    /// The commit is lost unless the stored revision is the one before this.
    pub(crate) fn swap_progress(&mut self, id: BatchId, Progress { revision, status, ended_at, results }: &Progress) {
        self.push(Write::BatchProgress, cells![id.0, *revision, *status as i16, *ended_at, encode(results)]);
    }

    pub(crate) fn add_result(&mut self, id: BatchId, group: GroupId, root: RootId, message: Option<&str>) {
        self.push(Write::BatchResult, cells![id.0, group.0, root.0, message.as_ref().map(encode)]);
    }
}

macro_rules! with_progress {
    ($db:expr) => {{
        let is_its = batch_progress::tenant.eq(batches::tenant).and(batch_progress::batch.eq(batches::id));
        batches::table.inner_join(batch_progress::table.on(is_its)).filter(batches::tenant.eq($db.tenant))
    }};
}

impl TenantDb {
    pub(crate) async fn batch(&self, id: BatchId) -> Result<Option<Batch>> {
        let found = with_progress!(self).filter(batches::id.eq(id.0));
        let row = query!(self, |connection| found.select((BatchRow::as_select(), ProgressRow::as_select())).first::<(
            BatchRow,
            ProgressRow
        )>(
            connection
        ));
        row.optional()?.map(assemble).transpose()
    }

    /// Newest first.
    pub(crate) async fn batches(&self, filter: &BatchFilter<'_>, request: &PageRequest<i64>) -> Result<Page<Batch>> {
        let before = request.after.unwrap_or(i64::MAX);
        let older = with_progress!(self).filter(batches::id.lt(before)).filter(batch_progress::batch.lt(before));
        let rows = query!(self, |connection| {
            let mut rows = older.select((BatchRow::as_select(), ProgressRow::as_select())).into_boxed();
            if let Some(kind) = filter.kind {
                // As an expression, it leaves the process's shorter range to be chosen.
                let is_kind = if filter.process.is_some() { "kind + 0 = " } else { "kind = " };
                rows = rows.filter(sql::<Bool>(is_kind).bind::<SmallInt, _>(kind as i16));
            }
            if let Some(process) = filter.process {
                rows = rows.filter(batches::process.eq(process));
            }
            if let Some((processes, user)) = &filter.reach {
                rows = rows.filter(batches::process.eq_any(processes.clone()).or(batches::started_by.eq(user.0)));
            }
            rows.order(batches::id.desc()).limit(request.limit()).load::<(BatchRow, ProgressRow)>(connection)
        })?;
        Ok(request.page(rows.into_iter().map(assemble).collect::<Result<_>>()?))
    }

    pub(crate) async fn unfinished_batches(&self) -> Result<Vec<BatchId>> {
        let rows = (batch_progress::table.filter(batch_progress::tenant.eq(self.tenant)))
            .filter(batch_progress::ended_at.is_null())
            .select(batch_progress::batch);
        Ok(query!(self, |connection| rows.load::<i64>(connection))?.into_iter().map(BatchId).collect())
    }

    /// Nothing, once the batch has ended.
    pub(crate) async fn choice(&self, id: BatchId) -> Result<Option<Choice>> {
        let row = batches::table.find((self.tenant, id.0)).select(batches::choice);
        query!(self, |connection| row.first::<Option<Vec<u8>>>(connection))?.as_deref().map(decode).transpose()
    }

    /// Says whether it was running. This is no swap, which the batch's own commits could overtake for ever.
    pub(crate) async fn pause_batch(&self, id: BatchId) -> Result<bool> {
        let running = batch_progress::table
            .find((self.tenant, id.0))
            .filter(batch_progress::status.eq(BatchStatus::Running as i16));
        let paused = (
            batch_progress::status.eq(BatchStatus::Paused as i16),
            batch_progress::revision.eq(batch_progress::revision + 1),
        );
        Ok(query!(self, |connection| update(running).set(paused).execute(connection))? == 1)
    }

    /// In the order of their cursors, each with its own message if it has one.
    pub(crate) async fn batch_results(
        &self,
        id: BatchId,
        groups: RangeInclusive<i64>,
        request: &PageRequest<ResultCursor>,
    ) -> Result<Page<(GroupId, RootId, Option<String>)>> {
        let (group, root) = request.after.unwrap_or((i64::MIN, 0)).max((*groups.start(), 0));
        let rows = look_up!(self, [parts![id.0, group, root, *groups.end()]] => (i64, i64, Option<Vec<u8>>),
            SELECT (batch_results::result_group, batch_results::root, batch_results::message),
            FROM batch_results WHERE "batch = $1 AND (result_group, root) > ($2, $3) AND result_group <= $4"
            ORDER BY "result_group, root" LIMIT request.limit())?;
        let read = |(group, root, message): (i64, i64, Option<Vec<u8>>)| {
            Ok((GroupId(group), RootId(root), message.as_deref().map(decode).transpose()?))
        };
        Ok(request.page(rows.into_iter().map(read).collect::<Result<_>>()?))
    }

    pub(crate) async fn roots_changed_by(&self, id: BatchId) -> Result<Vec<RootId>> {
        let rows = (batch_results::table.filter(batch_results::tenant.eq(self.tenant)))
            .filter(batch_results::batch.eq(id.0))
            .filter(batch_results::result_group.gt(0))
            .select(batch_results::root);
        Ok(query!(self, |connection| rows.load::<i64>(connection))?.into_iter().map(RootId).collect())
    }
}
