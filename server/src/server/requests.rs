//! What players ask for by letter, chat above all, within limits on length and rate.

use std::time::Duration;

use tickwright_net::{
    ClientId,
    wire::{Channel, Malformed, Notice, ReliablePacket, Request},
};
use tickwright_sim::Command;

use super::Server;
use crate::{allowance::Rate, text};

const EARSHOT_CM: i32 = 2500;
const REQUESTS: Rate = Rate { interval: Duration::from_millis(50), burst: 40 };
const CHAT: Rate = Rate { interval: Duration::from_secs(1), burst: 5 };
/// For everyone together, since each costs a datagram to every player.
const WORLD_CHAT: Rate = Rate { interval: Duration::from_millis(200), burst: 10 };

impl Server {
    pub(super) fn receive_post(&mut self, client: ClientId, post: ReliablePacket) -> Result<(), Malformed> {
        let Some(session) = self.sessions.rouse(client) else { return Ok(()) };
        for letter in session.details.mailbox.receive(self.now, post) {
            if let Err(reason) = self.grant(client, letter.open()?) {
                drop(self.circulate(vec![client], &Notice::Refused(reason)));
            }
        }
        Ok(())
    }

    fn grant(&mut self, client: ClientId, request: Request) -> Result<(), String> {
        let Some(session) = self.sessions.get_mut(client) else { return Ok(()) };
        if !session.details.requests.spend(REQUESTS, self.now) {
            return Err("you are asking for too much at once".into());
        }
        let name = &session.details.ticket.name.clone();
        let resident = self.ledger.residents.get(name).filter(|resident| resident.client() == Some(client));
        let (zone, unit) =
            resident.map(|resident| (resident.zone, resident.unit)).ok_or("you are not in the world yet")?;
        let schema = self.content.schema.clone();
        let mut command = |command| self.command(zone, &command).map(drop).map_err(|error| error.to_string());
        match request {
            Request::Spend(attribute) => command(Command::Spend(unit, attribute)),
            Request::LetGo => command(Command::LetGo(unit)),
            Request::Message(message) => {
                let name = message.check(&schema)?.into();
                command(Command::Message { from: unit, name, bytes: message.bytes })
            }
            Request::Say { channel, text } => self.say(client, name, channel, &text),
            Request::Invite(guest) => self.invite(name, &guest),
            Request::Accept(host) => self.accept(client, name, &host),
            Request::Expel(member) => self.expel(name, &member),
            Request::LeaveParty => {
                self.leave_party(name);
                Ok(())
            }
        }
    }

    fn say(&mut self, client: ClientId, from: &str, channel: Channel, text: &str) -> Result<(), String> {
        let text = text::chat_line(text)?;
        if !self.sessions.get_mut(client).is_some_and(|session| session.details.chat.spend(CHAT, self.now)) {
            return Err("you are talking too fast".into());
        }
        if channel == Channel::World && !self.world_chat.spend(WORLD_CHAT, self.now) {
            return Err("too many are talking to the world".into());
        }
        let (groups, speaker) = (&self.ledger.groups, &self.ledger.residents[from]);
        let names: Vec<&str> = match &channel {
            Channel::Nearby => self.zones[speaker.zone].space.characters_near(speaker.unit, EARSHOT_CM),
            Channel::Party => groups.members(groups.party_of(from).ok_or("you are in no party")?).collect(),
            Channel::World => Vec::new(),
            Channel::Whisper(to) if self.client_of(to).is_none() => return Err("nobody of that name is playing".into()),
            Channel::Whisper(to) => [from].into_iter().chain(Some(&**to).filter(|&to| to != from)).collect(),
            Channel::Group(group) if groups.of(from).any(|own| own == group) => groups.members(group).collect(),
            Channel::Group(_) => return Err("you are not in that group".into()),
        };
        let clients = match channel {
            Channel::World => self.ledger.residents.values().filter_map(|resident| resident.client()).collect(),
            _ => names.into_iter().filter_map(|name| self.client_of(name)).collect(),
        };
        self.circulate(clients, &Notice::Chat { channel, from: from.into(), text })
    }
}
