//! The server's side of resuming a session: issuing passes, and reading the claims that come back.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tickwright_data::{Id, Row, Table, Tables};
use tickwright_net::{
    Pass, Ticket,
    wire::{Notice, RELIABLE_BYTES_MAX, ReliableMessage},
};
use tickwright_sim::Loadout;

/// Holds the key, which has to be the same after a restart. Without one, no session can be resumed.
#[derive(Clone, Default)]
pub struct Passes(Option<Arc<[u8]>>);

/// Rows go by name, since a restart may number them anew.
#[derive(Serialize, Deserialize)]
struct Claim {
    ticket: Ticket,
    skills: Option<Vec<String>>,
    buffs: Vec<String>,
}

impl Passes {
    /// Issues passes with this key.
    pub fn new(key: &[u8]) -> Self {
        Self(Some(key.into()))
    }

    /// The message with the pass for a login.
    pub(crate) fn issue(&self, ticket: &Ticket, login: u64, tables: &Tables) -> Option<ReliableMessage> {
        let Loadout { skills, buffs } = &ticket.loadout;
        let claim = Claim {
            ticket: Ticket { resumes: Some(login), loadout: Loadout::default(), ..ticket.clone() },
            skills: skills.as_ref().map(|skills| names(skills, &tables.skills)),
            buffs: names(buffs, &tables.buffs),
        };
        let claim = bincode::serde::encode_to_vec(claim, bincode::config::standard()).expect("it is plain data");
        ReliableMessage::new(&Notice::Pass(Pass::new(claim, self.0.as_ref()?)))
    }

    /// The ticket that a claim asks for, and the pass to seal its token with. Anyone can make a claim up, but they
    /// cannot open the answer.
    pub fn read(&self, claim: &[u8], tables: &Tables) -> Option<(Ticket, Pass)> {
        let config = bincode::config::standard().with_limit::<{ 16 * RELIABLE_BYTES_MAX }>();
        let (Claim { ticket, skills, buffs }, _) = bincode::serde::decode_from_slice(claim, config).ok()?;
        let loadout =
            Loadout { skills: skills.map(|skills| ids(&skills, &tables.skills)), buffs: ids(&buffs, &tables.buffs) };
        Some((Ticket { loadout, ..ticket }, Pass::new(claim.to_vec(), self.0.as_ref()?)))
    }
}

fn names<R: Row>(ids: &[Id<R>], table: &Table<R>) -> Vec<String> {
    ids.iter().filter_map(|&id| Some(table.get(id)?.name().into())).collect()
}

fn ids<R: Row>(names: &[String], table: &Table<R>) -> Vec<Id<R>> {
    names.iter().filter_map(|name| table.find(name)).collect()
}
