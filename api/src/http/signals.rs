//! The signals that stop the server, or make it read its certificate again.

#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};

/// Actix by itself would drop the requests under way on SIGINT.
#[cfg(unix)]
pub(super) struct Stops(Signal, Signal);

#[cfg(unix)]
impl Stops {
    pub(super) fn watch() -> std::io::Result<Self> {
        Ok(Self(signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?))
    }

    pub(super) async fn next(&mut self) {
        tokio::select! {
            _ = self.0.recv() => {}
            _ = self.1.recv() => {}
        }
    }
}

#[cfg(unix)]
pub(super) fn on_hangup(act: impl Fn() + 'static) -> std::io::Result<()> {
    let mut hangups = signal(SignalKind::hangup())?;
    actix_web::rt::spawn(async move {
        while hangups.recv().await.is_some() {
            act();
        }
    });
    Ok(())
}

#[cfg(windows)]
pub(super) struct Stops(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Stops {
    pub(super) fn watch() -> std::io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    pub(super) async fn next(&mut self) {
        self.0.recv().await;
    }
}

#[cfg(windows)]
pub(super) fn on_hangup(_act: impl Fn() + 'static) -> std::io::Result<()> {
    Ok(())
}
