//! The console's API: how the server is doing, who is where, and changes to the world.

mod actions;
mod clients;
mod game;
mod inspector;
mod live_map;
mod players;
mod profiler;
mod status;
mod units;
mod world;

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use axum::{Json, Router, http::StatusCode};
use crossbeam_channel::Sender;
use serde_json::{Value, json};
use tickwright_net::{KernelDrops, Traffic, WallClock};
use tickwright_server::Server;
use tokio::sync::oneshot;

use super::{JsonBody, Params, PathParams, Refused};
use crate::{
    playtest::Playtests,
    profile::History,
    serve::{Catalogue, HouseBots, KeeperHealth, Question, Vitals},
};

const HISTORY_INTERVAL: Duration = Duration::from_millis(250);
/// A question that has waited this long for the tick thread is withdrawn.
const ANSWER_TIME_MAX: Duration = Duration::from_secs(8);

type Outcome = Result<Json<Value>, Refused>;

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
            .merge(status::routes(self.clock.now()))
            .merge(profiler::routes())
            .merge(game::routes())
            .merge(world::routes())
            .merge(live_map::routes())
            .merge(inspector::routes())
            .merge(players::routes())
            .merge(clients::routes())
            .merge(units::routes())
            .merge(actions::routes())
            .with_state(self)
    }

    /// Takes in the tick thread's records and faults even while nobody is looking.
    pub async fn keep_history(self) {
        let take_records = async {
            loop {
                tokio::time::sleep(HISTORY_INTERVAL).await;
                drop(self.history());
            }
        };
        tokio::join!(take_records, self.watch_faults());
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

fn done() -> Json<Value> {
    Json(json!({}))
}

fn require(is_valid: bool, otherwise: impl ToString) -> Result<(), Refused> {
    if is_valid { Ok(()) } else { Err(Refused::bad_request(otherwise)) }
}

fn not_found(what: impl ToString) -> Refused {
    Refused::new(StatusCode::NOT_FOUND, what)
}

fn metres(cm: glam::IVec2) -> [f64; 2] {
    (cm.as_dvec2() / 100.0).into()
}
