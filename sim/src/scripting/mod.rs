//! What a game's own rules are written with: handlers, timers, orders, and ways to find units and rows.

mod handlers;
mod messages;
mod occasions;
mod orders;
mod rows;
mod timers;
mod units;

pub(crate) use handlers::occur;
pub(crate) use messages::receive;
pub use occasions::{Damaged, Joined, Left, Occasion, Opened, Performed, Sent};
pub(crate) use occasions::{join, leave};
pub use orders::Orders;
pub use rows::Rows;
pub use timers::Timers;
pub use units::Units;

use crate::Rules;

pub(crate) fn register(rules: &mut Rules) {
    rules.resource::<orders::Failures>();
}
