//! When two units walk to the same point, the first to come within touching distance claims it.
//!
//! Units do not push each other, so without claims two that arrive together would block each other for ever.

use glam::IVec2;

use crate::{Body, Motion, Obstacle, Solids, Walk};

/// A standing unit, as an obstacle to others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Walker {
    /// Where it is.
    pub at_cm: IVec2,
    /// How large it is.
    pub body: Body,
    /// The point that it is walking to.
    pub goal_cm: Option<IVec2>,
}

impl Walker {
    /// A unit after a step of this walk. If the step did not move it, it has no goal.
    pub fn new(motion: &Motion, walk: Walk) -> Self {
        Self { at_cm: motion.position.cm(), body: motion.body, goal_cm: motion.heading.and(walk.goal_cm()) }
    }

    /// Its body placed at `goal_cm`, if that is its own goal and it is already near enough to block `rival` there.
    pub(super) fn claim(&self, goal_cm: IVec2, rival: Body) -> Option<Obstacle> {
        let has_claimed = self.goal_cm == Some(goal_cm) && self.obstacle().overlaps(goal_cm, rival);
        has_claimed.then(|| Obstacle::body(goal_cm, self.body))
    }

    fn obstacle(&self) -> Obstacle {
        Obstacle::body(self.at_cm, self.body)
    }
}

impl Solids for [Walker] {
    fn near(&self, at_cm: IVec2, reach_cm: i32, each: impl FnMut(Obstacle)) {
        self.iter().map(Walker::obstacle).filter(|body| body.may_be_within(at_cm, reach_cm)).for_each(each);
    }

    fn claims(&self, goal_cm: IVec2, rival: Body, each: impl FnMut(Obstacle)) {
        self.iter().filter_map(|walker| walker.claim(goal_cm, rival)).for_each(each);
    }
}
