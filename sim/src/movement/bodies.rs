//! The grid through which bodies find their neighbours. It follows every move at once, so it is never stale.

use bevy_ecs::prelude::*;
use glam::IVec2;

use crate::{Body, Obstacle, Solids, Stage, grid::Grid};

/// Small enough for a packed crowd, and large enough that a step's reach is mostly within one bucket.
const BUCKET_CM: i32 = 512;
const NONE: u32 = u32::MAX;

/// Each bucket is a list, linked through nodes that are indexed by entity.
#[derive(Resource)]
pub(crate) struct Bodies {
    grid: Grid,
    heads: Vec<u32>,
    nodes: Vec<Node>,
    /// The largest radius ever here: how far outside its bucket a body can reach.
    radius_cm_max: i32,
}

#[derive(Clone, Copy, Default)]
struct Node {
    at_cm: IVec2,
    radius_cm: u16,
    next: u32,
}

impl FromWorld for Bodies {
    fn from_world(world: &mut World) -> Self {
        let grid = Grid::new(world.resource::<Stage>().terrain.map().bounds_cm(), BUCKET_CM);
        Self { grid, heads: vec![NONE; grid.len()], nodes: Vec::new(), radius_cm_max: 0 }
    }
}

impl Bodies {
    pub fn insert(&mut self, entity: Entity, at_cm: IVec2, Body { radius_cm }: Body) {
        let index = entity.index_u32();
        if self.nodes.len() <= index as usize {
            self.nodes.resize(index as usize + 1, Node::default());
        }
        let next = std::mem::replace(&mut self.heads[self.grid.bucket(at_cm)], index);
        self.nodes[index as usize] = Node { at_cm, radius_cm, next };
        self.radius_cm_max = self.radius_cm_max.max(radius_cm.into());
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
            let body = Body { radius_cm: node.radius_cm };
            self.remove(entity);
            self.insert(entity, at_cm, body);
        }
    }

    /// The bodies that are solid to `entity`.
    pub fn except(&self, entity: Entity) -> impl Solids {
        Others { bodies: self, own_index: entity.index_u32() }
    }
}

struct Others<'a> {
    bodies: &'a Bodies,
    own_index: u32,
}

impl Solids for Others<'_> {
    #[inline]
    fn near(&self, at_cm: IVec2, reach_cm: i32, mut each: impl FnMut(Obstacle)) {
        let Bodies { grid, heads, nodes, radius_cm_max } = self.bodies;
        let search_cm = reach_cm + radius_cm_max;
        grid.cover(at_cm - search_cm, at_cm + search_cm, |bucket| {
            let mut index = heads[bucket];
            while let Some(node) = nodes.get(index as usize) {
                let other = Obstacle::body(node.at_cm, Body { radius_cm: node.radius_cm });
                if index != self.own_index && other.may_be_within(at_cm, reach_cm) {
                    each(other);
                }
                index = node.next;
            }
        });
    }
}
