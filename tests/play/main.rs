//! Real clients and a real server, joined in memory by seeded links. Every counter starts 100 below its wrap.

mod absurd;
mod convergence;
mod decoding;
mod events;
mod feel;
mod goals;
mod inputs;
mod messages;
mod oversize;
mod pace;
mod replication;
mod riders;
mod rig;
mod secrets;
mod sessions;
mod snapshots;
