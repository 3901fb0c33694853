//! Who gets a place that two are bound for: the first to come within touching of it.
//!
//! Nobody pushes, so without this two who arrive together would each keep the other off it for good.

use glam::IVec2;

use crate::{Body, Motion, Obstacle, Solids, Walk};

/// A standing unit, as others have to reckon with it.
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
    /// A unit whose last step was of this walk. If that got it nowhere, it has no goal.
    pub fn new(motion: &Motion, walk: Walk) -> Self {
        Self { at_cm: motion.position.cm(), body: motion.body, goal_cm: motion.heading.and(walk.goal_cm()) }
    }

    /// Its body at its goal, if that is `goal_cm` and it is already in the way of `rival` standing there.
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
