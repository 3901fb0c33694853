//! The bodies nearby, stepped forward to the player's own time by the server's rule, each going on as it was or as
//! its forecast says.

use std::ops::RangeBounds;

use glam::{IVec2, Vec2};
use tickwright_data::{RADIUS_CM_RANGE, Tables};
use tickwright_net::{Mirror, Replica};
use tickwright_sim::{
    Body, Clock, Forecast, Gait, Kind, Motion, Obstacle, Pace, Position, Solids, Stance, Tick, UnitId, Walk, Walker,
    Walls, landing_place, step,
};

/// Two who run at each other from further than this do not meet within a prediction.
const REACH_CM: i32 = 800;
/// The nearest this many. In a crowd, those behind them cannot be reached.
const NEIGHBOURS_MAX: usize = 24;

/// Within this distance of where neighbours were gathered, no other body can be met.
const WALK_CM: i32 = 200;

#[derive(Default)]
pub(super) struct Neighbours {
    /// In order of id.
    all: Vec<Neighbour>,
    /// Each one's state after each step since they were gathered.
    predicted: Vec<Neighbour>,
    gathered_at_cm: [IVec2; 2],
}

#[derive(Clone, Copy)]
struct Neighbour {
    id: UnitId,
    /// The tick of the last news of it.
    known_at: Tick,
    gap_cm: i32,
    motion: Motion,
    walk: Walk,
    /// The tick that `motion` is of, and how far its last step went.
    tick: Tick,
    stride_m: Vec2,
    /// None while it blocks nobody.
    body: Option<Walker>,
    flying_to_cm: Option<IVec2>,
    /// The step in which its movement changes, and how it walks from then on.
    upcoming: Option<(Tick, Option<Pace>)>,
}

/// Those of some neighbours that block others.
pub(super) struct Standing<'a>(&'a [Neighbour]);

impl Neighbours {
    /// Starts again from what the server said of those who stand near either place.
    pub fn gather(&mut self, mirror: &Mirror, tables: &Tables, places_cm: [IVec2; 2], (own, own_step): (Body, Tick)) {
        self.gathered_at_cm = places_cm;
        self.all.clear();
        self.all.extend(mirror.others().filter_map(|other| {
            let [a, b] = places_cm.map(|place_cm| (other.at_cm() - place_cm).abs().max_element());
            let to_centre_cm = a.min(b) - i32::from(own.radius_cm);
            let might_be_near = to_centre_cm <= REACH_CM + i32::from(*RADIUS_CM_RANGE.end());
            let body: Body = might_be_near.then(|| other.get())??;
            Some(to_centre_cm - i32::from(body.radius_cm))
                .filter(|&gap| gap <= REACH_CM && is_solid(other, tables))
                .and_then(|gap| Neighbour::new(other, body, gap))
        }));
        self.all.sort_unstable_by_key(|neighbour| (neighbour.gap_cm, neighbour.id));
        self.all.truncate(NEIGHBOURS_MAX);
        self.all.sort_unstable_by_key(|neighbour| neighbour.id);
        // News of a neighbour can be older than the player's own. The steps between were predicted while both were
        // at the same tick, which is a better guess than to take them against the player's newer place.
        for neighbour in self.all.iter_mut().filter(|it| it.tick < own_step) {
            let wanted = (neighbour.id, neighbour.known_at, own_step);
            *neighbour = *self.predicted.iter().find(|it| (it.id, it.known_at, it.tick) == wanted).unwrap_or(neighbour);
        }
        self.predicted.clone_from(&self.all);
    }

    pub fn bodies(&self) -> Standing<'_> {
        Standing(&self.all)
    }

    /// All other standing units, for a blink that lands far from where neighbours were gathered.
    pub fn distant_bodies<'a>(&'a self, mirror: &'a Mirror, tables: &'a Tables, tick: Tick) -> DistantBodies<'a> {
        DistantBodies { neighbours: self, mirror, tables, tick }
    }

    /// Where one of them is, some ticks before the end of its last step.
    pub fn place_m(&self, unit: UnitId, ticks_before: f64) -> Option<Vec2> {
        let neighbour = &self.all[self.all.binary_search_by_key(&unit, |neighbour| neighbour.id).ok()?];
        Some(neighbour.motion.position.metres() - neighbour.stride_m * ticks_before.clamp(0.0, 2.0) as f32)
    }

    /// Has those with these ids take their step for `tick`, unless the server has already said where it took them.
    pub fn step(
        &mut self,
        ids: impl RangeBounds<UnitId>,
        tick: Tick,
        own: Option<Walker>,
        (walls, barriers, tick_hz): (&Walls, &[Obstacle], u32),
    ) {
        for index in 0..self.all.len() {
            let (before, [neighbour, after @ ..]) = self.all.split_at_mut(index) else { break };
            if neighbour.tick < tick && ids.contains(&neighbour.id) {
                let others = (&Standing(before), &Standing(after));
                neighbour.step(Clock { tick, hz: tick_hz }, walls, barriers, &(&others, own.as_slice()));
                self.predicted.push(*neighbour);
            }
        }
    }
}

