//! The one way to change a server from outside. Whatever comes in here is journalled.

use std::time::Duration;

use tickwright_net::{Content, wire::Notice};
use tickwright_sim::{Command, CommandError, Space, UnitId};

use crate::{
    address::ZoneId,
    calls::CallError,
    directory::{DirectoryChange, GroupChange},
    flows::{calls, departure, membership, reload},
    server::Server,
};

/// A change to a server, between two ticks.
pub enum Action {
    /// Changes the world of an open space.
    Command(ZoneId, Command),
    /// Takes a character out of the world at once.
    Kick {
        /// Who.
        name: String,
        /// What its player is told.
        reason: String,
    },
    /// Creates or deletes a group, or has a character that is in the world join or leave one.
    Group(GroupChange),
    /// Sends a notice to a group's members. It has to fit a datagram.
    Broadcast(String, Notice),
    /// Runs the game at a share of its usual pace, and has clients follow. 0 pauses it.
    SetPace(f32),
    /// Pauses the game if it is running, and has it run one more tick.
    Step,
    /// Swaps in the content of a game that `Game::reload` made from the present one, and has clients fetch it.
    Reload(Content),
    /// Calls one of the realm's endpoints.
    Call {
        /// Its name.
        endpoint: String,
        /// JSON.
        body: Vec<u8>,
        /// Gets the answer as JSON, once what the handler has done is in the journal on disk.
        respond: Box<dyn FnOnce(Result<Vec<u8>, CallError>) + Send>,
    },
}

impl Server {
    /// Carries out an action. It gives the unit that a command concerned, and otherwise [`UnitId::NONE`].
    pub fn apply(&mut self, action: Action) -> Result<UnitId, CommandError> {
        match action {
            Action::Command(ZoneId::REALM, _) => return Err(refused("no such space is open")),
            Action::Command(zone, command) => return self.zones.command(zone, &command),
            Action::Kick { name, .. } if self.directory.player(&name).is_none() => {
                return Err(refused("nobody of that name is playing"));
            }
            Action::Kick { name, reason } => departure::kick(self, &name, &reason),
            Action::Group(change) => {
                self.directory.groups().check(&change, self.directory.players()).map_err(refused)?;
                self.directory.change(DirectoryChange::Group(change));
                membership::update_spaces(self);
            }
            Action::Broadcast(group, _) if !self.directory.groups().exists(&group) => {
                return Err(refused(format!("there is no group `{group}`")));
            }
            Action::Broadcast(group, notice) => {
                let members = self.directory.groups().members(&group);
                let clients = members.filter_map(|name| self.directory.players().client_of(name));
                self.sessions.broadcast(clients, &notice).map_err(refused)?;
            }
            Action::SetPace(rate) => self.set_pace(rate),
            Action::Step => self.step(),
            Action::Reload(content) => self.reload(content),
            Action::Call { endpoint, body, respond } => calls::from_backend(self, &endpoint, &body, respond),
        }
        Ok(UnitId::NONE)
    }

    /// Short for [`Action::Kick`]. It says whether the character was in the world.
    pub fn kick(&mut self, name: &str, reason: &str) -> bool {
        self.apply(Action::Kick { name: name.into(), reason: reason.into() }).is_ok()
    }

    /// Short for [`Action::Group`].
    pub fn change_group(&mut self, change: GroupChange) -> Result<(), String> {
        self.apply(Action::Group(change)).map(drop).map_err(|error| error.to_string())
    }

    /// Short for [`Action::Broadcast`].
    pub fn broadcast(&mut self, group: &str, notice: &Notice) -> Result<(), String> {
        self.apply(Action::Broadcast(group.into(), notice.clone())).map(drop).map_err(|error| error.to_string())
    }

    /// Short for [`Action::SetPace`].
    pub fn set_pace(&mut self, rate: f32) {
        self.pace.set_rate(rate);
        self.sessions.notify_all(&Notice::Pace(self.pace.rate()));
    }

    /// Short for [`Action::Step`].
    pub fn step(&mut self) {
        if self.pace.rate() > 0.0 {
            self.set_pace(0.0);
        }
        let tick_time = Duration::from_secs(1) / self.content.game.settings.tick_hz;
        self.pace.step(tick_time);
        self.sessions.notify_all(&Notice::Stepped(tick_time));
    }

    /// Short for [`Action::Reload`].
    pub fn reload(&mut self, content: Content) {
        reload::reload(self, content);
    }

    /// One of the [`spaces`](Self::spaces), to change directly, as tests do.
    ///
    /// The journal then gets an image of the whole space, which costs far more than a command.
    pub fn space_mut(&mut self, index: usize) -> &mut Space {
        let id = self.zones.iter().nth(index).expect("so many spaces are open").id;
        self.zones.edit(id)
    }

    /// The same as [`find`](Self::find), to change the space as by [`space_mut`](Self::space_mut).
    pub fn locate(&mut self, name: &str) -> Option<(&mut Space, UnitId)> {
        let player = self.directory.player(name)?;
        Some((self.zones.edit(player.zone), player.unit))
    }
}

fn refused(why: impl Into<String>) -> CommandError {
    CommandError::Refused(why.into())
}
