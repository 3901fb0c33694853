//! Playing a scene once.

use std::time::Duration;

use anyhow::{Context, Result};
use glam::Vec2;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use tickwright_client::{Endpoint, Target};
use tickwright_net::Conditions;
use tickwright_server::{App, GameCode};
use tickwright_sim::{Health, Phase};

use super::{
    Scene, Take,
    events::keep_events,
    names::UnitNames,
    script::{ActorAction, Aim, Step},
    trace::TraceRecorder,
};
use crate::{Harness, harness::JOIN_TIME_MAX};

const MILLISECOND: Duration = Duration::from_millis(1);
/// Long enough for a client's clocks to have measured its link.
const SETTLING_TIME: Duration = Duration::from_secs(1);
/// Actors connect up to a frame apart, so that the timing of frames and ticks differs from seed to seed.
const STAGGER_MS_MAX: u64 = 16;

/// How often an actor's screen is traced. The server is traced in every tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sampling {
    /// At each of the server's ticks, as its last frame left it.
    EveryTick,
    /// At each of its frames.
    EveryFrame,
}

struct SceneRun {
    harness: Harness,
    /// In the order of the scene's actors, and of the harness's players.
    states: Vec<ActorState>,
}

struct ActorState {
    link: Conditions,
    /// Outages may overlap.
    outage_count: u32,
    frame_count: u64,
}

impl Scene {
    /// Plays the scene, with `link` for every actor who has none of their own. The same seed gives the same take.
    ///
    /// It fails if a link is so slow that its actor cannot join, or if a cast's `target` is not on the map.
    pub fn play(&self, code: &GameCode, link: Conditions, seed: u64, sampling: Sampling) -> Result<Take> {
        let mut run = SceneRun::new(self, code, link, seed)?;
        let mut recorder = TraceRecorder::new(seed);
        let mut steps = self.steps.iter().peekable();
        let mut last_tick = None;
        for ms in 0..=self.length_ms {
            let SceneRun { harness: Harness { server, players, .. }, states } = &mut run;
            let has_ticked = last_tick.replace(server.last_tick()) != last_tick;
            if has_ticked {
                recorder.record_server(ms, server.space_mut(0));
            }
            for ((actor, player), state) in self.actor_names().zip(players).zip(states) {
                let has_drawn = std::mem::replace(&mut state.frame_count, player.frame_count) != player.frame_count;
                let is_due = if sampling == Sampling::EveryTick { has_ticked } else { has_drawn };
                if is_due {
                    recorder.record_client(ms, actor, player);
                }
            }
            while let Some((_, step)) = steps.next_if(|(due_ms, _)| *due_ms <= ms) {
                run.apply(step, &recorder.names).with_context(|| format!("{}: at {ms} ms", self.title))?;
            }
            run.harness.run(MILLISECOND);
        }
        Ok(recorder.take)
    }
}

impl SceneRun {
    /// Returns right after a tick, once all actors have joined and their clocks have settled.
    fn new(scene: &Scene, code: &GameCode, link: Conditions, seed: u64) -> Result<Self> {
        let app = App::<()>::from(code.clone()).system(Phase::Interest, keep_events);
        let mut harness = Harness::new(&app, scene.game.clone(), seed);
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        for actor in &scene.actors {
            harness.run(Duration::from_millis(random.random_range(0..=STAGGER_MS_MAX)));
            harness.server.entrances_cm.insert(actor.ticket.name.clone(), actor.at_cm);
            // Loss would only make the handshake longer.
            harness.connect(actor.ticket.clone(), Conditions { loss_percent: 0.0, ..actor.link(link) });
        }
        harness.run_until(JOIN_TIME_MAX, |it| it.players.iter().all(|player| player.client.session().is_playing()));

        let mut states = Vec::new();
        for (actor, player) in scene.actors.iter().zip(&mut harness.players) {
            let failure = || format!("{}: `{}` could not join over so slow a link", scene.title, actor.ticket.name);
            let unit = player.client.own().with_context(failure)?.id();
            let link = actor.link(link);
            player.set_conditions(link);
            states.push(ActorState { link, outage_count: 0, frame_count: 0 });
            if let Some(health) = actor.health {
                let space = harness.server.space_mut(0);
                let entity = space.entity(unit)?;
                space.world_mut().entity_mut(entity).insert(Health(health));
            }
        }
        harness.run(SETTLING_TIME);
        let tick = harness.server.last_tick();
        harness.run_until(SETTLING_TIME, |harness| harness.server.last_tick() > tick);
        for player in &mut harness.players {
            player.events.clear();
            player.corrections_m.clear();
        }
        Ok(Self { harness, states })
    }

    fn apply(&mut self, step: &Step, names: &UnitNames) -> Result<()> {
        match step {
            Step::Actor(actor, action) => self.act(*actor, action, names)?,
            Step::Command(command) => _ = self.harness.server.space_mut(0).apply(command)?,
            Step::Reload(game) => self.harness.reload(game.clone()),
        }
        Ok(())
    }

    fn act(&mut self, actor: usize, action: &ActorAction, names: &UnitNames) -> Result<()> {
        let player = &mut self.harness.players[actor];
        match *action {
            ActorAction::Walk(direction) => player.client.walk(direction),
            ActorAction::Go(point_m) => player.client.walk_to(point_m),
            ActorAction::Cast(skill, ref aim) => player.client.cast(skill, target_of(aim, names)?),
            ActorAction::Release(skill) => player.client.release(skill),
            ActorAction::Cancel => player.client.cancel(),
            ActorAction::LinkDown | ActorAction::LinkUp => {
                let ActorState { link, outage_count, .. } = &mut self.states[actor];
                *outage_count =
                    if matches!(action, ActorAction::LinkDown) { *outage_count + 1 } else { *outage_count - 1 };
                let loss_percent = if *outage_count > 0 { 100.0 } else { link.loss_percent };
                player.set_conditions(Conditions { loss_percent, ..*link });
            }
            ActorAction::Cheat(cheat) => {
                let tick_hz = self.harness.server.content().game.settings.tick_hz;
                player.client.hack = Some(Box::new(move |session, payload| cheat.forge(tick_hz, session, payload)));
            }
        }
        Ok(())
    }
}

fn target_of(aim: &Aim, names: &UnitNames) -> Result<Target> {
    Ok(match aim {
        Aim::Unit(name) => Target::Unit(names.find(name)?),
        // A cast at nothing is refused, which is logged.
        Aim::Summon(name) => names.find(name).map_or(Target::Direction(Vec2::ZERO), Target::Unit),
        Aim::Fixed(target) => *target,
    })
}
