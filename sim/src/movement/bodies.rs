//! The grid through which bodies find their neighbours. It follows every move at once, so it is never stale.

use bevy_ecs::prelude::*;
use glam::IVec2;
use tickwright_data::Map;

use crate::{
    Body, Goal, Obstacle, Solids, Stage, UnitId, Walker,
    grid::Grid,
    terrain::{Operation, Work},
};

/// Small enough for a packed crowd, and large enough that a step's reach is mostly within one bucket.
const BUCKET_CM: i32 = 512;
const NONE: u32 = u32::MAX;

/// Each bucket is a list, linked through nodes that are indexed by entity.
pub(crate) struct Bodies {
    grid: Grid,
    heads: Vec<u32>,
    nodes: Vec<Node>,
    units: Vec<(UnitId, Entity)>,
    goals_cm: Vec<Option<IVec2>>,
    /// The largest radius ever here: how far outside its bucket a body can reach.
    radius_cm_max: i32,
}

#[derive(Clone, Copy, Default)]
struct Node {
    at_cm: IVec2,
    radius_cm: u16,
    /// A body in flight, or a dead one, can be found but blocks nobody.
    is_solid: bool,
    next: u32,
}

impl FromWorld for Bodies {
    fn from_world(world: &mut World) -> Self {
        let grid = Grid::new(world.resource::<Stage>().terrain.map().bounds_cm(), BUCKET_CM);
        Self {
            grid,
            heads: vec![NONE; grid.len()],
            nodes: Vec::new(),
            units: Vec::new(),
            goals_cm: Vec::new(),
            radius_cm_max: 0,
        }
    }
}

impl Bodies {
    pub fn insert(&mut self, unit: UnitId, entity: Entity, at_cm: IVec2, body: Body, is_solid: bool) {
        let index = entity.index_u32() as usize;
        if self.nodes.len() <= index {
            self.nodes.resize(index + 1, Node::default());
            self.units.resize(index + 1, (unit, entity));
            self.goals_cm.resize(index + 1, None);
        }
        self.units[index] = (unit, entity);
        self.link(entity, at_cm);
        self.reshape(entity, body, is_solid);
    }

    /// Lays the grid over another map.
    pub fn resize(&mut self, map: &Map) {
        self.grid = Grid::new(map.bounds_cm(), BUCKET_CM);
        for mut index in std::mem::replace(&mut self.heads, vec![NONE; self.grid.len()]) {
            while let Some(&Node { at_cm, next, .. }) = self.nodes.get(index as usize) {
                self.link(self.units[index as usize].1, at_cm);
                index = next;
            }
        }
    }

    pub fn reshape(&mut self, entity: Entity, Body { radius_cm }: Body, is_solid: bool) {
        let node = &mut self.nodes[entity.index_u32() as usize];
        (node.radius_cm, node.is_solid) = (radius_cm, is_solid);
        self.radius_cm_max = self.radius_cm_max.max(radius_cm.into());
    }

    pub fn set_goal(&mut self, entity: Entity, Goal(goal_cm): Goal) {
        self.goals_cm[entity.index_u32() as usize] = goal_cm;
    }

    fn link(&mut self, entity: Entity, at_cm: IVec2) {
        let node = &mut self.nodes[entity.index_u32() as usize];
        (node.at_cm, node.next) =
            (at_cm, std::mem::replace(&mut self.heads[self.grid.bucket(at_cm)], entity.index_u32()));
    }

    pub fn remove(&mut self, entity: Entity) {
        let index = entity.index_u32();
        let Node { at_cm, next, .. } = self.nodes[index as usize];
        let mut link = &mut self.heads[self.grid.bucket(at_cm)];
        while *link != index {
            let following = *link as usize;
            link = &mut self.nodes[following].next;
        }
        *link = next;
    }

    #[inline]
    pub fn move_to(&mut self, entity: Entity, at_cm: IVec2) {
        let node = &mut self.nodes[entity.index_u32() as usize];
        if self.grid.bucket(node.at_cm) == self.grid.bucket(at_cm) {
            node.at_cm = at_cm;
        } else {
            self.remove(entity);
            self.link(entity, at_cm);
        }
    }

    /// Where a unit is, and how large.
    pub fn of(&self, entity: Entity) -> (IVec2, Body) {
        let Node { at_cm, radius_cm, .. } = self.nodes[entity.index_u32() as usize];
        (at_cm, Body { radius_cm })
    }

    /// Calls `each`, in no order, with every unit whose edge may be within reach, solid or not.
    pub fn units_near(&self, at_cm: IVec2, reach_cm: i32, mut each: impl FnMut(UnitId, Entity)) {
        self.visit(at_cm, reach_cm, |index, _, _| {
            let (unit, entity) = self.units[index as usize];
            each(unit, entity);
        });
    }

    /// Whether a new body would overlap no solid one.
    pub fn has_room(&self, at_cm: IVec2, body: Body, work: &Work) -> bool {
        let node = |index: u32| self.nodes.get(index as usize);
        let listed = |bucket: usize| std::iter::successors(node(self.heads[bucket]), |other| node(other.next));
        let blocks = |other: &Node| {
            other.is_solid && Obstacle::body(other.at_cm, Body { radius_cm: other.radius_cm }).overlaps(at_cm, body)
        };
        // In a crowd, the place's own bucket nearly always decides. Only that bucket's length counts as work, because
        // list order and `radius_cm_max` are not saved and must not affect a replay.
        let own = self.grid.bucket(at_cm);
        let mut is_blocked = false;
        for other in listed(own) {
            work.add(Operation::TestObstacle, 1);
            is_blocked = is_blocked || blocks(other);
        }
        let reach_cm = i32::from(body.radius_cm) + self.radius_cm_max;
        !is_blocked && !self.grid.any_along(at_cm, at_cm, reach_cm, |it| it != own && listed(it).any(blocks))
    }

    /// The bodies that are solid to `entity`.
    pub fn except(&self, entity: Entity) -> impl Solids {
        Others { bodies: self, own_index: entity.index_u32() }
    }

    #[inline]
    fn visit(&self, at_cm: IVec2, reach_cm: i32, mut each: impl FnMut(u32, &Node, Obstacle)) {
        let search_cm = reach_cm + self.radius_cm_max;
        self.grid.cover(at_cm - search_cm, at_cm + search_cm, |bucket| {
            let mut index = self.heads[bucket];
            while let Some(node) = self.nodes.get(index as usize) {
                let body = Obstacle::body(node.at_cm, Body { radius_cm: node.radius_cm });
                if body.may_be_within(at_cm, reach_cm) {
                    each(index, node, body);
                }
                index = node.next;
            }
        });
    }
}

struct Others<'a> {
    bodies: &'a Bodies,
    own_index: u32,
}

impl Solids for Others<'_> {
    #[inline]
    fn near(&self, at_cm: IVec2, reach_cm: i32, mut each: impl FnMut(Obstacle)) {
        self.bodies.visit(at_cm, reach_cm, |index, node, body| {
            if index != self.own_index && node.is_solid {
                each(body);
            }
        });
    }

    fn claims(&self, goal_cm: IVec2, rival: Body, mut each: impl FnMut(Obstacle)) {
        self.bodies.visit(goal_cm, rival.radius_cm.into(), |index, node, _| {
            if let Some(own_goal_cm) = self.bodies.goals_cm[index as usize]
                && index != self.own_index
            {
                let walker =
                    Walker { at_cm: node.at_cm, body: Body { radius_cm: node.radius_cm }, goal_cm: Some(own_goal_cm) };
                walker.claim(goal_cm, rival).into_iter().for_each(&mut each);
            }
        });
    }
}
