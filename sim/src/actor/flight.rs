//! Charges, dashes, blinks, knockbacks and pulls. In flight a body meets only walls, and it lands on the nearest
//! free place, so two who charge each other cross.

use glam::IVec2;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use tickwright_data::{Action, SkillRow, Tables};

use super::{Actor, FlightEnd, Referee, StepContext, StepEvent, announcements::STOPS_LEAPS};
use crate::{
    Aim, Body, FINE_PER_CM, Heading, Position, Solids, Tick, Walls,
    movement::{glide, travel},
    terrain::places_around,
};

/// The ticket of the flight that a unit's own cast starts. Those of announced flights count from one.
pub(crate) const OWN_LEAP: u32 = 0;
const NO_TICKET: u32 = u32::MAX;
/// With no room this many bodies away, a unit stays in the air and looks again in its next step.
const LANDING_RINGS_MAX: i32 = 24;
/// The places tried around each body or barrier that is underneath.
const SIDES: u16 = 32;

/// Where a flight is to go, from wherever it turns out to start.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Course {
    Along {
        heading: Heading,
        distance_cm: u32,
    },
    /// Stops `short_cm` before the place, or after `distance_cm`.
    Towards {
        place_cm: IVec2,
        short_cm: u32,
        distance_cm: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Launch {
    pub course: Course,
    /// Without one, it takes a single step.
    pub speed_cm_per_s: Option<u32>,
    /// Done to the unit, and so not ended by a root or a stun.
    pub is_forced: bool,
    pub ticket: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Flight {
    pub to_cm: IVec2,
    pub lands_at: Tick,
    pub is_forced: bool,
    pub end: FlightEnd,
    ticket: u32,
}

/// The row that moves a skill's caster in the step of release, where their client can predict it: the first
/// charge, dash or blink of its own group that has no chance or delay. Any other is announced.
pub(crate) fn leap_of<'a>(tables: &'a Tables, skill: &SkillRow) -> Option<(usize, &'a Action)> {
    let rows = &tables.groups.get(skill.group.filter(|_| skill.channel_ms == 0)?)?.rows;
    let mut certain = rows.iter().enumerate().filter(|(_, it)| it.chance.is_none() && it.delay_ms + it.every_ms == 0);
    let is_leap =
        |action: &Action| matches!(action, Action::Charge { .. } | Action::Dash { .. } | Action::Blink { .. });
    certain.find(|(_, row)| is_leap(&row.action)).map(|(index, row)| (index, &row.action))
}

impl Launch {
    /// The flight of a charge, dash or blink. `touching_cm` is how far apart the caster and a target are in contact.
    pub fn leap(action: &Action, aim: Aim, heading: Heading, range_cm: u32, touching_cm: u32) -> Option<Self> {
        let (speed_cm_per_s, distance_cm) = match *action {
            Action::Charge { speed_cm_per_s, distance_cm } | Action::Dash { speed_cm_per_s, distance_cm } => {
                (Some(speed_cm_per_s), distance_cm)
            }
            Action::Blink { distance_cm } => (None, distance_cm),
            _ => return None,
        };
        let distance_cm = distance_cm.unwrap_or(range_cm);
        let course = match aim {
            Aim::Unit(_, place_cm) if matches!(action, Action::Charge { .. }) => {
                // The spare centimetre absorbs rounding.
                Course::Towards { place_cm, short_cm: touching_cm + 1, distance_cm }
            }
            Aim::Point(place_cm) => Course::Towards { place_cm, short_cm: 0, distance_cm },
            _ => Course::Along { heading, distance_cm },
        };
        Some(Self { course, speed_cm_per_s, is_forced: false, ticket: OWN_LEAP })
    }
}

impl Course {
    fn end_cm(self, from_cm: IVec2) -> IVec2 {
        match self {
            Self::Along { heading, distance_cm } => heading.ahead(from_cm, distance_cm.into()),
            Self::Towards { place_cm, short_cm, distance_cm } => {
                let line_cm = place_cm.as_dvec2() - from_cm.as_dvec2();
                let length_cm = (line_cm.length() - f64::from(short_cm)).clamp(0.0, distance_cm.into());
                from_cm + (line_cm.normalize_or_zero() * length_cm).round().as_ivec2()
            }
        }
    }
}

pub(super) fn start<Barriers: Solids + ?Sized, Bodies: Solids + ?Sized>(
    actor: &mut Actor,
    Launch { course, speed_cm_per_s, is_forced, ticket }: Launch,
    context: &mut StepContext<Barriers, Bodies, impl Referee>,
) {
    if actor.is_dead || actor.is_carried || !is_forced && actor.is_held_by(STOPS_LEAPS) {
        return context.referee.note(StepEvent::Landed { ticket, end: FlightEnd::Void });
    }
    abandon(actor, context.referee);
    let from_cm = context.motion.position.cm();
    let wanted_cm = course.end_cm(from_cm);
    let to_cm = travel(from_cm, wanted_cm, context.motion.body, context.around.walls, context.around.barriers);
    let distance_cm = from_cm.as_dvec2().distance(to_cm.as_dvec2());
    let steps = speed_cm_per_s.map_or(1, |speed| context.clock.ticks_to_cover(distance_cm, speed));
    let end = match (to_cm - wanted_cm).abs().max_element() {
        _ if !is_forced && actor.has_announced(STOPS_LEAPS) => FlightEnd::Void,
        // Rounding can leave it a centimetre short.
        ..=1 => FlightEnd::Arrived,
        _ => FlightEnd::HitWall,
    };
    actor.flight = Some(Flight { to_cm, lands_at: context.moment.step + steps - 1, is_forced, end, ticket });
}

/// Ends any flight where it is, and has the unit land on the nearest free place.
pub(super) fn land_nearby<Barriers: ?Sized, Bodies: ?Sized>(
    actor: &mut Actor,
    context: &mut StepContext<Barriers, Bodies, impl Referee>,
) {
    abandon(actor, context.referee);
    let to_cm = context.motion.position.cm();
    let lands_at = context.moment.step;
    actor.flight = Some(Flight { to_cm, lands_at, is_forced: true, end: FlightEnd::Void, ticket: NO_TICKET });
}

pub(super) fn abandon(actor: &mut Actor, referee: &mut impl Referee) {
    if let Some(flight) = actor.flight.take() {
        referee.note(StepEvent::Landed { ticket: flight.ticket, end: FlightEnd::Void });
    }
}

/// Takes a step of flight, if there is one to take, and says whether there was.
pub(super) fn advance<Barriers: Solids + ?Sized, Bodies: Solids + ?Sized>(
    actor: &mut Actor,
    StepContext { moment, motion, around, referee, .. }: &mut StepContext<Barriers, Bodies, impl Referee>,
) -> bool {
    let Some(Flight { to_cm, lands_at, end, ticket, .. }) = actor.flight else { return false };
    let steps_left = i32::try_from(lands_at.saturating_sub(moment.step) + 1).unwrap_or(i32::MAX);
    let from_cm = motion.position.cm();
    let stride_fine = (to_cm - from_cm) * FINE_PER_CM / steps_left;
    motion.position =
        Position::at(glide(from_cm, (stride_fine, moment.step), motion.body, around.walls, around.barriers));
    if steps_left > 1 {
        return true;
    }
    let bodies = &actor.is_blocked_by_bodies().then_some(around.bodies);
    if let Some(at_cm) = landing_place(motion.position.cm(), motion.body, around.walls, around.barriers, bodies) {
        (motion.position, actor.flight) = (Position::at(at_cm), None);
        referee.note(StepEvent::Landed { ticket, end });
    }
    true
}

/// The free place on which a body lands, when its flight ends over `over_cm`.
pub fn landing_place(
    over_cm: IVec2,
    body: Body,
    walls: &Walls,
    barriers: &(impl Solids + ?Sized),
    bodies: &(impl Solids + ?Sized),
) -> Option<IVec2> {
    let is_free = |&at_cm: &IVec2| {
        (bodies, &(walls, barriers)).has_room(at_cm, body) && walls.is_in_sight(over_cm, at_cm, barriers)
    };
    let beside_bodies = landing_places(over_cm, body, bodies).find(is_free);
    beside_bodies.or_else(|| beside_barriers(over_cm, body, barriers).find(is_free))
}

/// Where to try to land, the likeliest first.
///
/// Places next to the bodies underneath come before the grid of places, because they move only as far as those bodies
/// do. A client's small error about a body then causes only a small error in the landing.
fn landing_places(over_cm: IVec2, body: Body, bodies: &(impl Solids + ?Sized)) -> impl Iterator<Item = IVec2> {
    let mut beside = SmallVec::<[IVec2; 16]>::new();
    bodies.near(over_cm, body.radius_cm.into(), |other| {
        if other.overlaps(over_cm, body) {
            let away = Heading::between(other.from_cm, over_cm).unwrap_or_default();
            // The spare centimetre absorbs rounding.
            let apart_cm = f64::from(other.radius_cm + i32::from(body.radius_cm) + 1);
            beside.extend(all_round(away).map(|heading| heading.ahead(other.from_cm, apart_cm)));
        }
    });
    beside.sort_unstable_by_key(|at_cm| ((*at_cm - over_cm).length_squared(), at_cm.to_array()));
    [over_cm].into_iter().chain(beside).chain(places_around(over_cm, body, LANDING_RINGS_MAX))
}

/// The places just clear of the barriers that a body is in, the nearest first. In a narrow, slanted passage, no place
/// of the lattice may fit.
fn beside_barriers(over_cm: IVec2, body: Body, barriers: &(impl Solids + ?Sized)) -> impl Iterator<Item = IVec2> {
    let mut beside = Vec::new();
    barriers.near(over_cm, body.radius_cm.into(), |barrier| {
        if !barrier.overlaps(over_cm, body) {
            return;
        }
        let length_cm = barrier.from_cm.as_dvec2().distance(barrier.to_cm.as_dvec2());
        let outside_cm = length_cm + 2.0 * f64::from(barrier.radius_cm + i32::from(body.radius_cm) + 1);
        for heading in all_round(Heading::between(barrier.from_cm, barrier.to_cm).unwrap_or_default()) {
            // The barrier's edge is where a body that comes from outside would meet it.
            let line_cm = heading.direction() * outside_cm;
            if let Some(contact) = barrier.sweep(over_cm.as_dvec2() + line_cm, -line_cm, body) {
                beside.push(heading.ahead(over_cm, outside_cm * (1.0 - contact.fraction) + 2.0));
            }
        }
    });
    beside.sort_unstable_by_key(|at_cm| ((*at_cm - over_cm).as_i64vec2().length_squared(), at_cm.to_array()));
    beside.into_iter()
}

fn all_round(first: Heading) -> impl Iterator<Item = Heading> {
    (0..SIDES).map(move |side| Heading::new(first.parts() + side * ((1 << Heading::BITS) / SIDES)))
}
