//! A client that can cheat, for the lab's scenes.

use std::{
    ops::{Deref, DerefMut},
    time::Duration,
};

use tickwright_client::{Client, Endpoint, Session};
use tickwright_net::Content;

/// A [`Client`], which it dereferences to, whose payloads can be rewritten before they are sealed.
#[derive(Default)]
pub struct Hackable {
    client: Client,
    pub(crate) hack: Option<Hack>,
}

type Hack = Box<dyn Fn(&Session, &[u8]) -> Vec<u8> + Send>;

impl Endpoint for Hackable {
    fn receive(&mut self, now: Duration, payload: &[u8]) {
        self.client.receive(now, payload);
    }

    fn update(&mut self, now: Duration, mut send: impl FnMut(&[u8])) {
        let Some(hack) = &self.hack else { return self.client.update(now, send) };
        let mut honest = Vec::new();
        self.client.update(now, |payload| honest.push(payload.to_vec()));
        honest.iter().for_each(|payload| send(&hack(self.client.session(), payload)));
    }

    fn begin(&mut self, content: &Content) {
        self.client.begin(content);
    }

    fn restart(&mut self) {
        self.client.restart();
    }

    fn session(&self) -> &Session {
        self.client.session()
    }
}

impl Deref for Hackable {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl DerefMut for Hackable {
    fn deref_mut(&mut self) -> &mut Client {
        &mut self.client
    }
}
