//! What the realm's systems are written with.
//!
//! The realm is one more world in each server, without a map. It holds what outlives a space, such as a queue.
//! [`App::realm`](crate::App::realm) adds systems to it.

mod events;
mod orders;

pub use events::{
    Connected, ForPlayer, InstanceClosed, LoggedIn, LoggedOut, LogoutCause, RealmEvent, Requested, TransferFailed,
    Transferred,
};
pub(crate) use orders::{RealmOrder, RealmOrderQueue};
pub use orders::{RealmOrders, To};

pub use crate::{
    address::Address,
    directory::{Groups, Instances, Owner, Player, Players},
};
