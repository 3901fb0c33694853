//! Tickwright's deterministic world.
