//! The procedures that need several parts of a server. They hold no state.

mod admission;
mod arrival;
pub(crate) mod calls;
pub(crate) mod checkpoints;
mod commits;
pub(crate) mod connections;
pub(crate) mod departure;
pub(crate) mod lifecycle;
pub(crate) mod membership;
mod messages;
pub(crate) mod outputs;
pub(crate) mod packets;
mod phases;
mod portals;
mod realm_orders;
pub(crate) mod recovery;
pub(crate) mod reload;
mod requests;
mod routing;
pub(crate) mod saving;
pub(crate) mod store_answers;
mod transactions;
mod transfer;
