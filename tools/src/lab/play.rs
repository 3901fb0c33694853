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
    events::keep_facts,
    names::Names,
    script::{Cue, Deed, Mark},
    trace::Camera,
};
use crate::{Harness, harness::JOIN_TIME_MAX};

const MILLISECOND: Duration = Duration::from_millis(1);
/// Long enough for a client's clocks to have measured its link.
const SETTLING_TIME: Duration = Duration::from_secs(1);
/// Actors connect up to a frame apart, so that each seed has their frames fall differently between ticks.
const STAGGER_MS_MAX: u64 = 16;

/// How often an actor's screen is traced. The server is traced in every tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sampling {
    /// At each of the server's ticks, as its last frame left it.
    EveryTick,
    /// At each of its frames.
    EveryFrame,
}

struct Performance {
    harness: Harness,
    /// In the order of the scene's actors, and of the harness's players.
    roles: Vec<Role>,
}

struct Role {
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
        let mut performance = Performance::new(self, code, link, seed)?;
        let (mut camera, mut cues, mut last_tick) = (Camera::new(seed), self.cues.iter().peekable(), None);
        for ms in 0..=self.length_ms {
            let Performance { harness: Harness { server, players, .. }, roles } = &mut performance;
            let has_ticked = last_tick.replace(server.last_tick()) != last_tick;
            if has_ticked {
                camera.film_server(ms, server.space_mut(0));
            }
            for ((actor, player), role) in self.actor_names().zip(players).zip(roles) {
                let has_drawn = std::mem::replace(&mut role.frame_count, player.frame_count) != player.frame_count;
                let is_due = if sampling == Sampling::EveryTick { has_ticked } else { has_drawn };
                if is_due {
                    camera.film_screen(ms, actor, player);
                }
            }
            while let Some((_, cue)) = cues.next_if(|(due_ms, _)| *due_ms <= ms) {
                performance.follow(cue, &camera.names).with_context(|| format!("{}: at {ms} ms", self.title))?;
            }
            performance.harness.run(MILLISECOND);
        }
        Ok(camera.take)
    }
}

impl Performance {
    /// Everyone is in their place and settled, and a tick has just run.
    fn new(scene: &Scene, code: &GameCode, link: Conditions, seed: u64) -> Result<Self> {
        let app = App::<()>::from(code.clone()).system(Phase::Interest, keep_facts);
        let (mut harness, mut random) = (Harness::new(&app, scene.game.clone(), seed), Pcg64Mcg::seed_from_u64(seed));
        for actor in &scene.actors {
            harness.run(Duration::from_millis(random.random_range(0..=STAGGER_MS_MAX)));
            harness.server.entrances_cm.insert(actor.ticket.name.clone(), actor.at_cm);
            // Loss would only make the handshake longer.
            harness.connect(actor.ticket.clone(), Conditions { loss_percent: 0.0, ..actor.link(link) });
        }
        harness.run_until(JOIN_TIME_MAX, |it| it.players.iter().all(|player| player.client.session().is_playing()));

        let mut roles = Vec::new();
        for (actor, player) in scene.actors.iter().zip(&mut harness.players) {
            let failure = || format!("{}: `{}` could not join over so slow a link", scene.title, actor.ticket.name);
            let (unit, link) = (player.client.own().with_context(failure)?.id(), actor.link(link));
            player.set_conditions(link);
            roles.push(Role { link, outage_count: 0, frame_count: 0 });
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
        Ok(Self { harness, roles })
    }

    fn follow(&mut self, cue: &Cue, names: &Names) -> Result<()> {
        match cue {
            Cue::Deed(actor, deed) => self.act(*actor, deed, names)?,
            Cue::Command(command) => _ = self.harness.server.space_mut(0).apply(command)?,
            Cue::Reload(game) => self.harness.reload(game.clone()),
        }
        Ok(())
    }

    fn act(&mut self, actor: usize, deed: &Deed, names: &Names) -> Result<()> {
        let player = &mut self.harness.players[actor];
        match *deed {
            Deed::Walk(direction) => player.client.walk(direction),
            Deed::Go(point_m) => player.client.walk_to(point_m),
            Deed::Cast(skill, ref mark) => player.client.cast(skill, target_of(mark, names)?),
            Deed::Cancel => player.client.cancel(),
            Deed::LinkDown | Deed::LinkUp => {
                let Role { link, outage_count, .. } = &mut self.roles[actor];
                *outage_count = if matches!(deed, Deed::LinkDown) { *outage_count + 1 } else { *outage_count - 1 };
                let loss_percent = if *outage_count > 0 { 100.0 } else { link.loss_percent };
                player.set_conditions(Conditions { loss_percent, ..*link });
            }
            Deed::Cheat(cheat) => {
                let tick_hz = self.harness.server.content().game.settings.tick_hz;
                player.client.hack = Some(Box::new(move |session, payload| cheat.forge(tick_hz, session, payload)));
            }
        }
        Ok(())
    }
}

fn target_of(mark: &Mark, names: &Names) -> Result<Target> {
    Ok(match mark {
        Mark::Unit(name) => Target::Unit(names.find(name)?),
        // A cast at nothing is refused, which is logged.
        Mark::Summon(name) => names.find(name).map_or(Target::Direction(Vec2::ZERO), Target::Unit),
        Mark::Fixed(target) => *target,
    })
}
