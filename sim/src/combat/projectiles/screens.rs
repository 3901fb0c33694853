//! Lines that stop the projectiles of their caster's enemies, and nothing else.

use glam::IVec2;
use serde::{Deserialize, Serialize};
use tickwright_data::Relation;

use super::path::SHOT_BODY;
use crate::{
    Allegiance, Obstacle, Parts, TeamRules, Tick,
    combat::{Cause, Combat, scheduler::Scheduler},
};

/// Above this, a space's oldest screen ends.
const SCREENS_MAX: usize = 128;

#[derive(Default, Serialize, Deserialize)]
pub(in crate::combat) struct Screens(Vec<Screen>);

#[derive(Serialize, Deserialize)]
struct Screen {
    line: Obstacle,
    allegiance: Allegiance,
    ends_at: Tick,
}

pub(in crate::combat) fn raise(combat: &mut Combat, cause: &Cause, line: Obstacle, duration_ms: u32) {
    let clock = combat.clock;
    let Screens(all) = &mut combat.world.part_mut::<Scheduler>().screens;
    all.retain(|screen| screen.ends_at > clock.tick);
    all.push(Screen { line, allegiance: cause.source.allegiance, ends_at: clock.tick + clock.ticks_in(duration_ms) });
    all.drain(..all.len().saturating_sub(SCREENS_MAX));
}

/// Where a screen stops a projectile that flies along a line, if one does.
pub(super) fn stop_cm(combat: &Combat, cause: &Cause, from_cm: IVec2, to_cm: IVec2) -> Option<IVec2> {
    let (start_cm, move_cm) = (from_cm.as_dvec2(), (to_cm - from_cm).as_dvec2());
    let stop = |screen: &Screen| {
        let inside = screen.line.overlaps(from_cm, SHOT_BODY).then_some(0.0);
        let fraction = inside.or_else(|| Some(screen.line.sweep(start_cm, move_cm, SHOT_BODY)?.fraction))?;
        let relation = TeamRules::of(combat.world).relation(screen.allegiance, cause.source.allegiance);
        (relation == Relation::Enemy).then_some(fraction)
    };
    let standing = combat.world.part::<Scheduler>().screens.0.iter().filter(|it| it.ends_at > combat.clock.tick);
    standing.filter_map(stop).min_by(f64::total_cmp).map(|fraction| (start_cm + move_cm * fraction).as_ivec2())
}
