//! What the server tells the realm. Events and messages are handled in the order in which they happened.

use bevy_ecs::prelude::In;
use serde::{Deserialize, Serialize};
use tickwright_net::wire::Request;
use tickwright_sim::{Opened, Rule, Rules, TablesChanged, UnitId, register};

use crate::address::Address;

/// Something that [`RealmApp::on`](crate::RealmApp::on) can run a handler for.
pub trait RealmEvent: Sized + 'static {
    #[doc(hidden)]
    fn add_handler<M: 'static>(rules: &mut Rules, handler: impl Rule<In<Self>, M>);
}

/// A character has come into the world.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LoggedIn {
    /// Who.
    pub name: String,
}

/// A client has begun to play a character: after [`LoggedIn`], and again each time that it reconnects.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Connected {
    /// The character.
    pub name: String,
    /// Whether it continues a session, and did not bring a new token.
    pub is_resumed: bool,
}

/// A character has left the world.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LoggedOut {
    /// Who.
    pub name: String,
    /// Why.
    pub cause: LogoutCause,
}

/// Why a character has left the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LogoutCause {
    /// Its player has left, or has not come back in time.
    Left,
    /// An operator or the game has removed it.
    Kicked,
    /// Its space is being restarted or closed, or it has a new ticket. It will probably log in again at once.
    Rejoining,
}

/// A character has arrived in another space, by a portal or by an order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Transferred {
    /// Who.
    pub name: String,
    /// Where it was.
    pub from: Address,
    /// Where it is.
    pub to: Address,
}

/// A character has been sent somewhere, and stays where it was.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TransferFailed {
    /// Who.
    pub name: String,
    /// The cause, in words.
    pub why: String,
}

/// An instance that the realm opened has closed, or could not be opened.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InstanceClosed {
    /// Which.
    pub address: Address,
}

/// A player has made one of the built-in requests about chat or parties.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Requested {
    /// The character.
    pub from: String,
    /// What it asks. Its text has not been checked.
    pub request: Request,
}

/// What a space's handler takes for a message that the realm has sent to wherever a character is.
#[derive(Clone, Debug, Deserialize)]
pub struct ForPlayer<T> {
    /// What the realm has sent.
    pub message: T,
    /// The character, which was in this space at the end of the last tick.
    pub unit: UnitId,
}

macro_rules! from_server {
    ($($event:ty),+) => {$(
        impl RealmEvent for $event {
            fn add_handler<M: 'static>(rules: &mut Rules, handler: impl Rule<In<Self>, M>) {
                register::envelope(rules, std::any::type_name::<Self>(), handler);
            }
        }
    )+};
}

from_server!(LoggedIn, Connected, LoggedOut, Transferred, TransferFailed, InstanceClosed, Requested);

impl RealmEvent for Opened {
    fn add_handler<M: 'static>(rules: &mut Rules, handler: impl Rule<In<Self>, M>) {
        register::on(rules, handler);
    }
}

impl RealmEvent for TablesChanged {
    fn add_handler<M: 'static>(rules: &mut Rules, handler: impl Rule<In<Self>, M>) {
        register::on(rules, handler);
    }
}
