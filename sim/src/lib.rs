//! Tickwright's deterministic world.
//!
//! A [`Space`] is one bevy_ecs world on one map. Its next state is a function of its present state, the
//! [`Command`]s applied to it and a seeded generator: nothing here reads a clock, a socket or a file.
//! [`Rules`] says which systems run and what is saved, for built-in features and a game's own alike.
//!
//! Movement is also a plain function, [`step`], which a client calls to predict exactly what the server will do.

mod clock;
mod command;
mod events;
mod grid;
mod interest;
mod movement;
mod rules;
mod save;
mod space;
mod terrain;
mod unit;

pub use clock::{Clock, Tick};
pub use command::{Command, CommandError, NewUnit};
pub use events::{Happenings, Herald, Reach};
pub use interest::{Cell, HYSTERESIS_CM, InterestGrid};
pub use movement::{
    BANK_MS, Body, FINE_PER_CM, Facing, Gait, Goal, Heading, INPUT_LEAD_MS_MAX, Input, Motion, Obstacle, Pilot,
    Position, Solids, Speed, Walk, step,
};
pub use rules::{Phase, Rules, Stopwatch, Untimed};
pub use save::LoadError;
pub use space::{Random, Space, Stage};
pub use terrain::{Terrain, Walls};
pub use unit::{Arrived, Health, Kind, Mana, MaxHealth, MaxMana, Name, Roster, Team, UnitId};
