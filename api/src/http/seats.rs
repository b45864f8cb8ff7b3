//! Shares a server thread between tenants.
//!
//! A thread runs whatever is ready in order, so a thousand requests of one tenant would all come before the next of
//! another. Here a tenant that has had its slice of the thread lets everyone else go first, and its new requests
//! meanwhile queue behind each other. One that has begun is never held back: it may have rows waiting on a connection
//! that other tenants use, which delivers nothing further until they are taken.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::time::{Duration, Instant};

use stepwell_engine::{Caller, TenantId};
use tokio::sync::{Mutex, MutexGuard, Semaphore};

const SLICE: Duration = Duration::from_millis(1);
/// Until the tenant has had this much, its other requests go on while one gives way. So a light load never queues.
const LONGEST_SLICE: Duration = Duration::from_millis(3);
const QUERIES_AT_ONCE: usize = 4;
/// A query that takes longer may be a long poll, and gives up its place.
const MAX_PLACE_TIME: Duration = Duration::from_millis(100);

thread_local! {
    /// Callers who are not signed in share one.
    static SEATS: RefCell<HashMap<Option<TenantId>, Rc<Seat>>> = RefCell::default();
}

/// One tenant's, on one thread.
pub(super) struct Seat {
    /// Since it last gave way.
    spent: Cell<Duration>,
    front: Mutex<()>,
    has_queue: Cell<bool>,
    queries: Semaphore,
}

impl Default for Seat {
    fn default() -> Self {
        let queries = Semaphore::new(QUERIES_AT_ONCE);
        Seat { spent: Cell::default(), front: Mutex::default(), has_queue: Cell::default(), queries }
    }
}

impl Seat {
    pub(super) fn of(caller: &Caller) -> Rc<Seat> {
        let tenant = match caller {
            Caller::Member(account) | Caller::Operator(account) => Some(account.tenant.id()),
            Caller::Anonymous(_) => None,
        };
        SEATS.with_borrow_mut(|seats| seats.entry(tenant).or_default().clone())
    }

    /// Begins `work` in the tenant's turn, and counts all its time on the thread.
    pub(super) async fn run<T>(&self, mut work: Pin<&mut impl Future<Output = T>>) -> T {
        let mut front = self.turn().await;
        let timed = poll_fn(|context| {
            let began = Instant::now();
            let polled = work.as_mut().poll(context);
            self.spent.set(self.spent.get() + began.elapsed());
            drop(front.take());
            polled
        });
        timed.await
    }

    /// A query that waits for the database is cheap to begin, and costly once its rows have come. So few may be under way.
    pub(super) async fn query<T>(&self, mut work: Pin<&mut impl Future<Output = T>>) -> T {
        let place = self.queries.acquire().await;
        if let Ok(made) = tokio::time::timeout(MAX_PLACE_TIME, work.as_mut()).await {
            return made;
        }
        drop(place);
        work.await
    }

    /// Both of the above.
    pub(super) async fn run_query<T>(&self, work: Pin<&mut impl Future<Output = T>>) -> T {
        self.run(pin!(self.query(work))).await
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
