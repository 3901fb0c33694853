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
    content::catalogue::Catalogue,
    house_bots::HouseBots,
    http::refusal::Refused,
    profile::history::History,
    question::Question,
    status::{keeper::KeeperHealth, tick::Vitals},
};

/// A question that has waited this long for the tick thread is withdrawn.
const ANSWER_TIME_MAX: Duration = Duration::from_secs(8);

#[derive(Clone)]
pub(crate) struct Console {
    pub catalogue: Arc<Catalogue>,
    pub questions: Sender<Question>,
    pub vitals: Arc<Vitals>,
    pub history: Arc<Mutex<History>>,
    pub traffic: Arc<Traffic>,
    pub kernel_drops: KernelDrops,
    pub bots: Arc<HouseBots>,
    pub clock: WallClock,
    pub kept: KeeperHealth,
}

impl Console {
    pub(super) fn history(&self) -> MutexGuard<'_, History> {
        let mut history = self.history.lock().unwrap_or_else(PoisonError::into_inner);
        history.catch_up();
        history
    }

    pub(super) fn tick_hz(&self) -> u32 {
        self.catalogue.game().settings.tick_hz
    }

    /// Has the tick thread run `question` between two ticks.
    pub(super) async fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&mut Server) -> Result<T, Refused> + Send + 'static,
    ) -> Result<T, Refused> {
        let unavailable = |reason| Refused::new(StatusCode::SERVICE_UNAVAILABLE, reason);
        let (answer, answered) = oneshot::channel();
        let question = Box::new(|server: &mut Server| {
            // An action that its caller has given up on must not happen later, unseen.
            if !answer.is_closed() {
                drop(answer.send(question(server)));
            }
        });
        self.questions.try_send(question).map_err(|_| unavailable("too many requests are waiting"))?;
        let answer = tokio::time::timeout(ANSWER_TIME_MAX, answered).await;
        let answer = answer.map_err(|_| unavailable("the tick is stuck"))?;
        answer.map_err(|_| unavailable("the server is shutting down, or a bug kept it from answering"))?
    }
}
