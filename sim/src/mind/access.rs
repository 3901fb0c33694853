//! Whether a monster can get to a place from which it can attack an enemy, without passing its leash.

use glam::IVec2;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{
    Thinker, UnitRef,
    attacks::{self, Attacks},
    path::{self, legs},
};
use crate::{Actor, Clock, Heading, InputQueue, Kind, Obstacle, Solids, Tick};

/// An access check stays valid this long, if the enemy does not move.
const CHECK_VALID_MS: u32 = 600;
/// A monster that can still walk its route repeats a check that found nothing in the way only this often.
const CLEAR_CHECK_VALID_MS: u32 = 1500;
/// A monster overshoots its goal by up to this much, so the goal must be this far inside the leash.
const LEASH_MARGIN_CM: f64 = 50.0;
/// Places to attack from are sought in this many directions. Only the nearest few get a route search.
const DIRECTIONS: u16 = 32;
const PLACES_TRIED_MAX: usize = 3;
/// What it costs to list those places, in the units of a search's work.
const PLACES_WORK: i64 = 200;
/// An access check starts no more searches once the tick's route budget is this far exceeded.
const EXCESS_WORK_MAX: i64 = 20_000;
/// Looking at this many bodies counts as one unit of work.
const LOOKS_PER_WORK: i64 = 8;
/// How many times a route is planned again because it meets fixed bodies.
const DETOURS_MAX: usize = 4;
/// The fixed bodies this near to a blocking one are avoided too, which saves a search for each.
const CLUSTER_CM: i32 = 800;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Access {
    /// The monster can walk straight up to the enemy.
    Straight,
    /// The monster can reach this place, and attack from there.
    From(IVec2),
    /// The monster would pass its leash first.
    PastLeash,
    NoWay,
}

/// The cached result of checking whether a monster can reach one enemy.
#[derive(Serialize, Deserialize)]
pub(super) struct AccessCheck {
    pub access: Access,
    /// The bodies that the monster has to avoid as it does walls.
    pub fixed_bodies: Vec<Obstacle>,
    pub enemy_cm: IVec2,
    made_at: Tick,
}

impl Access {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Straight | Self::From(_))
    }
}

impl AccessCheck {
    pub fn is_fresh(&self, enemy: &UnitRef, clock: Clock) -> bool {
        self.enemy_cm == enemy.at_cm && self.is_recent(clock)
    }

    /// Whether the check found an open way with no fixed bodies on it, not long ago.
    pub fn was_lately_clear(&self, clock: Clock) -> bool {
        let is_clear = self.access.is_open() && self.fixed_bodies.is_empty();
        is_clear && clock.tick < self.made_at + clock.ticks_in(CLEAR_CHECK_VALID_MS)
    }

    pub fn is_recent(&self, clock: Clock) -> bool {
        clock.tick < self.made_at + clock.ticks_in(CHECK_VALID_MS)
    }
}

/// Checks the way to an enemy on the threat list, unless the last check is fresh or the route budget is spent.
pub(super) fn refresh_check(thinker: &mut Thinker, enemy: &UnitRef) {
    let is_fresh =
        thinker.mind.threats.access_check(enemy.id).is_some_and(|check| check.is_fresh(enemy, thinker.clock));
    if !is_fresh && thinker.shared.route_work > 0 {
        let mut fixed_bodies = Vec::new();
        let access = find_access(thinker, enemy, &mut fixed_bodies);
        let check = AccessCheck { access, fixed_bodies, enemy_cm: enemy.at_cm, made_at: thinker.clock.tick };
        thinker.mind.threats.set_access_check(enemy.id, check);
    }
}

pub(super) fn can_attack_from_here(thinker: &Thinker, enemy: &UnitRef, attacks: &Attacks) -> bool {
    attacks.cover(thinker.gap_cm(enemy)) && thinker.is_in_sight(thinker.own.at_cm, enemy.at_cm)
}

