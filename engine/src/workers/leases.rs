//! Leases on calls to other systems. They are short and are renewed while a call lasts, so that a node which dies is
//! relieved within seconds, however long the call's timeout is.

use std::time::Duration;

use futures_util::future::join;
use tokio::sync::Notify;
use tokio::time::timeout;

pub(crate) const LEASE: Duration = Duration::from_secs(6);
pub(crate) const RENEWAL_INTERVAL: Duration = Duration::from_millis(1500);

/// Does `work`, and gives the lease as it is by then. A renewal that fails gives nothing, and is tried again.
///
/// No renewal is cut short, since the holder would not know whether it was stored.
pub(crate) async fn renewing<T, Held: Clone, Renewal: Future<Output = Option<Held>>>(
    work: impl Future<Output = T>,
    mut held: Held,
    renew: impl Fn(Held) -> Renewal,
) -> (T, Held) {
    let done = Notify::new();
    let working = async {
        let outcome = work.await;
        done.notify_one();
        outcome
    };
    let keeping = async {
        while timeout(RENEWAL_INTERVAL, done.notified()).await.is_err() {
            if let Some(renewed) = renew(held.clone()).await {
                held = renewed;
            }
        }
        held
    };
    join(working, keeping).await
}
