//! Tools that drive a server: the test [`Harness`], the [`lab`], [`duel`], [`bots`] and the [`mod@bench`].

mod arguments;
#[allow(missing_docs)]
pub mod bench;
pub mod bots;
pub mod duel;
mod grid;
mod harness;
pub mod lab;
mod metronome;
pub mod page;
mod simulated_socket;
mod spread;

pub use arguments::player_count;
pub use grid::draw_grid;
pub use harness::{Hackable, Harness, Player};
pub use metronome::Metronome;
pub use simulated_socket::SimulatedSocket;
pub use spread::{Spread, rounded};
