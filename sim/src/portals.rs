//! Finding the characters that come to a portal. The server decides where they go.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use tickwright_data::Bounds;

use crate::{
    Actor, Clock, Health, Outgoing, OutgoingQueue, Parts, Phase, Position, Roster, Rules, Stage, Tick, UnitId,
};

/// The space behind a portal begins to load when a character is this near.
const NEAR_CM: i32 = 600;
/// A character that is far from every portal is checked seldom, as if it went this far in each tick.
const STRIDE_CM: i32 = 100;
const CHECK_INTERVAL_TICKS_MAX: i32 = 15;

/// The characters that have had a player on this map, if it has portals.
///
/// It is not saved. It changes nothing in the world, and after a crash each player takes their character again.
#[derive(Default)]
pub(crate) struct PortalDetector(BTreeMap<UnitId, Watch>);

#[derive(Default)]
struct Watch {
    check_at: Tick,
    /// Until it has been outside every portal, the one that it arrived in does not take it.
    has_been_outside: bool,
}

/// Starts afresh for a character: it has to be outside every portal before one takes it.
pub(crate) fn watch(world: &mut World, unit: UnitId) {
    if !world.resource::<Stage>().terrain.map().portals.is_empty() {
        world.part_mut::<PortalDetector>().0.insert(unit, Watch::default());
    }
}

/// The same for every character, after the map has changed.
pub(crate) fn watch_all(world: &mut World) {
    world.part_mut::<PortalDetector>().0.clear();
    let mut characters = world.query_filtered::<&UnitId, With<crate::Progress>>();
    for unit in characters.iter(world).copied().collect::<Vec<_>>() {
        watch(world, unit);
    }
}

fn detect_portals(world: &mut World) {
    if world.part::<PortalDetector>().0.is_empty() {
        return;
    }
    let mut watches = std::mem::take(&mut world.part_mut::<PortalDetector>().0);
    let (tick, mut found) = (world.resource::<Clock>().tick, Vec::new());
    watches.retain(|&unit, watch| tick < watch.check_at || check(world, unit, watch, tick, &mut found).is_some());
    world.part_mut::<PortalDetector>().0 = watches;
    world.resource_mut::<OutgoingQueue>().0.append(&mut found);
}

/// Fails if the unit has gone.
fn check(world: &World, unit: UnitId, watch: &mut Watch, tick: Tick, found: &mut Vec<Outgoing>) -> Option<()> {
    let character = world.entity(world.resource::<Roster>().entity(unit)?);
    let at_cm = character.get::<Position>()?.cm();
    let away_cm = |Bounds { min_cm, max_cm }| (at_cm - at_cm.clamp(min_cm, max_cm)).abs().max_element();
    let portals = &world.resource::<Stage>().terrain.map().portals;
    let (away_cm, index) = portals.iter().map(|portal| away_cm(portal.bounds)).zip(0..).min()?;
    watch.check_at = tick + (away_cm / STRIDE_CM).min(CHECK_INTERVAL_TICKS_MAX) as u64;
    watch.has_been_outside |= away_cm > 0;
    if watch.has_been_outside && away_cm <= NEAR_CM {
        // A stun or a push that is on its way has to land first.
        let is_free = character.get() != Some(&Health(0)) && !character.get::<Actor>()?.is_under_way();
        found.push(if away_cm == 0 && is_free {
            Outgoing::InPortal(unit, index)
        } else {
            Outgoing::NearPortal(unit, index)
        });
    }
    Some(())
}

pub(crate) fn register(rules: &mut Rules) {
    rules.function(Phase::Interest, detect_portals);
    rules.has_work_while(|world| !world.part::<PortalDetector>().0.is_empty());
}
