//! The console's API: how the server is doing, who is where, and changes to the world.

mod actions;
mod game;
mod profiler;
mod status;
mod world;

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use axum::{Router, http::StatusCode};
use crossbeam_channel::Sender;
use tickwright_net::{KernelDrops, Traffic, WallClock};
use tokio::sync::oneshot;

use super::{Refused, parse_json};
use crate::{
    Server,
    playtest::Playtests,
    profile::History,
    serve::{Catalogue, HouseBots, KeeperHealth, Question, Vitals},
};

const HISTORY_INTERVAL: Duration = Duration::from_millis(250);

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
    /// They belong behind the console's guard.
    pub fn routes(self, playtests: Playtests) -> Router {
        Router::new()
            .merge(crate::console::routes())
            .route("/api/playtest", playtests.route())
            .merge(status::routes())
            .merge(profiler::routes())
            .merge(game::routes())
            .merge(world::routes())
            .merge(actions::routes())
            .with_state(self)
    }

    /// Takes in the tick thread's records even while nobody is looking.
    pub async fn keep_history(self) {
        loop {
            tokio::time::sleep(HISTORY_INTERVAL).await;
            drop(self.history());
        }
    }

    fn history(&self) -> MutexGuard<'_, History> {
        let mut history = self.history.lock().unwrap_or_else(PoisonError::into_inner);
        history.catch_up();
        history
    }

    fn tick_hz(&self) -> u32 {
        self.catalogue.game().settings.tick_hz
    }

    /// Has the tick thread run `question` between two ticks.
    async fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&mut Server) -> Result<T, Refused> + Send + 'static,
    ) -> Result<T, Refused> {
        let unavailable = |reason| Refused::new(StatusCode::SERVICE_UNAVAILABLE, reason);
        let (answer, answered) = oneshot::channel();
        // Whoever asked may have stopped waiting.
        let question = Box::new(|server: &mut Server| drop(answer.send(question(server))));
        self.questions.try_send(question).map_err(|_| unavailable("too many requests are waiting"))?;
        answered.await.map_err(|_| unavailable("the server is shutting down, or a bug kept it from answering"))?
    }
}

fn not_found(what: impl ToString) -> Refused {
    Refused::new(StatusCode::NOT_FOUND, what)
}

fn metres(cm: glam::IVec2) -> [f64; 2] {
    (cm.as_dvec2() / 100.0).into()
}
