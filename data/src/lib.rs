//! Tickwright's game files, compiled to one validated value.
//!
//! A [`Game`] holds the settings, tables and maps. It is immutable, serialisable, in a stable order and free of
//! file names, so equal games have equal bytes however their files were saved.
//!
//! The `files` feature adds the readers: `Game::load`, `Game::reload`, `Game::built_in` and `Map::load`. The `watch`
//! feature adds `Watcher`, which reloads a game whenever it is saved.

mod decoded;
mod extensions;
#[cfg(feature = "files")]
mod files;
mod game;
mod limits;
mod map;
mod origin;
mod panics;
mod tables;

pub use extensions::Extensions;
#[cfg(feature = "watch")]
pub use files::Watcher;
#[cfg(feature = "files")]
pub use files::{Errors, Problem, Reloaded, hint};
pub use game::{Game, Settings, SpaceDef, View};
pub use limits::*;
pub use map::{Bounds, Camp, Destination, Gate, Map, Portal, Shape, Start};
pub use origin::GameOrigin;
pub use panics::catch_panic;
pub use tables::*;
