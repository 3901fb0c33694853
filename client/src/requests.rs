//! What a player asks of the server besides moving and casting. Each arrives once, and a refusal comes as a [`Notice`].

use tickwright_net::{
    MAIL_BYTES_MAX, Schema,
    wire::{Channel, Message, Named, Notice, ReliableMessage, Request, Value},
};
use tickwright_sim::Progress;

use crate::{Client, Session};

impl Session {
    /// Sends a request. If it is too long to send, or too many are waiting, that comes back as [`Notice::Refused`].
    pub fn request(&mut self, request: &Request) {
        match ReliableMessage::new(request) {
            Some(letter) if self.mailbox.backlog_bytes() < MAIL_BYTES_MAX => self.mailbox.send(letter),
            Some(_) => self.notices.push(Notice::Refused("the server is not keeping up".into())),
            None => self.notices.push(Notice::Refused("that is too long".into())),
        }
    }
}

impl Client {
    /// Sends a request, such as one to do with the party.
    pub fn request(&mut self, request: &Request) {
        self.session.request(request);
    }

    /// Sends one of the game's own messages, which arrives once and in order. The game's answers are events.
    ///
    /// It fails if the server has no such message. One that is too long or too soon comes back as [`Notice::Refused`].
    pub fn send<M: Named>(&mut self, message: &M) -> Result<(), String> {
        self.send_packed(|schema| Message::new(message, schema))
    }

    /// The same, for a client that lacks the type. It also fails if the value does not fit the server's schema.
    pub fn send_value(&mut self, name: &str, value: &Value) -> Result<(), String> {
        self.send_packed(|schema| Message::of_value(name, value, schema))
    }

    fn send_packed(&mut self, pack: impl FnOnce(&Schema) -> Result<Message, String>) -> Result<(), String> {
        let message = pack(&self.content().ok_or("you are not in the world yet")?.schema)?;
        self.request(&Request::Message(message));
        Ok(())
    }

    /// Says something. It comes to the speaker too, as a [`Notice::Chat`].
    pub fn say(&mut self, channel: Channel, text: &str) {
        self.request(&Request::Say { channel, text: text.into() });
    }

    /// The names in the player's party, the leader first; or none.
    pub fn party(&self) -> &[String] {
        &self.session.party
    }

    /// The points that the player has yet to spend.
    pub fn free_points(&self) -> u32 {
        self.own().and_then(|own| Some(own.get::<Progress>()?.free_points(self.tables()?))).unwrap_or(0)
    }

    /// Puts a point into the attribute of this name.
    pub fn spend_point(&mut self, attribute: &str) {
        match self.tables().and_then(|tables| tables.attributes.find(attribute)) {
            Some(attribute) => self.request(&Request::Spend(attribute)),
            None => self.session.notices.push(Notice::Refused(format!("there is no attribute `{attribute}`"))),
        }
    }
}
