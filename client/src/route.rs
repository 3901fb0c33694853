//! Click-to-move. The client finds its own way, and sends each corner as the point to walk to, so it is predicted.

use glam::{IVec2, Vec2};
use tickwright_sim::{Body, Obstacle, Tick, Walk};

use crate::Client;

#[derive(Default)]
pub(crate) struct Route {
    /// The next one last.
    corners_cm: Vec<IVec2>,
    /// The first step of the walk that the game last asked for.
    asked_at: Tick,
}

impl Client {
    /// Walks to a point by the shortest way round walls, gates and raised walls, and says whether there is one.
    ///
    /// If there is none, or one ceases to be, the unit stops. A portal, a teleport or a respawn ends the walk too.
    pub fn go_to(&mut self, point_m: Vec2) -> bool {
        self.route.asked_at = self.session.newest_step() + 1;
        self.find_route(point_m)
    }

    pub(crate) fn set_walk(&mut self, walk: Walk) {
        if std::mem::replace(&mut self.session.input.walk, walk) != walk {
            self.route.asked_at = self.session.newest_step() + 1;
        }
    }

    /// A goal that was given before the server moved the unit elsewhere would lead it back, as into the same portal.
    pub(crate) fn end_goal_from_before(&mut self, placed_at: Tick) {
        if self.session.input.walk.goal_cm().is_some() && self.route.asked_at < placed_at {
            self.session.input.walk = Walk::Stay;
        }
    }

    fn find_route(&mut self, point_m: Vec2) -> bool {
        let corners_cm = Walk::to(point_m).goal_cm().and_then(|goal_cm| {
            let (from_cm, body, barriers) = self.footing()?;
            self.scene.as_ref()?.predictor.terrain.route(from_cm, goal_cm, body, &barriers).corners_cm
        });
        self.route.corners_cm = corners_cm.unwrap_or_default();
        self.route.corners_cm.reverse();
        self.session.input.walk = self.route.corners_cm.last().map_or(Walk::Stay, |&corner_cm| Walk::To(corner_cm));
        !self.route.corners_cm.is_empty()
    }

    /// What is left of the way that [`go_to`](Self::go_to) found.
    pub fn route_m(&self) -> impl Iterator<Item = Vec2> {
        self.route.corners_cm.iter().rev().map(|corner_cm| corner_cm.as_vec2() / 100.0)
    }

    pub(crate) fn follow_route(&mut self) {
        // Any other way of walking ends it.
        if self.route.corners_cm.last().copied() != self.session.input.walk.goal_cm() {
            self.route.corners_cm.clear();
        }
        let Some((at_cm, body, barriers)) = self.route.corners_cm.first().and_then(|_| self.footing()) else { return };
        let (Some(scene), corners_cm) = (&self.scene, &mut self.route.corners_cm) else { return };
        let is_clear = |to_cm| scene.predictor.terrain.is_way_clear(at_cm, to_cm, body, &barriers);
        while corners_cm.last() == Some(&at_cm) || matches!(corners_cm[..], [.., after_cm, _] if is_clear(after_cm)) {
            corners_cm.pop();
        }
        match corners_cm.last() {
            None => self.session.input.walk = Walk::Stay,
            Some(&next_cm) if is_clear(next_cm) => self.session.input.walk = Walk::To(next_cm),
            // It has been pushed aside, or something has closed.
            Some(_) => {
                let goal_m = corners_cm[0].as_vec2() / 100.0;
                self.find_route(goal_m);
            }
        }
    }

    fn footing(&self) -> Option<(IVec2, Body, Vec<Obstacle>)> {
        let barriers = self.barriers().map(|(_, barrier)| barrier.obstacle).collect();
        Some((self.scene.as_ref()?.predictor.predicted_cm()?, self.own()?.get()?, barriers))
    }
}
