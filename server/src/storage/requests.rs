//! The requests that the host has yet to pass to the store.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tickwright_store::{CharacterSave, Commit, Operation, Request, Urgency};

use super::document::Document;

#[derive(Default)]
pub(crate) struct StoreRequests {
    /// Without a store, every character is new, and nothing is saved.
    pub has_store: bool,
    /// That of the journal's present page. A write waits until its page is synced.
    pub mark: u64,
    /// Whether players wait for one of the writes.
    pub is_urgent: bool,
    waiting: Vec<Request>,
    fetches: Vec<(String, u64)>,
}

/// A character at one moment, ready to be written.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Save {
    pub name: String,
    pub tenure: u64,
    pub mark: u64,
    pub document: Arc<Document>,
}

impl From<Save> for CharacterSave {
    fn from(Save { name, tenure, document, .. }: Save) -> Self {
        let last_delivery = document.character.last_delivery;
        Self { name, tenure, last_delivery, document: Box::new(move || document.write()) }
    }
}

impl StoreRequests {
    pub fn push(&mut self, request: Request) {
        self.waiting.extend(self.has_store.then_some(request));
    }

    pub fn save(&mut self, save: Save, urgency: Urgency) {
        self.push(Request::Save { tick: save.mark, save: save.into(), urgency });
    }

    pub fn release(&mut self, name: &str, tenure: u64) {
        self.push(Request::Release { name: name.into(), tenure });
    }

    pub fn transact(&mut self, id: u128, operations: Vec<Operation>) {
        self.push(Request::Transact { id, tick: self.mark, operations });
    }

    pub fn commit(&mut self, givers: Vec<Save>, commits: Vec<Commit>, mark: u64) {
        self.is_urgent = true;
        self.push(Request::Commit { givers: givers.into_iter().map(Into::into).collect(), commits, tick: mark });
    }

    /// Asks for a character's deliveries after the one with this number.
    pub fn fetch(&mut self, name: &str, last_delivery: u64) {
        self.fetches.extend(self.has_store.then(|| (name.into(), last_delivery)));
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn take(&mut self) -> Vec<Request> {
        if !self.fetches.is_empty() {
            self.waiting.push(Request::Fetch { after: std::mem::take(&mut self.fetches) });
        }
        std::mem::take(&mut self.waiting)
    }
}
