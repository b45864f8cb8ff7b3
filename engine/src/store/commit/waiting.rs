//! The commits that wait for a batch. Each tenant's queue behind each other, and every tenant has room in the next.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use super::Member;
use crate::TenantId;

const MAX_WAITING_COMMITS: usize = 20_000;
/// A tenant with fewer waiting is not the cause of an overload, and is not refused for it.
const FEW_COMMITS: usize = 100;

#[derive(Clone, Copy)]
struct Room {
    commits: usize,
    bytes: usize,
}

const BATCH: Room = Room { commits: 512, bytes: 4 << 20 };
/// Whoever comes next waits for the batch under way, so no tenant may make it long.
const PORTION_ALONE: Room = Room { commits: 128, bytes: 4 << 20 };
const PORTION_IN_COMPANY: Room = Room { commits: 32, bytes: 256 << 10 };
/// For this long after two tenants have committed, each is taken to be about to do so again.
const COMPANY_TIME: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct Waiting {
    /// None is empty.
    queues: HashMap<TenantId, VecDeque<Member>>,
    /// The tenants that have a queue, in the order in which they are served.
    order: VecDeque<TenantId>,
    count: usize,
    latest_tenant: Option<TenantId>,
    in_company_until: Option<Instant>,
}

impl Waiting {
    pub fn len(&self) -> usize {
        self.count
    }

    pub fn has_room_for(&self, tenant: TenantId) -> bool {
        self.count < MAX_WAITING_COMMITS || self.queues.get(&tenant).is_none_or(|queue| queue.len() < FEW_COMMITS)
    }

    pub fn push(&mut self, member: Member) {
        let tenant = member.rows.tenant;
        if self.latest_tenant.replace(tenant).is_some_and(|latest| latest != tenant) {
            self.in_company_until = Some(Instant::now() + COMPANY_TIME);
        }
        let queue = self.queues.entry(tenant).or_default();
        if queue.is_empty() {
            self.order.push_back(tenant);
        }
        queue.push_back(member);
        self.count += 1;
    }

    /// A portion of each tenant's, for as far as the batch goes.
    pub fn take_batch(&mut self) -> Vec<Member> {
        let is_in_company = self.in_company_until.is_some_and(|until| Instant::now() < until);
        let portion = if is_in_company { PORTION_IN_COMPANY } else { PORTION_ALONE };
        let (mut batch, mut bytes, mut served) = (Vec::new(), 0, Vec::new());
        while batch.len() < BATCH.commits
            && bytes < BATCH.bytes
            && let Some(tenant) = self.order.pop_front()
        {
            let queue = self.queues.entry(tenant).or_default();
            let end = Room { commits: batch.len() + portion.commits, bytes: bytes + portion.bytes };
            while batch.len() < end.commits
                && bytes < end.bytes
                && let Some(member) = queue.pop_front()
            {
                bytes += member.rows.bytes();
                batch.push(member);
            }
            if queue.is_empty() {
                self.queues.remove(&tenant);
            } else {
                served.push(tenant);
            }
        }
        self.order.extend(served);
        self.count -= batch.len();
        batch
    }
}
