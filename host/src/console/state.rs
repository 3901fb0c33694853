//! What the console's routes share, and how they reach the tick thread.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use axum::http::StatusCode;
use crossbeam_channel::Sender;
use tickwright_net::{KernelDrops, Traffic, WallClock};
use tickwright_server::Server;
use tokio::sync::oneshot;

use crate::{
    content::live_content::LiveContent,
    house_bots::HouseBots,
    http::error::HttpError,
    profile::history::History,
    status::{persistence::PersistenceHealth, tick::TickStatus},
    tick_request::TickRequest,
};

/// A request that has waited this long for the tick thread is withdrawn.
const ANSWER_TIME_MAX: Duration = Duration::from_secs(8);

#[derive(Clone)]
pub(crate) struct Console {
    pub live_content: Arc<LiveContent>,
    pub tick_requests: Sender<TickRequest>,
    pub tick_status: Arc<TickStatus>,
    pub history: Arc<Mutex<History>>,
    pub traffic: Arc<Traffic>,
    pub kernel_drops: KernelDrops,
    pub bots: Arc<HouseBots>,
    pub clock: WallClock,
    pub persistence_health: PersistenceHealth,
}

impl Console {
    pub(super) fn history(&self) -> MutexGuard<'_, History> {
        let mut history = self.history.lock().unwrap_or_else(PoisonError::into_inner);
        history.catch_up();
        history
    }

    pub(super) fn tick_hz(&self) -> u32 {
        self.live_content.game().settings.tick_hz
    }

    /// Runs `work` on the tick thread, between two ticks.
    pub(super) async fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Server) -> Result<T, HttpError> + Send + 'static,
    ) -> Result<T, HttpError> {
        let unavailable = |reason| HttpError::new(StatusCode::SERVICE_UNAVAILABLE, reason);
        let (answer, answered) = oneshot::channel();
        let tick_request = Box::new(|server: &mut Server| {
            // If the caller has timed out, the action must not happen later.
            if !answer.is_closed() {
                drop(answer.send(work(server)));
            }
        });
        self.tick_requests.try_send(tick_request).map_err(|_| unavailable("too many requests are waiting"))?;
        let answer = tokio::time::timeout(ANSWER_TIME_MAX, answered).await;
        let answer = answer.map_err(|_| unavailable("the tick is stuck"))?;
        answer.map_err(|_| unavailable("the server is shutting down, or a bug kept it from answering"))?
    }
}
