//! The log of administrative acts.

use diesel::dsl::sql;
use diesel::sql_types::{Bool, Text};
use jiff::Timestamp;
use parking_lot::Mutex;
use stepwell_kernel::UserId;

use super::prelude::*;
use super::schema::audit;
use super::users::MAX_ROWS_PER_STATEMENT;
use crate::clock::instant;
use crate::identity::random_bytes;
use crate::{ApiKeyId, Page, PageRequest};

const RANDOM_ID_BITS: u32 = 11;
/// An id is ahead of its entry's time only by as much as the clock has been set back.
const MAX_ID_LEAD_MICROS: i64 = 24 * 3600 * 1_000_000;
/// An action up to its dot, as the index by noun has it.
const NOUN_IS: &str = "action <> '' AND rtrim(action, 'abcdefghijklmnopqrstuvwxyz_') = ";

/// An administrative act.
#[derive(Debug, Clone)]
pub struct Act {
    /// Nobody, if the server or the platform's operator did it.
    pub actor: Option<UserId>,
    /// A noun and a participle, such as `user.created`.
    pub action: String,
    /// The id or name of the thing that was acted on.
    pub subject: String,
    /// Names people by id, and holds no secrets.
    pub detail: serde_json::Value,
    /// Whether a safeguard was overridden.
    pub forced: bool,
}

impl Act {
    /// An act with no detail, which overrode nothing.
    pub fn new(actor: impl Into<Option<UserId>>, action: &str, subject: impl ToString) -> Self {
        let detail = serde_json::Value::Object(serde_json::Map::new());
        Self { actor: actor.into(), action: action.into(), subject: subject.to_string(), detail, forced: false }
    }

    pub fn with(self, detail: serde_json::Value) -> Self {
        Self { detail, ..self }
    }
}

/// A recorded act.
#[derive(Debug, Clone)]
pub struct AuditEntry {
    pub id: i64,
    pub at: Timestamp,
    pub act: Act,
    pub api_key: Option<ApiKeyId>,
}

/// Which entries to read.
#[derive(Debug, Clone, Default)]
pub struct AuditFilter {
    pub actor: Option<UserId>,
    pub api_key: Option<ApiKeyId>,
    /// A whole action, or only its noun.
    pub action: Option<String>,
    pub subject: Option<String>,
    pub forced: Option<bool>,
    pub since: Option<Timestamp>,
    pub before: Option<Timestamp>,
}

#[derive(Queryable, Insertable)]
#[diesel(table_name = audit, treat_none_as_default_value = false)]
struct AuditRow {
    tenant: i32,
    id: i64,
    at: i64,
    actor: Option<i64>,
    action: String,
    subject: String,
    detail: String,
    forced: bool,
    api_key: Option<i64>,
}

impl TenantDb {
    /// Records an act, in the transaction that carries it out.
    pub async fn record(&self, act: Act, at: Timestamp) -> Result<()> {
        self.record_all(vec![act], at).await
    }

    pub(crate) async fn record_all(&self, acts: Vec<Act>, at: Timestamp) -> Result<()> {
        let row = |act: Act| {
            Ok(AuditRow {
                tenant: self.tenant,
                id: next_id(at)?,
                at: at.as_microsecond(),
                actor: act.actor.map(|actor| actor.0),
                action: act.action,
                subject: act.subject,
                detail: act.detail.to_string(),
                forced: act.forced,
                api_key: self.api_key.map(|key| key.0),
            })
        };
        for batch in acts.into_iter().map(row).collect::<Result<Vec<_>>>()?.chunks(MAX_ROWS_PER_STATEMENT) {
            query!(self, |connection| insert_into(audit::table).values(batch).execute(connection))?;
        }
        Ok(())
    }

    /// Newest first.
    pub(crate) async fn audit_entries(
        &self,
        filter: &AuditFilter,
        request: &PageRequest<i64>,
    ) -> Result<Page<AuditEntry>> {
        let since = filter.since.map_or(0, Timestamp::as_microsecond);
        let before = filter.before.map_or(i64::MAX, Timestamp::as_microsecond);
        let beyond = before.saturating_add(MAX_ID_LEAD_MICROS).saturating_mul(1 << RANDOM_ID_BITS);
        let older = (audit::table.filter(audit::tenant.eq(self.tenant)))
            .filter(audit::id.lt(request.after.unwrap_or(i64::MAX).min(beyond)))
            // No id is below its time's, so this ends the search where the period begins.
            .filter(audit::id.ge(since.saturating_mul(1 << RANDOM_ID_BITS)))
            .filter(audit::at.ge(since))
            .filter(audit::at.lt(before))
            .order(audit::id.desc());
        let rows = query!(self, |connection| {
            let mut rows = older.limit(request.limit()).into_boxed();
            if let Some(actor) = filter.actor {
                rows = rows.filter(audit::actor.eq(actor.0));
            }
            if let Some(key) = filter.api_key {
                rows = rows.filter(audit::api_key.eq(key.0));
            }
            if let Some(action) = &filter.action {
                rows = match action.contains('.') {
                    true => rows.filter(audit::action.eq(action)),
                    false => rows.filter(sql::<Bool>(NOUN_IS).bind::<Text, _>(format!("{action}."))),
                };
            }
            if let Some(subject) = &filter.subject {
                rows = rows.filter(audit::subject.eq(subject));
            }
            if let Some(forced) = filter.forced {
                // A partial index serves only a statement that spells out its predicate.
                rows = rows.filter(sql::<Bool>(if forced { "forced" } else { "NOT forced" }));
            }
            rows.load::<AuditRow>(connection)
        })?;
        Ok(request.page(rows).map(|row| AuditEntry {
            id: row.id,
            at: instant(row.at),
            api_key: row.api_key.map(ApiKeyId),
            act: Act {
                actor: row.actor.map(UserId),
                action: row.action,
                subject: row.subject,
                detail: serde_json::from_str(&row.detail).unwrap_or_default(),
                forced: row.forced,
            },
        }))
    }
}

/// The time with random low bits: rising on each node, and distinct between nodes without a lock that they share.
fn next_id(at: Timestamp) -> Result<i64> {
    static LAST: Mutex<i64> = Mutex::new(0);
    let noise = i64::from(u16::from_le_bytes(random_bytes()?) >> (u16::BITS - RANDOM_ID_BITS));
    let mut last = LAST.lock();
    *last = (*last + 1).max(at.as_microsecond() << RANDOM_ID_BITS | noise);
    Ok(*last)
}
