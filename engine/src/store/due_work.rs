//! Which tenants have work in a queue, and when the first piece of each falls due.

use diesel::sql_types::{BigInt, Integer};
use diesel::{QueryableByName, sql_query};

use super::prelude::*;
use super::{Lane, TenantStatus, cached};
use crate::TenantId;

/// Background work at which tenants take turns.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Duty {
    Chores(Lane),
    StartTimers,
}

#[derive(QueryableByName)]
struct FirstDue {
    #[diesel(sql_type = Integer)]
    tenant: i32,
    #[diesel(sql_type = BigInt)]
    due_at: i64,
}

impl Db {
    /// In microseconds, for active tenants only. It hops through the index from one tenant to the next, so a backlog
    /// costs no more than one piece of work.
    pub(crate) async fn first_due(&self, duty: Duty) -> Result<Vec<(TenantId, i64)>> {
        let rows = match duty {
            // Unlike `IS NOT NULL`, this is never optimised away, so it always admits PostgreSQL's partial index.
            Duty::Chores(lane) => format!("chores WHERE lane = {} AND due_at > {}", lane as i16, -i64::MAX),
            Duty::StartTimers => "starts WHERE due_at IS NOT NULL".into(),
        };
        let statement = sql_query(format!(
            "WITH RECURSIVE owners (id) AS ( \
                 SELECT (SELECT tenant FROM {rows} ORDER BY tenant, due_at LIMIT 1) \
                 UNION ALL \
                 SELECT (SELECT tenant FROM {rows} AND tenant > owners.id ORDER BY tenant, due_at LIMIT 1) \
                 FROM owners WHERE id IS NOT NULL) \
             SELECT id AS tenant, (SELECT due_at FROM {rows} AND tenant = owners.id ORDER BY due_at LIMIT 1) AS due_at \
             FROM owners WHERE (SELECT status FROM tenants WHERE tenants.id = owners.id) = {}",
            TenantStatus::Active as i16
        ));
        let found = query!(self, |connection| cached(statement).load::<FirstDue>(connection))?;
        Ok(found.into_iter().map(|first| (TenantId(first.tenant), first.due_at)).collect())
    }
}
