//! The server's dealings with the store: claiming characters, saving them, and passing on its worlds' transactions.

use std::{
    collections::HashMap,
    ops::Bound::{Excluded, Unbounded},
    time::Duration,
};

use tickwright_sim::{Character, Command, Receipt};
use tickwright_store::{Answer, RecordError, Refusal, Request, Urgency};

use super::{
    Change, Server, ZoneId,
    ledger::{Departure, Presence},
    stored::Stored,
};

/// Every character is saved this often, a few in each tick.
const SAVE_INTERVAL_S: u32 = 5;
/// A claim that no session has wanted for this long is given back.
const CLAIM_TIME_MAX: Duration = Duration::from_secs(1);
/// How long after its last save a session can be resumed.
const RESUMABLE_TIME: Duration = Duration::from_secs(600);

#[derive(Default)]
pub(super) struct Custodian {
    /// Without a store, every character is new, and nothing is saved or journalled.
    pub is_keeping: bool,
    pub requests: Vec<Request>,
    /// The characters between the store and the world, each with when it was last wanted.
    claims: HashMap<String, (Claim, Duration)>,
    transactions: HashMap<u128, (ZoneId, Receipt)>,
    /// Routine saves go round the residents in order of name.
    last_saved: String,
    owed_saves: f32,
}

pub(super) enum Claim {
    Asked,
    Held { tenure: u64, stored: Box<Stored> },
    Refused { reason: String, may_pass: bool },
}

impl Server {
    /// The state of the claim on a character that is not in the world, which this makes if there is none.
    pub(super) fn claim(&mut self, name: &str) -> &Claim {
        let Custodian { is_keeping, requests, claims, .. } = &mut self.custodian;
        let (claim, wanted_at) = claims.entry(name.into()).or_insert_with(|| {
            requests.extend(is_keeping.then(|| Request::Claim { name: name.into() }));
            let new = || Claim::Held { tenure: 0, stored: Box::new(Stored::new(Character::default())) };
            (if *is_keeping { Claim::Asked } else { new() }, Duration::ZERO)
        });
        *wanted_at = self.now;
        claim
    }

    pub(super) fn hold(&mut self, name: String, tenure: u64, stored: Stored) {
        self.custodian.claims.insert(name, (Claim::Held { tenure, stored: Box::new(stored) }, self.now));
    }

    pub(super) fn end_claim(&mut self, name: &str) {
        self.custodian.claims.remove(name);
    }

    pub(super) fn release_unwanted_claims(&mut self) {
        let is_unwanted = |_: &String, (claim, wanted_at): &mut (Claim, Duration)| {
            !matches!(claim, Claim::Asked) && *wanted_at + CLAIM_TIME_MAX < self.now
        };
        let mut unwanted: Vec<_> = self.custodian.claims.extract_if(is_unwanted).collect();
        unwanted.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        for (name, (claim, _)) in unwanted {
            self.leave_groups(&name);
            if let Claim::Held { tenure, .. } = claim {
                self.ask_store(Request::Release { name, tenure });
            }
        }
    }

    /// A resident as it would be saved, unless a game's system has removed its unit.
    pub(super) fn stored(&self, name: &str) -> Option<Stored> {
        let resident = self.ledger.residents.get(name)?;
        let zone = self.zones.get(resident.zone)?;
        let mut stored = Stored::new(zone.space.character(resident.unit).ok()?);
        (stored.space, stored.instance) = (Some(zone.address.space.to_string()), zone.address.instance.clone());
        (stored.login, stored.resumable_until_s) =
            (Some(resident.custody.login), (self.now + RESUMABLE_TIME).as_secs());
        Some(stored)
    }

    pub(super) fn save(&mut self, name: &str, urgency: Urgency) {
        let resident =
            self.ledger.residents.get(name).filter(|it| self.custodian.is_keeping && it.presence != Presence::InDoubt);
        if let Some((resident, stored)) = resident.and_then(|resident| Some((resident, self.stored(name)?))) {
            self.write(name, Departure { tenure: resident.custody.tenure, mark: self.mark(), stored }, urgency);
        }
    }

