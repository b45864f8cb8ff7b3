//! Shares a server thread between tenants.
//!
//! A thread runs whatever is ready in order, so a thousand requests of one tenant would all come before the next of
//! another. Here a tenant that has had its slice of the thread lets everyone else go first, and its requests meanwhile
//! queue behind each other. Only time on the thread counts: a request that waits for something holds no place.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::pin::Pin;
use std::rc::Rc;
use std::task::Poll;
use std::time::{Duration, Instant};

use futures_util::{pending, poll};
use stepwell_engine::{Caller, TenantId};
use tokio::sync::{Mutex, MutexGuard};

const SLICE: Duration = Duration::from_millis(1);
/// Until the tenant has had this much, its other requests go on while one gives way. So a light load never queues.
const LONGEST_SLICE: Duration = Duration::from_millis(3);

thread_local! {
    /// Callers who are not signed in share one.
    static SEATS: RefCell<HashMap<Option<TenantId>, Rc<Seat>>> = RefCell::default();
}

/// One tenant's, on one thread.
#[derive(Default)]
pub(super) struct Seat {
    /// Since it last gave way.
    spent: Cell<Duration>,
    front: Mutex<()>,
    has_queue: Cell<bool>,
}

impl Seat {
    pub(super) fn of(caller: &Caller) -> Rc<Seat> {
        let tenant = match caller {
            Caller::Member(account) | Caller::Operator(account) => Some(account.tenant.id()),
            Caller::Anonymous(_) => None,
        };
        SEATS.with_borrow_mut(|seats| seats.entry(tenant).or_default().clone())
    }

    /// `work` must not itself ask for a seat, or it could wait for its own.
    pub(super) async fn run<T>(&self, mut work: Pin<&mut impl Future<Output = T>>) -> T {
        loop {
            let front = self.turn().await;
            let began = Instant::now();
            let polled = poll!(work.as_mut());
            self.spent.set(self.spent.get() + began.elapsed());
            drop(front);
            match polled {
                Poll::Ready(made) => return made,
                Poll::Pending => pending!(),
            }
        }
    }

    async fn turn(&self) -> Option<MutexGuard<'_, ()>> {
        let front = match self.front.try_lock() {
            Ok(front) => {
                self.has_queue.set(false);
                front
            }
            Err(_) if !self.has_queue.get() && self.spent.get() < LONGEST_SLICE => return None,
            Err(_) => {
                self.has_queue.set(true);
                self.front.lock().await
            }
        };
        if self.spent.get() >= SLICE {
            // This comes back after the sockets have been polled, and behind all that was ready.
            tokio::task::yield_now().await;
            self.spent.set(Duration::ZERO);
        }
        Some(front)
    }
}
