//! Tickwright's game files, compiled to one validated value.
//!
//! A [`Game`] holds the settings, tables and maps. It is immutable, serialisable, in a stable order and free of
//! file names, so equal games have equal bytes however their files were saved.

mod game;
mod limits;
mod map;
mod unit;

pub use game::{Game, Settings, SpaceDef, View};
pub use limits::*;
pub use map::{Map, Shape, Start};
pub use unit::UnitRow;
