//! Measures how much each tenant stores, in the background, and refuses more once that has reached its limit.
//!
//! A measurement reads all of a tenant's rows, so the pause after one is a multiple of the time that it took.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Limit;
use crate::store::TenantDb;
use crate::{Engine, Result, Tenant, TenantId};

pub(crate) const BYTES_PER_MEGABYTE: i64 = 1 << 20;
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// For a tenant that has written something.
const ROUTINE: Pause = Pause { at_least: Duration::from_secs(300), times_the_last: 200 };
/// For one that may have reached its limit, or whose usage someone is looking at.
const URGENT: Pause = Pause { at_least: Duration::from_secs(1), times_the_last: 20 };
/// Uploads may pass the limit by this much, so that a task which needs a file can still be finished.
const UPLOAD_GRACE_PERCENT: i64 = 10;

struct Pause {
    at_least: Duration,
    times_the_last: u32,
}

pub(crate) struct Storage(Mutex<SinceMeasured>);

struct SinceMeasured {
    began: Instant,
    took: Duration,
    /// By this node. It includes what has only replaced something.
    written_bytes: Option<i64>,
    is_wanted: bool,
}

impl SinceMeasured {
    fn new(took: Duration) -> Self {
        SinceMeasured { began: Instant::now(), took, written_bytes: None, is_wanted: false }
    }
}

impl Storage {
    pub(super) fn new() -> Self {
        Storage(Mutex::new(SinceMeasured::new(Duration::ZERO)))
    }

    /// Asks for a measurement soon.
    pub fn want(&self) {
        self.0.lock().is_wanted = true;
    }

    fn is_due(&self) -> bool {
        let since = self.0.lock();
        let has_passed = |pause: Pause| since.began.elapsed() >= pause.at_least.max(since.took * pause.times_the_last);
        (since.is_wanted && has_passed(URGENT)) || (since.written_bytes.is_some() && has_passed(ROUTINE))
    }
}

impl Tenant {
    /// Tells when to measure again, and nothing more.
    pub(crate) fn note_written(&self, bytes: usize) {
        let mut since = self.share().storage.0.lock();
        let written = since.written_bytes.unwrap_or_default() + bytes as i64;
        since.written_bytes = Some(written);
        since.is_wanted |= self.row().storage_bytes + written >= self.storage_limit_bytes();
    }

    pub(crate) fn require_storage(&self) -> Result<()> {
        self.require_storage_below(self.storage_limit_bytes())
    }

    pub(crate) fn require_storage_for_upload(&self, bytes: usize) -> Result<()> {
        self.require_storage_below(self.storage_limit_bytes() * (100 + UPLOAD_GRACE_PERCENT) / 100 - bytes as i64)
    }

    fn require_storage_below(&self, bytes: i64) -> Result<()> {
        if self.row().storage_bytes < bytes {
            return Ok(());
        }
        // Something may have been deleted since.
        self.share().storage.want();
        Err(self.limits().reached(Limit::StorageMegabytes))
    }

    fn storage_limit_bytes(&self) -> i64 {
        i64::from(self.limits().of(Limit::StorageMegabytes)) * BYTES_PER_MEGABYTE
    }
}

pub(crate) async fn work(engine: &Engine) {
    loop {
        tokio::time::sleep(POLL_INTERVAL).await;
        let due: Vec<_> =
            engine.0.shares.0.lock().iter().filter(|(_, share)| share.storage.is_due()).map(|(id, _)| *id).collect();
        for tenant in due {
            if let Err(error) = measure(engine, tenant).await {
                tracing::warn!(%error, tenant = tenant.0, "cannot measure a tenant's storage");
            }
        }
    }
}

async fn measure(engine: &Engine, id: TenantId) -> Result<()> {
    let share = engine.0.shares.of(id);
    {
        let mut since = share.storage.0.lock();
        *since = SinceMeasured::new(since.took);
    }
    if id == TenantId::PLATFORM || !engine.tenant(id).await?.is_active() {
        return Ok(());
    }
    let timed = async |db: TenantDb| -> Result<(i64, Duration)> {
        let began = Instant::now();
        Ok((db.measure_storage().await?, began.elapsed()))
    };
    let ((bytes, took), now) = (engine.scan(id, timed).await?, engine.now());
    share.storage.0.lock().took = took;
    engine.store().write(async move |db| db.tenant(id).set_storage(bytes, now).await).await
}
