//! Long reads of one tenant's rows, on a thread and a connection of their own, so that no request waits.

use tokio::sync::{Semaphore, oneshot};

use crate::store::TenantDb;
use crate::{Engine, Error, Result, TenantId};

const MAX_SCANS_AT_ONCE: usize = 2;

static PLACES: Semaphore = Semaphore::const_new(MAX_SCANS_AT_ONCE);

impl Engine {
    /// Dropping the future stops the scan.
    pub(crate) async fn scan<T: Send + 'static>(
        &self,
        tenant: TenantId,
        read: impl AsyncFnOnce(TenantDb) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let place = PLACES.acquire().await.map_err(Error::internal)?;
        let (engine, (mut reply, answer)) = (self.clone(), oneshot::channel());
        let work = move || {
            let _place = place;
            let scan = async move { read(engine.store().connect_reader().await?.tenant(tenant)).await };
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            let outcome = runtime.map_err(Error::internal).and_then(|runtime| {
                runtime.block_on(async {
                    tokio::select! {
                        outcome = scan => outcome,
                        () = reply.closed() => Err(Error::Unavailable("Nobody waits for the scan.".into())),
                    }
                })
            });
            _ = reply.send(outcome);
        };
        std::thread::Builder::new().name("scan".into()).spawn(work).map_err(Error::internal)?;
        answer.await.map_err(Error::internal)?
    }
}
