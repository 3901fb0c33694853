//! What the tests of commits share.

use tickwright_store::*;

use crate::harness::*;

/// A store that writes only when it is asked to. Dropping it is a crash.
pub struct Stepped(pub SteppedStore);

impl Stepped {
    pub fn open(database: &Database, server: &str) -> Self {
        Self(SteppedStore::open(&database.state(server), Some(&database.url)).unwrap())
    }

    /// The server `a`, with `ann`, `bob` and `cat` in their first tenure. Each has a save that says `before`.
    pub fn with_players(database: &Database) -> Self {
        let store = Self::open(database, "a");
        for name in ["ann", "bob", "cat"] {
            store.0.step(vec![claim(name), save(name, 0, "before", Urgency::Routine)], Some(0));
        }
        store
    }

    /// A step with every tick synced.
    pub fn run(&self, requests: impl Into<Vec<Request>>) -> Vec<Answer> {
        self.0.step(requests.into(), Some(u64::MAX))
    }

    pub fn document(&self, name: &str) -> String {
        self.0.contents().unwrap().documents.remove(name).unwrap()
    }

    /// The goods that wait for a character.
    pub fn waiting(&self, name: &str) -> Vec<String> {
        let deliveries = self.0.contents().unwrap().deliveries.remove(name).unwrap_or_default();
        deliveries.into_iter().map(|delivery| delivery.goods.json).collect()
    }
}

pub fn save(name: &str, tick: u64, document: &str, urgency: Urgency) -> Request {
    Request::Save { save: character(name, 1, document), tick, urgency }
}

pub fn fetch(name: &str, last: u64) -> Request {
    Request::Fetch { after: vec![(name.into(), last)] }
}

pub fn goods(json: &str) -> Goods {
    Goods { kind: "item".into(), json: json.into() }
}

pub fn parcel(from: &str, to: &str, json: &str) -> Parcel {
    Parcel { from: Some(from.into()), to: Some(to.into()), goods: goods(json) }
}

pub fn commit(id: u128, parcels: impl Into<Vec<Parcel>>) -> Commit {
    Commit { id, parcels: parcels.into(), operations: Vec::new() }
}

/// `givers` are names and documents, each in its first tenure.
pub fn request(tick: u64, givers: &[(&str, &str)], commits: impl Into<Vec<Commit>>) -> Request {
    let givers = givers.iter().map(|(name, document)| character(name, 1, document)).collect();
    Request::Commit { givers, commits: commits.into(), tick }
}

/// `ann` gives `bob` a sword, and her document then says `after`.
pub fn gift(id: u128, tick: u64) -> Request {
    request(tick, &[("ann", "after")], [commit(id, [parcel("ann", "bob", "sword")])])
}

/// A sword of `ann` for a shield of `bob`.
pub fn swap(id: u128) -> Commit {
    commit(id, [parcel("ann", "bob", "sword"), parcel("bob", "ann", "shield")])
}

pub fn grant(id: u128, to: &str, all: &[&str]) -> Request {
    let parcels = all.iter().map(|json| Parcel { from: None, ..parcel("", to, json) });
    request(0, &[], [commit(id, Vec::from_iter(parcels))])
}

pub fn delivered(name: &str, first_number: u64, all: &[&str]) -> Answer {
    let deliveries = (first_number..).zip(all).map(|(number, json)| Delivery { number, goods: goods(json) });
    Answer::Delivered { name: name.into(), deliveries: deliveries.collect() }
}

pub fn done(id: u128) -> Answer {
    Answer::Transacted { id, outcome: Ok(Vec::new()) }
}

/// Checks that the answers are `first`, and then the failure of that commit.
#[track_caller]
pub fn assert_fails(answers: &[Answer], first: &[Answer], id: u128, complaint: &str) {
    let [rest @ .., Answer::Transacted { id: answered, outcome: Err(error) }] = answers else { panic!("{answers:?}") };
    assert_eq!((rest, *answered), (first, id));
    assert!(error.to_string().contains(complaint), "{error}");
}
