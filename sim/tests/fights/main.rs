//! Fights between players and monsters, in a space that is driven by commands and inputs.

mod evading;
mod fair_play;
mod random;
mod resets;
mod rig;
