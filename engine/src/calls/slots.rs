//! How many calls one node has under way, so that a slow server holds up only the calls to itself.

use std::collections::{BTreeMap, BTreeSet};

use parking_lot::Mutex;
use stepwell_kernel::Address;
use tokio::sync::Notify;

use crate::store::Destination;

pub(super) const MAX_CALLS_PER_DESTINATION: usize = 32;
/// Past this, only a destination with no call under way gets one, so many slow ones cannot shut out a quick one.
const CROWDED_CALLS: usize = 512;
const MAX_CALLS: usize = 4096;
/// Likewise for one tenant, however many destinations it makes up.
const CROWDED_CALLS_PER_TENANT: usize = 256;
const MAX_CALLS_PER_TENANT: usize = 512;

pub(super) struct Slot {
    pub destination: Destination,
    pub job: Address,
}

#[derive(Default)]
pub(super) struct Slots {
    taken: Mutex<BTreeMap<Destination, BTreeSet<Address>>>,
    freed: Notify,
}

impl Slots {
    /// Nothing, if there is no room or this call is under way already.
    pub fn take(&self, destination: &Destination, job: Address) -> Option<Slot> {
        let mut taken = self.taken.lock();
        let here = taken.get(destination).map_or(0, BTreeSet::len);
        let of_tenant: usize = taken.iter().filter(|(to, _)| to.0 == destination.0).map(|(_, jobs)| jobs.len()).sum();
        let in_all: usize = taken.values().map(BTreeSet::len).sum();
        let has_room = match here {
            0 => of_tenant < MAX_CALLS_PER_TENANT && in_all < MAX_CALLS,
            _ => here < MAX_CALLS_PER_DESTINATION && of_tenant < CROWDED_CALLS_PER_TENANT && in_all < CROWDED_CALLS,
        };
        let is_new = has_room && taken.entry(destination.clone()).or_default().insert(job);
        is_new.then(|| Slot { destination: destination.clone(), job })
    }

    pub fn free(&self, slot: &Slot) {
        let mut taken = self.taken.lock();
        if taken.get_mut(&slot.destination).is_some_and(|jobs| jobs.remove(&slot.job) && jobs.is_empty()) {
            taken.remove(&slot.destination);
        }
        self.freed.notify_one();
    }

    /// Returns at once if one has been freed since the last call.
    pub async fn freed(&self) {
        self.freed.notified().await;
    }
}
