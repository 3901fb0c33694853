//! How bots and benchmark players walk: straight on, turning somewhere new every second or two.

use std::time::Duration;

use rand::{Rng, RngExt};
use tickwright_sim::{Heading, Input, Walk};

#[derive(Default)]
pub(crate) struct Wanderer {
    input: Input,
    turn_at: Duration,
}

impl Wanderer {
    pub fn input(&mut self, now: Duration, random: &mut impl Rng) -> Input {
        if now >= self.turn_at {
            let heading = Heading::new(random.random());
            self.input = Input { walk: Walk::Along(heading), facing: heading.into(), ..Input::default() };
            self.turn_at = now + Duration::from_millis(random.random_range(1000..2000));
        }
        self.input
    }
}
