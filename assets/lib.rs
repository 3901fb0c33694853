//! The files of Tickwright's built-in game. They are a crate so that they go wherever a package of it goes.

/// The game's folder.
pub static GAME: include_dir::Dir<'_> = include_dir::include_dir!("$CARGO_MANIFEST_DIR/game");
