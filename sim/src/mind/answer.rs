//! A monster takes an enemy's effect only if it has a way to answer it. Otherwise it evades.
//!
//! This is judged as each effect lands, so it holds for a single great blow, and for poison and projectiles too.

use bevy_ecs::prelude::*;
use smallvec::SmallVec;

use super::{Mind, Mode, RouteBudget, Seen, Shared, Thinker, access, attacks, fight, is_monster};
use crate::{Side, Watched};

/// An enemy this near to the monster answers for an ally who has died or left. It is the reach of shared experience.
const STAND_IN_CM: u32 = crate::growth::SHARING_CM as u32;
const STAND_INS_TRIED_MAX: usize = 4;

/// Whom an effect is from.
#[derive(Clone, Copy)]
pub(crate) enum Attacker {
    Present(Entity),
    /// In stealth, which this effect does not end.
    Hidden,
    /// Dead or gone. It was of this side.
    Absent(Side),
}

/// Says whether a unit that has a mind takes an enemy's effect. If a monster does, its fight has begun.
pub(crate) fn accept_attack(world: &mut World, entity: Entity, attacker: Attacker) -> bool {
    if !is_monster(world, entity) {
        return true;
    }
    let mut mind = std::mem::take(&mut *world.get_mut::<Mind>(entity).expect("a monster has a mind"));
    let mut shared = Shared::new(world, world.resource::<RouteBudget>().for_attacks);
    let verdict = Thinker::new(world, entity, &mut mind, &mut shared).map(|mut thinker| judge(&mut thinker, attacker));
    *world.get_mut::<Mind>(entity).expect("it was just taken") = mind;
    world.resource_mut::<RouteBudget>().for_attacks = shared.route_work;
    if verdict == Some(Verdict::Answers) {
        fight::begin(world, entity);
    }
    verdict != Some(Verdict::Evades)
}

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Answers,
    /// It has no attack, so anyone may hurt it.
    Unarmed,
    Evades,
}

fn judge(thinker: &mut Thinker, attacker: Attacker) -> Verdict {
    if matches!(thinker.mind.mode, Mode::Returning { .. }) {
        return Verdict::Evades;
    }
    if !attacks::is_armed(thinker) {
        return Verdict::Unarmed;
    }
    // One that no player sees does not think.
    let can_answer = thinker.own.entity.get() == Some(&Watched(true))
        && match attacker {
            Attacker::Present(entity) => {
                Seen::of(thinker.world.entity(entity)).is_some_and(|it| can_answer(thinker, &it))
            }
            Attacker::Hidden => false,
            Attacker::Absent(side) => stand_ins(thinker, side).iter().any(|it| can_answer(thinker, it)),
        };
    if can_answer { Verdict::Answers } else { Verdict::Evades }
}

fn can_answer(thinker: &mut Thinker, enemy: &Seen) -> bool {
    if enemy.is_sheltered(thinker.clock) {
        return false;
    }
    thinker.mind.threats.add(enemy.id, 0);
    if !thinker.can_walk() || access::can_attack_from_here(thinker, enemy, &attacks::usable_on(thinker, enemy)) {
        return true;
    }
    access::refresh_survey(thinker, enemy);
    thinker.mind.threats.survey(enemy.id).is_some_and(|survey| survey.access.is_open())
}

/// The units of a side that it can fight in place of one who is absent: those it already knows, or else the nearest.
pub(super) fn stand_ins<'a>(thinker: &Thinker<'a>, side: Side) -> SmallVec<[Seen<'a>; STAND_INS_TRIED_MAX]> {
    let is_eligible = |other: &Seen| Side::of_entity(other.entity) == Some(side) && thinker.can_target(other);
    let known = thinker.mind.threats.enemies().filter_map(|enemy| thinker.see(enemy));
    let mut found: SmallVec<[Seen; STAND_INS_TRIED_MAX]> = known.filter(is_eligible).collect();
    if found.is_empty() {
        thinker.look_around(STAND_IN_CM, |other| found.extend(Some(other).filter(is_eligible)));
    }
    found.sort_unstable_by_key(|other| (thinker.distance_cm(other.at_cm) as u32, other.id));
    found.truncate(STAND_INS_TRIED_MAX);
    found
}
