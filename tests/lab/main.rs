//! The scenes in assets/lab/, each played 200 times on a bad link.

mod bodies;
mod command_line;
mod cookbook;
mod degrading;
mod duel;
mod effects;
mod leaps;
mod rig;
mod views;
