//! The server's dealings with the store: claiming characters, and saving them.

use std::{
    collections::HashMap,
    ops::Bound::{Excluded, Unbounded},
    sync::Arc,
    time::Duration,
};

use tickwright_sim::{Character, Unsaved};
use tickwright_store::{Answer, Refusal, Request, Urgency};

use super::{
    Change, Server,
    faults::FaultKind,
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
    /// Each resident as it was last captured from a whole world. A recovered one has none at first.
    pub last_saves: HashMap<String, Arc<Stored>>,
    /// Routine saves go round the residents in order of name.
    last_saved: String,
    owed_saves: f32,
}

pub(super) enum Claim {
    Asked,
    Held { tenure: u64, stored: Arc<Stored> },
    Refused { reason: String, may_pass: bool },
}

impl Server {
    /// The state of the claim on a character that is not in the world, which this makes if there is none.
    pub(super) fn claim(&mut self, name: &str) -> &Claim {
        let Custodian { is_keeping, requests, claims, .. } = &mut self.custodian;
        let (claim, wanted_at) = claims.entry(name.into()).or_insert_with(|| {
            requests.extend(is_keeping.then(|| Request::Claim { name: name.into() }));
            let new = || Claim::Held { tenure: 0, stored: Arc::new(Stored::new(Character::default())) };
            (if *is_keeping { Claim::Asked } else { new() }, Duration::ZERO)
        });
        *wanted_at = self.now;
        claim
    }

    pub(super) fn hold(&mut self, name: String, tenure: u64, stored: Arc<Stored>) {
        self.custodian.claims.insert(name, (Claim::Held { tenure, stored }, self.now));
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

    /// A resident as it is to be saved, unless a game's system has removed its unit.
    ///
    /// Its last save stands in for a world that has panicked, and for each component that cannot be saved.
    pub(super) fn stored(&mut self, name: &str) -> Option<Arc<Stored>> {
        let resident = self.ledger.residents.get(name)?;
        let (zone, last_save) = (self.zones.get(resident.zone)?, self.custodian.last_saves.get(name));
        if zone.panic.is_some() {
            return last_save.cloned();
        }
        let (mut character, unsaved) = zone.space.capture(resident.unit).ok()?;
        for Unsaved { name: component, why } in unsaved {
            let message = format_args!("the saved component `{component}` of `{name}` keeps its last value: {why}");
            self.faults.note(FaultKind::Unsaved, component, message, self.now);
            let last_value = last_save?.character.components.get_key_value(component);
            character.components.extend(last_value.map(|(key, json)| (key.clone(), json.clone())));
        }
        let mut stored = Stored::new(character);
        stored.space = Some(zone.address.space.to_string());
        stored.instance = zone.address.instance.clone();
        stored.copy = zone.address.instance.is_some().then_some(zone.copy);
        stored.login = Some(resident.custody.login);
        stored.resumable_until_s = (self.now + RESUMABLE_TIME).as_secs();
        stored.saved_at_ms = self.now.as_millis() as u64;
        Some(Arc::new(stored))
    }

    pub(super) fn save(&mut self, name: &str, urgency: Urgency) {
        let resident = self.ledger.residents.get(name).filter(|resident| resident.presence != Presence::InDoubt);
        let Some(tenure) = resident.map(|resident| resident.custody.tenure) else { return };
        let Some(stored) = self.stored(name) else { return };
        self.custodian.last_saves.insert(name.into(), stored.clone());
        self.write(name, Departure { tenure, mark: self.mark(), stored }, urgency);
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

    pub(super) fn ask_store(&mut self, request: Request) {
        self.custodian.requests.extend(self.custodian.is_keeping.then_some(request));
    }

    /// What is to be sent to the store.
    pub fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.custodian.requests)
    }

    pub fn take_answer(&mut self, answer: Answer) {
        match answer {
            Answer::Claimed { name, tenure, document } => {
                match document.map_or(Ok(Stored::new(Character::default())), |document| Stored::read(&document)) {
                    Ok(stored) => self.hold(name, tenure, Arc::new(stored)),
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
            Answer::Transacted { id, outcome } => self.take_outcome(id, outcome),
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
