//! What one node knows of the jobs on offer: which of them its own callers are about to lease.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use stepwell_kernel::Address;

use crate::{Engine, TenantId};

#[derive(Default)]
pub(crate) struct Offers {
    reserved: Mutex<BTreeSet<(TenantId, Address)>>,
    is_closing: AtomicBool,
}

/// Keeps workers who ask at the same moment from all reaching for the first job. The commit alone decides who has it.
pub(crate) struct Reservation<'a> {
    offers: &'a Offers,
    job: (TenantId, Address),
}

impl Offers {
    pub fn reserve(&self, tenant: TenantId, job: Address) -> Option<Reservation<'_>> {
        let is_new = self.reserved.lock().insert((tenant, job));
        is_new.then(|| Reservation { offers: self, job: (tenant, job) })
    }

    pub fn is_reserved(&self, tenant: TenantId, job: Address) -> bool {
        self.reserved.lock().contains(&(tenant, job))
    }

    pub fn is_closing(&self) -> bool {
        self.is_closing.load(Ordering::Relaxed)
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.offers.reserved.lock().remove(&self.job);
    }
}

impl Engine {
    pub(crate) fn offers(&self) -> &Offers {
        &self.runtime().offers
    }

    /// Sends waiting workers and readers of feeds away with nothing, so that a server which is stopping need not wait for them.
    pub fn end_long_polls(&self) {
        self.offers().is_closing.store(true, Ordering::Relaxed);
    }
}
