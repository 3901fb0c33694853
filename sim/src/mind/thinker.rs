//! What a mind knows of its own unit and its surroundings during one thought.

use std::cell::{Cell, OnceCell};

use bevy_ecs::prelude::*;
use glam::IVec2;
use rand_pcg::Pcg64Mcg;
use tickwright_data::{AiRow, Controls, Relation, Tables, UnitRow};

use super::{Decision, IDLE_THOUGHT_MS, Mind, Mode, fight, roam, threat};
use crate::{
    Actor, Allegiance, Asleep, Body, Clock, Editions, Facing, Heading, Health, Hidden, Kind, Loadout, MaxHealth,
    Obstacle, Parts, Position, Random, Roster, Side, Solids, Speed, Stage, Summoner, Team, TeamRules, Terrain, UnitId,
    combat::Fighter,
    movement::{Barriers, Bodies},
};

/// The extra cost, in looks, of reading the components of a unit that is within reach.
const CLOSE_LOOKS: u32 = 4;

/// The context of one thought, which the other modules' functions share.
///
/// A thought reads the world and changes only its own mind. All other changes go in the [`Decision`].
pub(super) struct Thinker<'a> {
    pub world: &'a World,
    pub terrain: &'a Terrain,
    pub bodies: &'a Bodies,
    barriers: &'a Barriers,
    pub tables: &'a Tables,
    pub clock: Clock,
    pub row: &'a UnitRow,
    pub ai: &'a AiRow,
    pub own: UnitRef<'a>,
    team: Option<&'a Team>,
    team_rules: TeamRules<'a>,
    pub actor: &'a Actor,
    pub speed_cm_per_s: u32,
    pub mind: &'a mut Mind,
    pub shared: &'a mut TickState,
    pub decision: Decision,
}

/// The state that all thoughts of one tick share.
pub(super) struct TickState {
    clock: Clock,
    pub random: Pcg64Mcg,
    /// The work left for route searches.
    pub route_work: i64,
    /// How many units the thoughts have looked at.
    pub looks: Cell<u32>,
    /// The standing barriers, listed when a route first needs them.
    barriers: OnceCell<Vec<Obstacle>>,
}

/// A unit, with the components that a mind reads most often.
#[derive(Clone, Copy)]
pub(super) struct UnitRef<'a> {
    pub id: UnitId,
    pub entity: EntityRef<'a>,
    pub at_cm: IVec2,
    pub body: Body,
}

impl TickState {
    pub fn new(world: &World, route_work: i64) -> Self {
        Self {
            clock: *world.resource(),
            random: world.resource::<Random>().0.clone(),
            route_work,
            looks: Cell::new(0),
            barriers: OnceCell::new(),
        }
    }
}

impl<'a> UnitRef<'a> {
    /// Returns `None` unless the unit is living and awake.
    pub fn new(entity: EntityRef<'a>) -> Option<Self> {
        Self::of(entity).filter(Self::is_active)
    }

    /// Accepts a unit that is dead or asleep too.
    pub fn of(entity: EntityRef<'a>) -> Option<Self> {
        Some(Self { id: *entity.get()?, entity, at_cm: entity.get::<Position>()?.cm(), body: *entity.get()? })
    }

    /// Whether the unit is living and awake.
    pub fn is_active(&self) -> bool {
        self.entity.get::<Health>().is_some_and(|health| health.0 > 0) && !self.entity.contains::<Asleep>()
    }

    pub fn health_permille(&self) -> u64 {
        let health = self.entity.get().map_or(0, |&Health(it)| it);
        let full = self.entity.get().map_or(1, |&MaxHealth(it)| it);
        1000 * u64::from(health) / u64::from(full.max(1))
    }

    pub fn is_invulnerable(&self) -> bool {
        self.entity.get().is_some_and(Fighter::is_invulnerable)
    }

    pub fn is_untargetable(&self) -> bool {
        self.entity.get().is_some_and(Fighter::is_untargetable)
    }

    /// Whether the unit is invulnerable for longer than a dodge.
    pub fn is_sheltered(&self, clock: Clock) -> bool {
        self.entity.get::<Fighter>().is_some_and(|fighter| fighter.is_sheltered(clock))
    }
}

impl<'a> Thinker<'a> {
    /// Returns `None` for a unit that is dead, or whose row has no `ai`.
    pub fn new(world: &'a World, entity: Entity, mind: &'a mut Mind, shared: &'a mut TickState) -> Option<Self> {
        let (editions, stage) = (world.resource::<Editions>(), world.resource::<Stage>());
        let tables = &**editions.tables();
        let entity = Some(world.entity(entity)).filter(|entity| entity.get() != Some(&Health(0)))?;
        let row = &tables.units[entity.get::<Kind>()?.0];
        Some(Self {
            world,
            terrain: &stage.terrain,
            bodies: world.part(),
            barriers: world.part(),
            tables,
            clock: shared.clock,
            row,
            ai: &tables.ais[row.ai?],
            own: UnitRef::of(entity)?,
            team: entity.get(),
            team_rules: TeamRules::new(editions, stage),
            actor: entity.get()?,
            speed_cm_per_s: entity.get().map_or(0, |speed: &Speed| speed.cm_per_s.into()),
            mind,
            shared,
            decision: Decision::default(),
        })
    }