fn find_access(thinker: &mut Thinker, enemy: &UnitRef, fixed_bodies: &mut Vec<Obstacle>) -> Access {
    // A monster that never chases must not give up because it cannot.
    if !thinker.can_walk() || !attacks::is_armed(thinker) {
        return Access::Straight;
    }
    let attacks = attacks::usable_on(thinker, enemy);
    if can_attack_from_here(thinker, enemy, &attacks) {
        return Access::From(thinker.own.at_cm);
    }
    if thinker.gap_from_cm(thinker.leash_centre_cm(), enemy) > f64::from(thinker.ai.leash_cm) + attacks.longest_cm() {
        return Access::PastLeash;
    }
    // Most checks are by monsters that are stuck in a crowd, on a route that is still good.
    if let Some(corners_cm) = path::current_route_to(thinker, enemy.at_cm)
        && let access = access_along(thinker, &corners_cm, enemy, &attacks)
        && access.is_open()
        && first_fixed_body(thinker, &corners_cm, enemy, &[]).is_none()
    {
        return access;
    }
    let direct = access_towards(thinker, enemy.at_cm, enemy, &attacks, fixed_bodies);
    if direct != Access::NoWay {
        return direct;
    }
    thinker.shared.route_work -= PLACES_WORK;
    let places_cm = places_to_attack_from(thinker, enemy, &attacks, fixed_bodies);
    let mut accesses = places_cm.iter().map(|&to_cm| access_towards(thinker, to_cm, enemy, &attacks, fixed_bodies));
    accesses.find(|access| access.is_open()).unwrap_or(Access::NoWay)
}

fn access_towards(
    thinker: &mut Thinker,
    goal_cm: IVec2,
    enemy: &UnitRef,
    attacks: &Attacks,
    fixed_bodies: &mut Vec<Obstacle>,
) -> Access {
    let corners_cm = route_round_bodies(thinker, goal_cm, enemy, fixed_bodies);
    corners_cm.map_or(Access::NoWay, |corners_cm| access_along(thinker, &corners_cm, enemy, attacks))
}

/// Follows a route up to the first corner from which the monster can attack, or up to its leash.
fn access_along(thinker: &Thinker, corners_cm: &[IVec2], enemy: &UnitRef, attacks: &Attacks) -> Access {
    let is_straight = corners_cm == [enemy.at_cm];
    for (from_cm, corner_cm) in legs(thinker.own.at_cm, corners_cm) {
        let to_cm = up_to_the_leash(thinker, from_cm, corner_cm);
        if can_attack_from(thinker, to_cm, enemy, attacks) {
            return if is_straight { Access::Straight } else { Access::From(to_cm) };
        }
        if to_cm != corner_cm {
            return Access::PastLeash;
        }
    }
    Access::NoWay
}

fn can_attack_from(thinker: &Thinker, at_cm: IVec2, enemy: &UnitRef, attacks: &Attacks) -> bool {
    attacks.cover_with_margin(thinker.gap_from_cm(at_cm, enemy)) && thinker.is_in_sight(at_cm, enemy.at_cm)
}

/// The furthest point of a leg that is inside the leash.
fn up_to_the_leash(thinker: &Thinker, from_cm: IVec2, to_cm: IVec2) -> IVec2 {
    let radius_cm = f64::from(thinker.ai.leash_cm) - LEASH_MARGIN_CM;
    let start_cm = (from_cm - thinker.leash_centre_cm()).as_dvec2();
    let leg_cm = (to_cm - from_cm).as_dvec2();
    if (start_cm + leg_cm).length() <= radius_cm {
        return to_cm;
    }
    let direction = leg_cm.normalize_or_zero();
    let half_chord_cm = (radius_cm * radius_cm - direction.perp_dot(start_cm).powi(2)).max(0.0).sqrt();
    let length_cm = (half_chord_cm - direction.dot(start_cm)).clamp(0.0, leg_cm.length());
    from_cm + (direction * length_cm).as_ivec2()
}

