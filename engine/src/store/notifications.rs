//! Notices to users and roles, and who has read them.

use diesel::dsl::exists;
use futures_util::future::try_join_all;
use jiff::Timestamp;
use stepwell_kernel::{Address, Person};

use super::commit::{Write, cells};
use super::lookup::{look_up, parts};
use super::prelude::*;
use super::schema::{notification_reads, notifications};
use super::{Audience, Rows};
use crate::clock::instant;
use crate::{Page, PageRequest, TenantId};

/// Something that a person should know.
#[derive(Clone, Debug)]
pub struct Notice {
    /// Rises with time.
    pub id: i64,
    pub at: Timestamp,
    /// A noun and a participle, such as `problems.found`.
    pub kind: String,
    pub instance: Option<Address>,
    pub task: Option<Address>,
    /// What a client needs to word it. Names people by id.
    pub parameters: serde_json::Value,
}

/// A notice as one reader has it.
#[derive(Clone, Debug)]
pub struct Notification {
    pub notice: Notice,
    pub is_read: bool,
}

macro_rules! columns {
    () => {{
        use notifications::*;
        (id, at, kind, instance, task, parameters)
    }};
}

#[derive(Clone, Queryable)]
struct NoticeRow {
    id: i64,
    at: i64,
    kind: String,
    instance: Option<String>,
    task: Option<String>,
    parameters: String,
}

fn notification((row, is_read): (NoticeRow, bool)) -> Notification {
    let [instance, task] = [row.instance, row.task].map(|address| address?.parse().ok());
    let parameters = serde_json::from_str(&row.parameters).unwrap_or_default();
    let notice = Notice { id: row.id, at: instant(row.at), kind: row.kind, instance, task, parameters };
    Notification { notice, is_read }
}

macro_rules! is_read {
    ($db:expr, $person:expr) => {
        exists(
            (notification_reads::table.filter(notification_reads::tenant.eq($db.tenant)))
                .filter(notification_reads::reader.eq($person.id.0))
                .filter(notification_reads::id.eq(notifications::id)),
        )
    };
}

impl Rows {
    pub(crate) fn notify(&mut self, to: Audience, notice: &Notice) {
        let [instance, task] = [notice.instance, notice.task].map(|address| address.map(|it| it.to_string()));
        let (kind, parameters) = (notice.kind.clone(), notice.parameters.to_string());
        self.push(Write::Notification, cells![to.0, notice.id, notice.at, kind, instance, task, parameters]);
    }
}

impl TenantDb {
    /// Call it in the transaction of what it tells of.
    pub(crate) async fn notify(&self, to: Audience, notice: &Notice) -> Result<()> {
        let mut rows = Rows::new(TenantId(self.tenant));
        rows.notify(to, notice);
        self.add(&rows).await
    }

    /// Newest first. Each audience is one range of the key, so a page costs the same however many lie behind it.
    pub(crate) async fn notifications(
        &self,
        person: &Person,
        only_unread: bool,
        request: &PageRequest<i64>,
    ) -> Result<Page<Notification>> {
        let newest = |audience: String| async move {
            let rows = (notifications::table.filter(notifications::tenant.eq(self.tenant)))
                .filter(notifications::audience.eq(audience))
                .filter(notifications::id.lt(request.after.unwrap_or(i64::MAX)))
                .filter(is_read!(self, person).eq(false).or(is_read!(self, person).eq(!only_unread)))
                .order(notifications::id.desc())
                .limit(request.limit())
                .select((columns!(), is_read!(self, person)));
            query!(self, |connection| rows.load::<(NoticeRow, bool)>(connection))
        };
        let mut rows: Vec<_> =
            try_join_all(Audience::including(person).into_iter().map(newest)).await?.into_iter().flatten().collect();
        rows.sort_by_key(|(row, _)| std::cmp::Reverse(row.id));
        rows.dedup_by_key(|(row, _)| row.id);
        Ok(request.page(rows).map(notification))
    }

    /// Those of these notices that are for this person.
    pub(crate) async fn notices_for(&self, person: &Person, ids: &[i64]) -> Result<Vec<Notice>> {
        let mut keys = Vec::new();
        for audience in Audience::including(person) {
            keys.extend(ids.iter().map(|&id| parts![id, audience.as_str()]));
        }
        let mut rows = look_up!(self, keys => NoticeRow, SELECT columns!(),
            FROM notifications WHERE "id = $1 AND audience = $2")?;
        rows.dedup_by_key(|row| row.id);
        Ok(rows.into_iter().rev().map(|row| notification((row, false)).notice).collect())
    }

    pub(crate) async fn mark_read(&self, person: &Person, id: i64, now: Timestamp) -> Result<()> {
        use notification_reads::{at, reader, table, tenant};
        let row = (
            tenant.eq(self.tenant),
            reader.eq(person.id.0),
            notification_reads::id.eq(id),
            at.eq(now.as_microsecond()),
        );
        query!(self, |connection| insert_into(table).values(row).on_conflict_do_nothing().execute(connection))?;
        Ok(())
    }

    /// A notice is read after it is made, so its marks outlast it.
    pub(crate) async fn forget_notices(&self, before: Timestamp) -> Result<()> {
        let before = before.as_microsecond();
        let notices =
            notifications::table.filter(notifications::tenant.eq(self.tenant).and(notifications::at.lt(before)));
        query!(self, |connection| delete(notices).execute(connection))?;
        let marks = notification_reads::table.filter(notification_reads::tenant.eq(self.tenant));
        query!(self, |connection| delete(marks.filter(notification_reads::at.lt(before))).execute(connection))?;
        Ok(())
    }
}
