//! What a player asks of the server besides moving and casting. Each arrives once, and a refusal comes as an event.

use std::ffi::c_char;

use tickwright_client::{Channel, Request};

use crate::{TwClient, TwResult, handles::with_client, memory::read_text};

/// Who hears what is said.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TwChannel {
    /// Those within 25 m.
    Nearby,
    /// The speaker's party.
    Party,
    /// Everyone.
    World,
    /// One character.
    Whisper,
    /// A group that the game has put the speaker in.
    Group,
}
checked!(TwChannel: Nearby, Party, World, Whisper, Group);

impl From<&Channel> for TwChannel {
    fn from(channel: &Channel) -> Self {
        match channel {
            Channel::Nearby => Self::Nearby,
            Channel::Party => Self::Party,
            Channel::World => Self::World,
            Channel::Whisper(_) => Self::Whisper,
            Channel::Group(_) => Self::Group,
        }
    }
}

/// What to ask for.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TwRequest {
    /// Asks the character of that name into the player's party, or to make one.
    Invite,
    /// Takes up the invitation of the character of that name.
    Accept,
    /// For the leader: removes the member of that name.
    Expel,
    /// Leaves the party.
    LeaveParty,
    /// Puts a free point into the attribute of that name.
    SpendPoint,
    /// Gives up control of a mount or a possessed unit.
    LetGo,
}
checked!(TwRequest: Invite, Accept, Expel, LeaveParty, SpendPoint, LetGo);

/// Says a line of up to 200 characters on a `TwChannel`. It comes back to the speaker too.
///
/// `to` is the name of the character or the group. On other channels it is not read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_say(client: TwClient, channel: u32, to: *const c_char, text: *const c_char) -> TwResult {
    // SAFETY: the crate's contract for text.
    let read = |text, name| unsafe { read_text(text, name) };
    with_client(client, |client| {
        let channel = match TwChannel::from_number(channel)? {
            TwChannel::Nearby => Channel::Nearby,
            TwChannel::Party => Channel::Party,
            TwChannel::World => Channel::World,
            TwChannel::Whisper => Channel::Whisper(read(to, "to")?.into()),
            TwChannel::Group => Channel::Group(read(to, "to")?.into()),
        };
        client.say(channel, read(text, "text")?);
        Ok(0)
    })
}

/// Makes a `TwRequest`. `name` is read only by those that speak of one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_request(client: TwClient, request: u32, name: *const c_char) -> TwResult {
    // SAFETY: the crate's contract for text.
    let name = || unsafe { read_text(name, "name") };
    with_client(client, |client| {
        match TwRequest::from_number(request)? {
            TwRequest::Invite => client.request(&Request::Invite(name()?.into())),
            TwRequest::Accept => client.request(&Request::Accept(name()?.into())),
            TwRequest::Expel => client.request(&Request::Expel(name()?.into())),
            TwRequest::LeaveParty => client.request(&Request::LeaveParty),
            TwRequest::SpendPoint => client.spend_point(name()?),
            TwRequest::LetGo => client.request(&Request::LetGo),
        }
        Ok(0)
    })
}
