//! What a player asks of the server besides moving and casting. Each arrives once, and a refusal comes as a [`Notice`].

use tickwright_net::{
    Event, MAIL_BYTES_MAX, Schema,
    wire::{Answered, Callable, Channel, Message, Named, Notice, ReliableMessage, Request, Value},
};
use tickwright_sim::Progress;

use crate::{Client, Session};

impl Session {
    /// Sends a request. If it is too long to send, or too many are waiting, that comes back as [`Notice::Refused`].
    pub fn request(&mut self, request: &Request) {
        if let Err(why) = self.try_request(request) {
            self.notices.push(Notice::Refused(why));
        }
    }

    fn try_request(&mut self, request: &Request) -> Result<(), String> {
        let message = ReliableMessage::new(request).ok_or("that is too long")?;
        if self.mailbox.backlog_bytes() >= MAIL_BYTES_MAX {
            return Err("the server is not keeping up".into());
        }
        self.mailbox.send(message);
        Ok(())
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
        self.send_packed(M::NAME, |schema| Message::new(message, schema)).map(drop)
    }

    /// The same, for a client that lacks the type. It also fails if the value does not fit the server's schema.
    pub fn send_value(&mut self, name: &str, value: &Value) -> Result<(), String> {
        self.call_value(name, value).map(drop)
    }

    /// Makes one of the game's calls, and gives its number. It gets exactly one [`Answered`] event, which quotes that.
    pub fn call<C: Callable>(&mut self, call: &C) -> Result<u32, String> {
        match self.send_packed(C::NAME, |schema| Message::new(call, schema))? {
            0 => Err(format!("the game has `{}` as a message, which has no answer", C::NAME)),
            number => Ok(number),
        }
    }

    /// The same, for a client that lacks the type. A message that is no call is sent too, and has the number 0.
    pub fn call_value(&mut self, name: &str, value: &Value) -> Result<u32, String> {
        self.send_packed(name, |schema| Message::of_value(name, value, schema))
    }

    /// The answer to a call, if it is among the [`events`](Self::events) of the last update.
    pub fn answer<C: Callable>(&self, call: u32) -> Option<Result<C::Answer, String>> {
        let read = |event: &Event| if let Event::Happened(it) = event { it.get::<Answered<C>>() } else { None };
        self.events().iter().filter_map(read).find(|answered| answered.call == call).map(|answered| answered.result)
    }

    fn send_packed(
        &mut self,
        name: &str,
        pack: impl FnOnce(&Schema) -> Result<Message, String>,
    ) -> Result<u32, String> {
        let schema = &self.content().ok_or("you are not in the world yet")?.schema;
        let message = pack(schema)?;
        let Some(answer_kind) = schema.answer_kind(name) else {
            self.request(&Request::Message(message));
            return Ok(0);
        };
        let number = self.stream.next_call();
        self.session.try_request(&Request::Call(number, message))?;
        self.stream.await_answer(answer_kind);
        Ok(number)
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
