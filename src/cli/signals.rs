//! The signals that stop a server or reload its game.

use std::io;

#[cfg(unix)]
use tokio::signal::unix::{self, SignalKind};

#[cfg_attr(windows, expect(dead_code, reason = "Windows has no signal to reload"))]
pub(super) enum Signal {
    Stop,
    Reload,
}

#[cfg(unix)]
pub(super) struct Signals([unix::Signal; 3]);

#[cfg(unix)]
impl Signals {
    pub fn catch() -> io::Result<Self> {
        let [interrupt, terminate, hangup] =
            [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()].map(unix::signal);
        Ok(Self([interrupt?, terminate?, hangup?]))
    }

    pub async fn next(&mut self) -> Signal {
        let [interrupt, terminate, hangup] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => Signal::Stop,
            _ = terminate.recv() => Signal::Stop,
            _ = hangup.recv() => Signal::Reload,
        }
    }
}

#[cfg(windows)]
pub(super) struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    pub fn catch() -> io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    pub async fn next(&mut self) -> Signal {
        self.0.recv().await;
        Signal::Stop
    }
}

impl Signals {
    /// Waits for a signal to stop, and ignores the others.
    pub async fn stop(&mut self) {
        while !matches!(self.next().await, Signal::Stop) {}
    }
}
