//! Making calls in a harness, and waiting for their answers.

use std::time::Duration;

use crossbeam_channel::bounded;
use serde::{Serialize, de::DeserializeOwned};
use tickwright_client::Event;
use tickwright_net::wire::{Answered, Callable};
use tickwright_server::{Action, CallError};

use super::Harness;

/// Longer than the server lets a call wait.
const ANSWER_TIME_MAX: Duration = Duration::from_secs(60);

impl Harness {
    /// Has a player make a call, and runs until its answer has come.
    pub fn call<C: Callable>(&mut self, player: usize, request: &C) -> Result<C::Answer, String> {
        let number = self.players[player].client.call(request)?;
        let (mut read_count, mut result) = (self.players[player].events.len(), None);
        self.run_until(ANSWER_TIME_MAX, |harness| {
            let events = &harness.players[player].events;
            let new = &events[std::mem::replace(&mut read_count, events.len())..];
            let read = |event: &Event| if let Event::Happened(it) = event { it.get::<Answered<C>>() } else { None };
            result = new.iter().filter_map(read).find(|answered| answered.call == number).map(|it| it.result);
            result.is_some()
        });
        result.unwrap_or_else(|| Err("the player has stopped".into()))
    }

    /// Calls one of the realm's endpoints, as `POST /api/call/NAME` does, and runs until its answer has come.
    ///
    /// # Panics
    /// If the body is not JSON, or the answer is not of the type that is asked for.
    pub fn call_endpoint<Answer: DeserializeOwned>(
        &mut self,
        name: &str,
        body: &impl Serialize,
    ) -> Result<Answer, CallError> {
        let (sender, answer) = bounded(1);
        let body = serde_json::to_vec(body).expect("the body can be written as JSON");
        let respond = Box::new(move |result| drop(sender.send(result)));
        self.server.apply(Action::Call { endpoint: name.into(), body, respond }).expect("a call fails by its answer");
        self.run_until(ANSWER_TIME_MAX, |_| !answer.is_empty());
        let json = answer.try_recv().expect("the server answers every call")?;
        Ok(serde_json::from_slice(&json).unwrap_or_else(|error| panic!("the answer of `{name}`: {error}")))
    }
}