impl Solids for Standing<'_> {
    fn near(&self, at_cm: IVec2, reach_cm: i32, mut each: impl FnMut(Obstacle)) {
        self.0.iter().for_each(|it| it.body.as_slice().near(at_cm, reach_cm, &mut each));
    }

    fn claims(&self, goal_cm: IVec2, rival: Body, mut each: impl FnMut(Obstacle)) {
        self.0.iter().for_each(|it| it.body.as_slice().claims(goal_cm, rival, &mut each));
    }
}

pub(super) struct DistantBodies<'a> {
    neighbours: &'a Neighbours,
    mirror: &'a Mirror,
    tables: &'a Tables,
    tick: Tick,
}

impl Solids for DistantBodies<'_> {
    fn near(&self, at_cm: IVec2, reach_cm: i32, mut each: impl FnMut(Obstacle)) {
        let Neighbours { all, gathered_at_cm, .. } = self.neighbours;
        if gathered_at_cm.iter().any(|place_cm| (at_cm - *place_cm).abs().max_element() <= WALK_CM) {
            return;
        }
        for other in self.mirror.others() {
            let other_cm = other.at_cm_by(self.tick.max(other.tick()));
            if (other_cm - at_cm).abs().max_element() <= reach_cm + i32::from(*RADIUS_CM_RANGE.end())
                && all.iter().all(|neighbour| neighbour.id != other.id())
                && is_solid(other, self.tables)
                && let (Some(Stance::Standing), Some(body)) = (other.get(), other.get())
            {
                [Obstacle::body(other_cm, body)].near(at_cm, reach_cm, &mut each);
            }
        }
    }
}

fn is_solid(unit: &Replica, tables: &Tables) -> bool {
    unit.get().and_then(|Kind(kind)| tables.units.get(kind)).is_none_or(|row| row.is_solid)
}

impl Neighbour {
    fn new(replica: &Replica, body: Body, gap_cm: i32) -> Option<Self> {
        let Forecast(upcoming) = replica.get()?;
        let flying_to_cm = match replica.get()? {
            Stance::Standing => None,
            Stance::Flying(to_cm) if upcoming.is_some() => Some(to_cm),
            _ => return None,
        };
        let gait @ Gait(heading) = replica.get()?;
        let motion = Motion { position: Position::at(replica.at_cm()), heading, speed: replica.get()?, body };
        let walk = Walk::resumed(gait, replica.get()?);
        Some(Self {
            id: replica.id(),
            known_at: replica.tick(),
            gap_cm,
            motion,
            walk,
            tick: replica.tick(),
            stride_m: replica.velocity_m_per_tick(),
            body: flying_to_cm.is_none().then(|| Walker::new(&motion, walk)),
            flying_to_cm,
            upcoming: upcoming.map(|it| (it.step(replica.tick()), it.pace)),
        })
    }

    fn step(&mut self, clock: Clock, walls: &Walls, barriers: &[Obstacle], bodies: &impl Solids) {
        let (from, body) = (self.motion.position, self.motion.body);
        let steps_left = self.upcoming.map_or(1, |(step, _)| step.saturating_sub(clock.tick) + 1);
        let mut is_standing = self.body.is_some();
        if let Some((_, pace)) = self.upcoming.take_if(|_| steps_left == 1) {
            is_standing = pace.is_some();
            self.motion.speed = pace.map_or(self.motion.speed, |pace| pace.speed);
            let heading = pace.and_then(|pace| pace.heading);
            // A goal that is known is a better guide than the heading towards it.
            self.walk = heading.map_or(Walk::Stay, |it| self.walk.goal_cm().map_or(Walk::Along(it), Walk::To));
        }
        if let Some(to_cm) = self.flying_to_cm {
            let landing_cm = is_standing.then(|| landing_place(to_cm, body, walls, barriers, bodies)).flatten();
            let at_cm = landing_cm.unwrap_or(from.cm() + (to_cm - from.cm()) / steps_left as i32);
            (self.motion.position, is_standing) = (Position::at(at_cm), landing_cm.is_some());
            self.flying_to_cm.take_if(|_| is_standing);
        } else if self.walk != Walk::Stay {
            self.motion = step(self.motion, self.walk, clock, walls, &(bodies, barriers));
        }
        (self.tick, self.stride_m) = (clock.tick, self.motion.position.metres() - from.metres());
        self.body = is_standing.then(|| Walker::new(&self.motion, self.walk));
    }
}
