//! What a game's own rules are written with: handlers, timers, orders, and ways to find units and rows.

mod game_events;
mod handlers;
mod messages;
mod orders;
mod rows;
mod timers;
mod units;

pub use game_events::{Damaged, GameEvent, Joined, Left, Opened, Performed, Sent};
pub(crate) use game_events::{join, leave};
pub(crate) use handlers::emit;
pub(crate) use messages::receive;
pub use orders::Orders;
pub use rows::Rows;
pub use timers::Timers;
pub use units::Units;

use crate::Rules;

pub(crate) fn register(rules: &mut Rules) {
    rules.resource::<orders::Failures>();
}