    pub fn think(mut self) -> Decision {
        self.decision.input.facing = self.own.entity.get().copied().unwrap_or_default();
        self.decision.next_thought = self.clock.tick + self.clock.ticks_in(IDLE_THOUGHT_MS);
        match self.mind.mode {
            Mode::Returning { to_cm, until } => roam::go_back(&mut self, to_cm, until),
            _ => match threat::choose_enemy(&mut self) {
                Some(enemy) => fight::think(&mut self, enemy),
                None => roam::think(&mut self),
            },
        }
        self.decision
    }

    pub fn see(&self, unit: UnitId) -> Option<UnitRef<'a>> {
        UnitRef::new(self.world.entity(self.world.resource::<Roster>().entity(unit)?))
    }

    pub fn summoner(&self) -> Option<UnitRef<'a>> {
        self.see(self.own.entity.get::<Summoner>()?.0)
    }

    /// Where the fight began, or would begin now. A summon is leashed to its summoner.
    pub fn leash_centre_cm(&self) -> IVec2 {
        match (self.summoner(), self.mind.mode) {
            (Some(summoner), _) => summoner.at_cm,
            (None, Mode::Fighting(fight)) => fight.began_cm,
            (None, _) => self.own.at_cm,
        }
    }

    /// Calls `each`, in no order, with every other living unit within reach, measured from edge to edge.
    pub fn look_around(&self, reach_cm: u32, mut each: impl FnMut(UnitRef<'a>)) {
        self.look_at_all(reach_cm, |other| {
            if other.is_active() {
                each(other);
            }
        });
    }

    /// The same, with dead and sleeping units too.
    pub fn look_at_all(&self, reach_cm: u32, mut each: impl FnMut(UnitRef<'a>)) {
        let search_cm = reach_cm as i32 + i32::from(self.own.body.radius_cm);
        let mut looks = 0;
        self.bodies.units_near(self.own.at_cm, search_cm, |id, entity| {
            let (at_cm, body) = self.bodies.of(entity);
            looks += 1;
            if id != self.own.id && self.distance_cm(at_cm) <= f64::from(search_cm + i32::from(body.radius_cm)) {
                looks += CLOSE_LOOKS;
                each(UnitRef { id, entity: self.world.entity(entity), at_cm, body });
            }
        });
        self.shared.looks.update(|total| total.saturating_add(looks));
    }

    fn relation_to(&self, other: &UnitRef) -> Relation {
        // Comparing the teams is much cheaper than working out both sides.
        let is_on_own_side = match self.team {
            Some(team) => other.entity.get() == Some(team),
            None => Side::of_entity(other.entity) == Side::of_entity(self.own.entity),
        };
        if is_on_own_side {
            return Relation::Ally;
        }
        let both = || Allegiance::of_entity(self.own.entity).zip(Allegiance::of_entity(other.entity));
        let both = (!self.team_rules.is_free_for_all()).then(both).flatten();
        both.map_or(Relation::Enemy, |(own, other)| self.team_rules.relation(own, other))
    }

    pub fn is_ally(&self, other: &UnitRef) -> bool {
        self.relation_to(other) == Relation::Ally
    }

    pub fn is_visible_enemy(&self, other: &UnitRef) -> bool {
        self.relation_to(other) == Relation::Enemy && !other.entity.contains::<Hidden>()
    }

    /// Whether `other` is an enemy worth attacking.
    pub fn can_target(&self, other: &UnitRef) -> bool {
        self.is_visible_enemy(other) && !other.is_sheltered(self.clock)
    }

    /// Whether the monster can ever walk: it has a speed, and no permanent birth buff holds it.
    pub fn can_walk(&self) -> bool {
        let buffs = Loadout::birth_buffs_of(self.own.entity.get(), self.row);
        let mut lasting =
            buffs.iter().filter_map(|&buff| self.tables.buffs.get(buff)).filter(|it| it.duration_ms.is_none());
        self.row.speed_cm_per_s > 0
            && !lasting.any(|buff| buff.speed_permille == 0 || buff.controls.has_any(Controls::ROOT | Controls::STUN))
    }

    pub fn distance_cm(&self, to_cm: IVec2) -> f64 {
        self.own.at_cm.as_dvec2().distance(to_cm.as_dvec2())
    }

    /// The distance to another unit, from edge to edge.
    pub fn gap_cm(&self, other: &UnitRef) -> f64 {
        self.gap_from_cm(self.own.at_cm, other)
    }

    /// The gap that there would be if the monster stood at `at_cm`.
    pub fn gap_from_cm(&self, at_cm: IVec2, other: &UnitRef) -> f64 {
        at_cm.as_dvec2().distance(other.at_cm.as_dvec2()) - f64::from(self.own.body.radius_cm + other.body.radius_cm)
    }

    pub fn standing_barriers(&self) -> impl Solids + use<'a> {
        self.barriers.standing(self.clock.tick)
    }

    /// The standing barriers as a list, which route searches need.
    pub fn barriers(&self) -> &[Obstacle] {
        self.shared.barriers.get_or_init(|| self.barriers.all_standing(self.clock.tick))
    }

    pub fn is_in_sight(&self, from_cm: IVec2, to_cm: IVec2) -> bool {
        self.terrain.walls().is_in_sight(from_cm, to_cm, &self.standing_barriers())
    }

    pub fn think_again_in(&mut self, ticks: u64) {
        self.decision.next_thought = self.decision.next_thought.min(self.clock.tick + ticks);
    }

    pub fn face(&mut self, at_cm: IVec2) {
        let facing = &mut self.decision.input.facing;
        *facing = Heading::between(self.own.at_cm, at_cm).map_or(*facing, Facing::from);
    }
}
