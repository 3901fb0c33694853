//! Real clients and a real server, joined in memory by seeded links. Every counter starts 100 below its wrap.

mod convergence;
mod decoding;
mod events;
mod feel;
mod inputs;
mod pace;
mod replication;
mod rig;
mod sessions;
mod snapshots;
