//! Keeps long steps off the threads that serve requests, and counts their time against their tenant.
//!
//! Most steps take microseconds, less than a hand-over between threads would. So a step runs where it was asked for,
//! unless its tenant's have lately been slow. Those of one tenant then queue for half of the cores.

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio::task::{JoinHandle, spawn_blocking};

use crate::shares::Share;
use crate::{Error, Result, Tenant};

/// One step must be this slow, since a quick one can seem slow when its thread has had to wait for a core.
const SLOW_STEP: Duration = Duration::from_millis(25);
const SLOW_MEAN: Duration = Duration::from_millis(4);
const STEPS_IN_MEAN: u32 = 8;
/// A slow step sets its tenant's steps aside for this many times its length, so they can block a thread for 5% at most.
const ASIDE_FACTOR: u32 = 20;

static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

/// The threads for all tenants' slow steps.
pub(super) struct Pacing(Arc<Semaphore>);

/// One tenant's part of them.
pub(crate) struct Pace {
    lately: Mutex<Lately>,
    steps: Arc<Semaphore>,
    /// Apart from the steps, which must not wait for what can take seconds.
    trials: Arc<Semaphore>,
}

#[derive(Default)]
struct Lately {
    mean: Duration,
    aside_until: Option<Instant>,
}

impl Pace {
    pub fn new() -> Self {
        let half = || Arc::new(Semaphore::new(CORES.div_ceil(2)));
        Pace { lately: Mutex::default(), steps: half(), trials: half() }
    }

    fn is_slow(&self) -> bool {
        let lately = self.lately.lock();
        lately.mean > SLOW_MEAN || lately.aside_until.is_some_and(|until| Instant::now() < until)
    }

    fn note(&self, took: Duration) {
        let mut lately = self.lately.lock();
        lately.mean = (lately.mean * (STEPS_IN_MEAN - 1) + took) / STEPS_IN_MEAN;
        if took > SLOW_STEP {
            lately.aside_until = lately.aside_until.max(Some(Instant::now() + took * ASIDE_FACTOR));
        }
    }
}

impl Pacing {
    pub fn new() -> Self {
        Pacing(Arc::new(Semaphore::new(*CORES)))
    }

    /// `is_long` says that the work is known to be slow.
    pub async fn run<T: Send + 'static>(
        &self,
        share: Arc<Share>,
        is_long: bool,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let queue = (is_long || share.pace.is_slow()).then(|| share.pace.steps.clone());
        let paced = move || {
            let (made, took) = counted(&share, work);
            share.pace.note(took);
            made
        };
        let Some(queue) = queue else { return Ok(paced()) };
        let place = queue.acquire_owned().await.map_err(Error::internal)?;
        let thread = self.0.clone().acquire_owned().await.map_err(Error::internal)?;
        let running = spawn_blocking(move || {
            // They are kept by the work, which goes on even if its request is dropped.
            let _held = (place, thread);
            paced()
        });
        running.await.map_err(Error::internal)
    }
}

impl Tenant {
    /// Begins a rehearsal, or other work that runs scripts and stores nothing, once the tenant has a thread free for it.
    pub(crate) async fn begin_trial<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<JoinHandle<T>> {
        self.require_script_time()?;
        let share = self.share().clone();
        let place = share.pace.trials.clone().acquire_owned().await.map_err(Error::internal)?;
        Ok(spawn_blocking(move || {
            let _held = place;
            counted(&share, work).0
        }))
    }
}

fn counted<T>(share: &Share, work: impl FnOnce() -> T) -> (T, Duration) {
    let began = Instant::now();
    let (made, took) = (work(), began.elapsed());
    share.count_script_time(took);
    (made, took)
}
