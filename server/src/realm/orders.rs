//! How the realm's systems act on players and spaces.

use bevy_ecs::{prelude::*, system::SystemParam};
use serde::{Serialize, de::DeserializeOwned};
use tickwright_net::wire::{Named, Notice, pack};
use tickwright_sim::{Envelope, Json, TransferTo};

use super::events::ForPlayer;
use crate::{address::Address, directory::OPENED_PREFIX, seeds::Seeds};

/// The system parameter through which the realm reaches players and spaces.
///
/// The server carries the orders out in turn, at the end of the tick. One for a character that has left does nothing.
#[derive(SystemParam)]
pub struct RealmOrders<'w> {
    queue: ResMut<'w, RealmOrderQueue>,
    seeds: ResMut<'w, Seeds>,
}

/// Which players are sent something. Only those who are connected get it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum To {
    /// The player of this character.
    Player(String),
    /// The members of this group.
    Group(String),
    /// This character, and those within a distance of it.
    Near {
        /// The character.
        name: String,
        /// The distance.
        reach_cm: u32,
    },
    /// All on this server.
    Everyone,
}

/// A name stands for [`To::Player`].
impl<Name: AsRef<str> + ?Sized> From<&Name> for To {
    fn from(name: &Name) -> Self {
        Self::Player(name.as_ref().into())
    }
}

/// The server empties it after each tick, so it is not saved.
#[derive(Resource, Default)]
pub struct RealmOrderQueue(pub(crate) Vec<RealmOrder>);

pub(crate) enum RealmOrder {
    Notify(To, Notice),
    Event(To, &'static str, Vec<u8>),
    Open(Address, Json),
    Close(Address),
    Transfer(String, TransferTo),
    Kick { name: String, reason: String },
    ToSpace(Address, Envelope),
    ToEverySpace(Envelope),
    ToSpaceOf(String, Envelope),
}

impl RealmOrders<'_> {
    /// Opens a new instance of a space, and gives its name. Its systems read `parameters` from their `Instance`.
    ///
    /// Characters can be sent there at once. It closes after a minute with nobody in it.
    ///
    /// # Panics
    /// If JSON cannot hold the parameters.
    pub fn open_instance<T: Serialize + DeserializeOwned>(&mut self, space: &str, parameters: &T) -> String {
        let parameters = Json::checked(parameters)
            .unwrap_or_else(|why| panic!("`{space}` cannot be opened with these parameters: {why}"));
        let instance = format!("{OPENED_PREFIX}{}", self.unique_name());
        self.give(RealmOrder::Open(Address::new(space, Some(&instance)), parameters));
        instance
    }

    /// Sends everyone in an instance back. One that the realm has opened then closes.
    pub fn close_instance(&mut self, space: &str, instance: &str) {
        self.give(RealmOrder::Close(Address::new(space, Some(instance))));
    }

    /// Moves a character to another space, as [`Orders::send_to`](tickwright_sim::Orders::send_to) does.
    pub fn send_to(&mut self, name: &str, space: &str, instance: Option<&str>) {
        let to = TransferTo::Space { space: space.into(), instance: instance.map(String::from) };
        self.give(RealmOrder::Transfer(name.into(), to));
    }

    /// Moves a character back to where it was before it was sent into an instance, or else to the first space.
    pub fn send_back(&mut self, name: &str) {
        self.give(RealmOrder::Transfer(name.into(), TransferTo::Back));
    }

    /// Takes a character out of the world, and tells its player why.
    pub fn kick(&mut self, name: &str, reason: &str) {
        self.give(RealmOrder::Kick { name: name.into(), reason: reason.into() });
    }

    /// Sends players an event of a type that [`App::event`](crate::App::event) has registered. It arrives reliably.
    pub fn tell<E: Named>(&mut self, to: impl Into<To>, event: E) {
        self.give(RealmOrder::Event(to.into(), E::NAME, pack(&event)));
    }

    /// Sends players a built-in notice, such as a line of chat.
    pub fn notify(&mut self, to: impl Into<To>, notice: Notice) {
        self.give(RealmOrder::Notify(to.into(), notice));
    }

    /// Sends a message to a space that is open, or to an instance that the realm is opening.
    pub fn tell_space<T: Serialize>(&mut self, space: &str, instance: Option<&str>, message: T) {
        self.give(RealmOrder::ToSpace(Address::new(space, instance), Envelope::of(&message)));
    }

    /// Sends a message to every open space.
    pub fn tell_every_space<T: Serialize>(&mut self, message: T) {
        self.give(RealmOrder::ToEverySpace(Envelope::of(&message)));
    }

    /// Sends a message to the space that a character is in, where a handler of [`ForPlayer<T>`] gets it.
    pub fn tell_space_of<T: Serialize>(&mut self, name: &str, message: T) {
        let message = Envelope::named(std::any::type_name::<ForPlayer<T>>(), &message);
        self.give(RealmOrder::ToSpaceOf(name.into(), message));
    }

    /// 16 hexadecimal digits that nobody can guess, and that do not repeat after a restart.
    pub fn unique_name(&mut self) -> String {
        format!("{:016x}", self.seeds.draw())
    }

    fn give(&mut self, order: RealmOrder) {
        self.queue.0.push(order);
    }
}
