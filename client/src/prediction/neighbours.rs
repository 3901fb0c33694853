//! The bodies nearby, stepped forward to the player's own time by the server's rule, each going on as it was.

use std::ops::RangeBounds;

use glam::{IVec2, Vec2};
use tickwright_data::RADIUS_CM_RANGE;
use tickwright_net::{Mirror, Replica};
use tickwright_sim::{Body, Gait, Motion, Obstacle, Position, Solids, Stance, Tick, UnitId, Walk, Walker, Walls, step};

/// Two who run at each other from further than this do not meet within a prediction.
const REACH_CM: i32 = 800;
/// The nearest this many. In a crowd, those behind them cannot be reached.
const NEIGHBOURS_MAX: usize = 24;

/// Within this distance of where neighbours were gathered, no other body can be met.
const WALK_CM: i32 = 200;

#[derive(Default)]
pub(super) struct Neighbours {
    /// Both in order of id.
    all: Vec<Neighbour>,
    bodies: Vec<Walker>,
    gathered_at_cm: [IVec2; 2],
}

struct Neighbour {
    id: UnitId,
    gap_cm: i32,
    motion: Motion,
    walk: Walk,
    /// The tick that `motion` is of, and how far its last step went.
    tick: Tick,
    stride_m: Vec2,
}

impl Neighbours {
    /// Starts again from what the server said of those who stand near either place.
    pub fn gather(&mut self, mirror: &Mirror, places_cm: [IVec2; 2], own: Body) {
        self.gathered_at_cm = places_cm;
        self.all.clear();
        self.all.extend(mirror.others().filter_map(|other| {
            let [a, b] = places_cm.map(|place_cm| (other.at_cm() - place_cm).abs().max_element());
            let to_centre_cm = a.min(b) - i32::from(own.radius_cm);
            let might_be_near = to_centre_cm <= REACH_CM + i32::from(*RADIUS_CM_RANGE.end());
            let body: Body = might_be_near.then(|| other.get())??;
            Some(to_centre_cm - i32::from(body.radius_cm))
                .filter(|&gap| gap <= REACH_CM)
                .and_then(|gap| Neighbour::new(other, body, gap))
        }));
        self.all.sort_unstable_by_key(|neighbour| (neighbour.gap_cm, neighbour.id));
        self.all.truncate(NEIGHBOURS_MAX);
        self.all.sort_unstable_by_key(|neighbour| neighbour.id);
        self.bodies.clear();
        self.bodies.extend(self.all.iter().map(Neighbour::body));
    }

    pub fn bodies(&self) -> &[Walker] {
        &self.bodies
    }

    /// All other standing units, for a blink that lands far from where neighbours were gathered.
    pub fn distant_bodies<'a>(&'a self, mirror: &'a Mirror, tick: Tick) -> DistantBodies<'a> {
        DistantBodies { neighbours: self, mirror, tick }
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
        for (index, neighbour) in self.all.iter_mut().enumerate() {
            if neighbour.walk == Walk::Stay || neighbour.tick >= tick || !ids.contains(&neighbour.id) {
                continue;
            }
            let others = (&self.bodies[..index], &self.bodies[index + 1..]);
            let from_m = neighbour.motion.position.metres();
            neighbour.motion =
                step(neighbour.motion, neighbour.walk, tick_hz, walls, &(&others, &(own.as_slice(), barriers)));
            (neighbour.tick, neighbour.stride_m) = (tick, neighbour.motion.position.metres() - from_m);
            self.bodies[index] = neighbour.body();
        }
    }
}

pub(super) struct DistantBodies<'a> {
    neighbours: &'a Neighbours,
    mirror: &'a Mirror,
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
                && let (Some(Stance::Standing), Some(body)) = (other.get(), other.get())
            {
                [Obstacle::body(other_cm, body)].near(at_cm, reach_cm, &mut each);
            }
        }
    }
}

impl Neighbour {
    fn new(replica: &Replica, body: Body, gap_cm: i32) -> Option<Self> {
        replica.get::<Stance>().filter(|stance| *stance == Stance::Standing)?;
        let gait @ Gait(heading) = replica.get()?;
        Some(Self {
            id: replica.id(),
            gap_cm,
            motion: Motion { position: Position::at(replica.at_cm()), heading, speed: replica.get()?, body },
            walk: Walk::resumed(gait, replica.get()?),
            tick: replica.tick(),
            stride_m: replica.velocity_m_per_tick(),
        })
    }

    fn body(&self) -> Walker {
        Walker::new(&self.motion, self.walk)
    }
}
