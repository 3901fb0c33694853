//! What a game's own rules are written with: handlers, timers, orders, and ways to find units and rows.

mod envelope;
mod game_events;
pub(crate) mod handlers;
pub(crate) mod messages;
mod orders;
pub(crate) mod rows;
pub(crate) mod timers;
mod units;

pub use envelope::Envelope;
pub use game_events::{
    Damaged, GameEvent, Joined, Killed, Left, Opened, Performed, Progressed, Sent, TablesChanged, Used,
};
pub(crate) use game_events::{join, leave};
pub(crate) use handlers::{Unhandled, emit};
pub(crate) use messages::receive;
pub use orders::Orders;
pub(crate) use orders::{Failures, note_failure};
pub use rows::Rows;
pub use timers::Timers;
pub use units::Units;

use crate::{Parts, Rules};

pub(crate) fn register(rules: &mut Rules) {
    rules.saved_part::<Unhandled>("unhandled");
    rules.has_work_while(|world| world.part::<Unhandled>().0 > 0);
}