/// Returns the nearest places first. The line to the monster is tried too, since a shot may have come along it.
fn places_to_attack_from(
    thinker: &Thinker,
    enemy: &UnitRef,
    attacks: &Attacks,
    fixed_bodies: &[Obstacle],
) -> Vec<IVec2> {
    let compass = (0..DIRECTIONS).map(|step| Heading::new(step * ((1 << Heading::BITS) / DIRECTIONS)));
    let directions = Heading::between(enemy.at_cm, thinker.own.at_cm).into_iter().chain(compass);
    // The spare centimetres absorb rounding.
    let furthest_cm = attacks.longest_cm() + f64::from(thinker.own.body.radius_cm + enemy.body.radius_cm) - 2.0;
    let solids = (&(thinker.terrain.walls(), &thinker.standing_barriers()), fixed_bodies);
    let mut places_cm: Vec<IVec2> = directions
        .flat_map(|heading| [1.0, 0.5].map(|share| heading.ahead(enemy.at_cm, share * furthest_cm)))
        .filter(|&at_cm| solids.has_room(at_cm, thinker.own.body) && can_attack_from(thinker, at_cm, enemy, attacks))
        .collect();
    places_cm.sort_by_key(|&at_cm| thinker.distance_cm(at_cm) as u32);
    places_cm.truncate(PLACES_TRIED_MAX);
    places_cm
}

/// Finds a route that avoids fixed bodies, and adds those that it meets to `known`.
fn route_round_bodies(
    thinker: &mut Thinker,
    goal_cm: IVec2,
    enemy: &UnitRef,
    known: &mut Vec<Obstacle>,
) -> Option<Vec<IVec2>> {
    for _ in 0..=DETOURS_MAX {
        if thinker.shared.route_work < -EXCESS_WORK_MAX {
            break;
        }
        let corners_cm = path::find_route(thinker, goal_cm, known)?;
        let Some(met) = first_fixed_body(thinker, &corners_cm, enemy, known) else { return Some(corners_cm) };
        let mut cluster = fixed_bodies_in(thinker, Obstacle { radius_cm: CLUSTER_CM, ..met }, enemy);
        cluster.retain(|body| !known.contains(body));
        known.extend(cluster);
    }
    None
}

/// The first fixed body on a route that is not already `known`.
fn first_fixed_body(
    thinker: &mut Thinker,
    corners_cm: &[IVec2],
    enemy: &UnitRef,
    known: &[Obstacle],
) -> Option<Obstacle> {
    legs(thinker.own.at_cm, corners_cm).find_map(|(from_cm, to_cm)| {
        let swept = Obstacle { from_cm, to_cm, radius_cm: thinker.own.body.radius_cm.into() };
        fixed_bodies_in(thinker, swept, enemy).into_iter().find(|body| !known.contains(body))
    })
}

/// The fixed bodies that overlap a shape, in an order that is the same after a load.
fn fixed_bodies_in(thinker: &mut Thinker, shape: Obstacle, enemy: &UnitRef) -> SmallVec<[Obstacle; 4]> {
    let reach_cm = (shape.to_cm - shape.from_cm).abs().max_element() / 2 + shape.radius_cm + 1;
    let mut found = SmallVec::<[Obstacle; 4]>::new();
    let mut looks = 0;
    thinker.bodies.units_near((shape.from_cm + shape.to_cm) / 2, reach_cm, |id, entity| {
        let (at_cm, body) = thinker.bodies.of(entity);
        looks += 1;
        if id != thinker.own.id
            && id != enemy.id
            && shape.overlaps(at_cm, body)
            && is_fixed(thinker, &UnitRef { id, entity: thinker.world.entity(entity), at_cm, body })
        {
            found.push(Obstacle::body(at_cm, body));
        }
    });
    thinker.shared.route_work -= looks / LOOKS_PER_WORK;
    found.sort_unstable_by_key(|body| (body.from_cm.to_array(), body.radius_cm));
    found
}

/// Whether a body will stay in the way: an enemy that cannot be attacked, or an ally that cannot move.
fn is_fixed(thinker: &Thinker, other: &UnitRef) -> bool {
    let would_stay = if thinker.is_ally(other) {
        let row = other.entity.get().map(|&Kind(kind)| &thinker.tables.units[kind]);
        row.is_none_or(|row| row.ai.is_none() || row.speed_cm_per_s == 0) && !other.entity.contains::<InputQueue>()
    } else {
        !thinker.can_target(other)
    };
    would_stay && other.entity.get().is_some_and(Actor::is_solid) && other.is_active()
}