    pub(super) fn write(&mut self, name: &str, Departure { tenure, mark, stored }: Departure, urgency: Urgency) {
        let document = Box::new(move || stored.write());
        self.ask_store(Request::Save { name: name.into(), tenure, tick: mark, document, urgency });
    }

    pub(super) fn save_some(&mut self) {
        let interval_ticks = SAVE_INTERVAL_S * self.content.game.settings.tick_hz;
        self.custodian.owed_saves += self.ledger.residents.len() as f32 / interval_ticks as f32;
        while self.custodian.is_keeping && self.custodian.owed_saves >= 1.0 {
            self.custodian.owed_saves -= 1.0;
            let later = self.ledger.residents.range::<str, _>((Excluded(&*self.custodian.last_saved), Unbounded));
            let Some(name) = later.chain(&self.ledger.residents).next().map(|(name, _)| name.clone()) else { break };
            self.save(&name, Urgency::Routine);
            self.custodian.last_saved = name;
        }
    }

    /// Passes on what a world has newly asked of the store.
    pub(super) fn send_transactions(&mut self, zone: ZoneId) {
        for (receipt, id, operations) in self.zones[zone].take_transactions() {
            self.custodian.transactions.insert(id, (zone, receipt));
            self.ask_store(Request::Transact { id, tick: self.mark(), operations });
            if !self.custodian.is_keeping {
                let outcome = Err(RecordError::Invalid("this server has no store".into()));
                self.take_answer(Answer::Transacted { id, outcome });
            }
        }
    }

    pub(super) fn ask_store(&mut self, request: Request) {
        self.custodian.requests.extend(self.custodian.is_keeping.then_some(request));
    }

    /// What is to be sent to the store.
    pub(crate) fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.custodian.requests)
    }

    pub(crate) fn take_answer(&mut self, answer: Answer) {
        match answer {
            Answer::Claimed { name, tenure, document } => {
                match document.map_or(Ok(Stored::new(Character::default())), |document| Stored::read(&document)) {
                    Ok(stored) => self.hold(name, tenure, stored),
                    Err(why) => {
                        tracing::error!(?name, "a saved character cannot be read, and is left as it is: {why:#}");
                        self.ask_store(Request::Release { name: name.clone(), tenure });
                        self.refuse(name, Refusal::Unreadable);
                    }
                }
            }
            Answer::Refused { name, why } => self.refuse(name, why),
            Answer::Reclaimed { name, tenure } if self.is_held(&name, tenure) => {
                self.drop_player(&name, self.linger_ms)
            }
            Answer::Saved { name, tenure, tick } => self.settle_departure(name, tenure, tick),
            Answer::Lost { name, tenure } => {
                if self.is_held(&name, tenure) {
                    tracing::warn!(?name, "a character has moved on without this server, which lets it go");
                    self.let_go_of(&name);
                }
                self.settle_departure(name, tenure, u64::MAX);
            }
            Answer::Transacted { id, outcome } => {
                if let Some((zone, receipt)) = self.custodian.transactions.remove(&id)
                    && self.zones.get(zone).is_some()
                {
                    drop(self.command(zone, &Command::Answer(receipt, outcome)));
                }
                self.ask_store(Request::Forget { id, tick: self.mark() });
            }
            Answer::Reclaimed { .. } => {}
        }
    }

    fn is_held(&self, name: &str, tenure: u64) -> bool {
        self.ledger.residents.get(name).is_some_and(|resident| resident.custody.tenure == tenure)
    }

    fn refuse(&mut self, name: String, why: Refusal) {
        let (reason, may_pass) = (why.to_string(), matches!(why, Refusal::Unavailable | Refusal::Full));
        self.custodian.claims.insert(name, (Claim::Refused { reason, may_pass }, self.now));
    }

    fn settle_departure(&mut self, name: String, tenure: u64, mark: u64) {
        if self
            .ledger
            .departures
            .get(&name)
            .is_some_and(|departure| departure.tenure == tenure && departure.mark <= mark)
        {
            self.change(Change::Saved(name));
        }
    }
}
