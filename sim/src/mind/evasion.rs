//! A monster takes an enemy's effect only if it has a way to fight back. Otherwise it evades.
//!
//! The check runs as each effect lands, so it also covers one-hit kills, poison and projectiles.

use bevy_ecs::prelude::*;
use smallvec::SmallVec;

use super::{Mind, Mode, RouteBudget, Thinker, TickState, UnitRef, access, attacks, fight, is_monster};
use crate::{Parts, Side, Watched};

/// An enemy this near can be fought in place of an attacker who has died or left. It would share the experience.
const SUBSTITUTE_CM: u32 = 3000;
const SUBSTITUTES_TRIED_MAX: usize = 4;

/// The source of a hostile effect.
#[derive(Clone, Copy)]
pub(crate) enum Attacker {
    Present(Entity),
    /// In stealth, which this effect does not end.
    Hidden,
    /// Dead or gone. This was the attacker's side.
    Absent(Side),
}

/// Returns whether a unit with a mind takes an enemy's effect. A monster that takes it starts to fight.
pub(crate) fn accept_attack(world: &mut World, entity: Entity, attacker: Attacker) -> bool {
    if !is_monster(world, entity) {
        return true;
    }
    let mut mind = std::mem::take(&mut *world.get_mut::<Mind>(entity).expect("a monster has a mind"));
    let mut shared = TickState::new(world, world.part::<RouteBudget>().for_attacks);
    let response =
        Thinker::new(world, entity, &mut mind, &mut shared).map(|mut thinker| choose_response(&mut thinker, attacker));
    *world.get_mut::<Mind>(entity).expect("it was just taken") = mind;
    world.part_mut::<RouteBudget>().for_attacks = shared.route_work;
    if response == Some(Response::FightsBack) {
        fight::begin(world, entity);
    }
    response != Some(Response::Evades)
}

#[derive(Clone, Copy, PartialEq)]
enum Response {
    FightsBack,
    /// The monster has no attack, so anyone may hurt it.
    Unarmed,
    Evades,
}

fn choose_response(thinker: &mut Thinker, attacker: Attacker) -> Response {
    if matches!(thinker.mind.mode, Mode::Returning { .. }) {
        return Response::Evades;
    }
    if !attacks::is_armed(thinker) {
        return Response::Unarmed;
    }
    // A monster that no player sees does not think, so it cannot fight back.
    let can_fight_back = thinker.own.entity.get() == Some(&Watched(true))
        && match attacker {
            Attacker::Present(entity) => {
                UnitRef::of(thinker.world.entity(entity)).is_some_and(|it| can_fight_back(thinker, &it))
            }
            Attacker::Hidden => false,
            Attacker::Absent(side) => substitutes(thinker, side).iter().any(|it| can_fight_back(thinker, it)),
        };
    if can_fight_back { Response::FightsBack } else { Response::Evades }
}

fn can_fight_back(thinker: &mut Thinker, enemy: &UnitRef) -> bool {
    if enemy.is_sheltered(thinker.clock) {
        return false;
    }
    thinker.mind.threats.add(enemy.id, 0);
    if !thinker.can_walk() || access::can_attack_from_here(thinker, enemy, &attacks::usable_on(thinker, enemy)) {
        return true;
    }
    access::refresh_check(thinker, enemy);
    thinker.mind.threats.access_check(enemy.id).is_some_and(|check| check.access.is_open())
}

/// The units of a side to fight in place of an absent attacker: known enemies, or else the nearest ones.
pub(super) fn substitutes<'a>(thinker: &Thinker<'a>, side: Side) -> SmallVec<[UnitRef<'a>; SUBSTITUTES_TRIED_MAX]> {
    let is_eligible = |other: &UnitRef| Side::of_entity(other.entity) == Some(side) && thinker.can_target(other);
    let known = thinker.mind.threats.enemies().filter_map(|enemy| thinker.see(enemy));
    let mut found: SmallVec<[UnitRef; SUBSTITUTES_TRIED_MAX]> = known.filter(is_eligible).collect();
    if found.is_empty() {
        thinker.look_around(SUBSTITUTE_CM, |other| found.extend(Some(other).filter(is_eligible)));
    }
    found.sort_unstable_by_key(|other| (thinker.distance_cm(other.at_cm) as u32, other.id));
    found.truncate(SUBSTITUTES_TRIED_MAX);
    found
}
