//! What people have typed into a form and not yet submitted. No process ever reads it.

use diesel::dsl::exists;
use jiff::Timestamp;
use stepwell_kernel::{Address, UserId};

use super::TaskStatus;
use super::lookup::{look_up, parts};
use super::prelude::*;
use super::schema::{drafts, tasks};

/// One person's draft of one form.
#[derive(Clone)]
pub(crate) struct DraftKey {
    author: i64,
    process: String,
    root: i64,
    serial: i64,
}

impl DraftKey {
    pub fn of_task(author: UserId, task: Address) -> Self {
        DraftKey { author: author.0, process: String::new(), root: task.root.0, serial: task.key.serial.cast_signed() }
    }

    pub fn of_start(author: UserId, process: &str) -> Self {
        DraftKey { author: author.0, process: process.into(), root: 0, serial: 0 }
    }
}

impl TenantDb {
    /// Its JSON, and the microsecond at which it was saved.
    pub(crate) async fn draft(&self, key: &DraftKey) -> Result<Option<(String, i64)>> {
        let mut rows = look_up!(self, [parts![key.author, key.process.as_str(), key.root, key.serial]] => (String, i64),
            SELECT (drafts::data, drafts::saved_at),
            FROM drafts WHERE "author = $1 AND process = $2 AND root = $3 AND serial = $4")?;
        Ok(rows.pop())
    }

    /// How many others its author has.
    pub(crate) async fn drafts_beside(&self, key: &DraftKey) -> Result<usize> {
        let own = drafts::table.filter(drafts::tenant.eq(self.tenant)).filter(drafts::author.eq(key.author));
        let keys = own.select((drafts::process, drafts::root, drafts::serial));
        let keys = query!(self, |connection| keys.load::<(String, i64, i64)>(connection))?;
        Ok(keys
            .iter()
            .filter(|(process, root, serial)| (process, *root, *serial) != (&key.process, key.root, key.serial))
            .count())
    }

    pub(crate) async fn put_draft(&self, key: &DraftKey, data: &str, now: Timestamp) -> Result<()> {
        let content = (drafts::saved_at.eq(now.as_microsecond()), drafts::data.eq(data));
        let place = (drafts::process.eq(&key.process), drafts::root.eq(key.root), drafts::serial.eq(key.serial));
        let row = (drafts::tenant.eq(self.tenant), drafts::author.eq(key.author), place, content);
        let columns = (drafts::tenant, drafts::author, drafts::process, drafts::root, drafts::serial);
        query!(self, |connection| insert_into(drafts::table)
            .values(row)
            .on_conflict(columns)
            .do_update()
            .set(content)
            .execute(connection))?;
        Ok(())
    }

    pub(crate) async fn drop_draft(&self, key: &DraftKey) -> Result<()> {
        let row = drafts::table.find((self.tenant, key.author, &key.process, key.root, key.serial));
        query!(self, |connection| delete(row).execute(connection))?;
        Ok(())
    }
}

impl Db {
    /// Those of tasks that have closed, and those last saved before `time`.
    pub(crate) async fn drop_stale_drafts(&self, time: Timestamp) -> Result<()> {
        let task = (tasks::table.filter(tasks::tenant.eq(drafts::tenant)))
            .filter(tasks::root.eq(drafts::root))
            .filter(tasks::serial.eq(drafts::serial));
        let has_closed = exists(task.filter(tasks::status.ne(TaskStatus::Open as i16)));
        let stale = drafts::table.filter(drafts::saved_at.lt(time.as_microsecond()).or(has_closed));
        query!(self, |connection| delete(stale).execute(connection))?;
        Ok(())
    }
}
