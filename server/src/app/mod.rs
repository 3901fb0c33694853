//! A game's code: what it adds to the built-in rules, the wire and the files.

mod builder;
mod code;
mod realm_builder;

pub use builder::{App, Distribution};
pub use code::GameCode;
pub use realm_builder::RealmApp;
