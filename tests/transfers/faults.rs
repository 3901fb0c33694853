//! A server that can be killed or made to panic, and its players.

use std::{collections::BTreeSet, time::Duration};

use tickwright::{prelude::*, sim::Roster};

use crate::rules::{self, Bag, FIRST_ITEMS};

const LINK: Conditions =
    Conditions { rtt_ms: 40.0, jitter_ms: 5.0, loss_percent: 0.0, duplicate_percent: 0.0, reorder_percent: 0.0 };

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Kill,
    /// The journal loses all that was not synced.
    PowerCut,
    KillAndDeleteJournal,
    /// In every space that has a player, after the game's handlers have run.
    SpacePanic,
    RealmPanic,
}

pub const FAULTS: [Fault; 5] =
    [Fault::Kill, Fault::PowerCut, Fault::KillAndDeleteJournal, Fault::SpacePanic, Fault::RealmPanic];

#[derive(Serialize, Deserialize)]
#[serde(crate = "tickwright::serde")]
struct Sabotage {
    is_for_realm: bool,
}

#[derive(Resource, Default, Serialize, Deserialize)]
#[serde(crate = "tickwright::serde")]
struct IsSabotaged(bool);

fn app() -> App {
    let pass_on = |In(it): In<Sabotage>, mut is_sabotaged: ResMut<IsSabotaged>, mut orders: Orders| {
        if it.is_for_realm { orders.tell_realm(it) } else { is_sabotaged.0 = true }
    };
    let explode = |is_sabotaged: Res<IsSabotaged>| assert!(!is_sabotaged.0, "sabotage");
    let arm = |_: In<Sabotage>, mut is_sabotaged: ResMut<IsSabotaged>| is_sabotaged.0 = true;
    let app = rules::app().resource::<IsSabotaged>().receive(pass_on).system(Phase::Resolve, explode);
    app.realm(|realm| realm.resource::<IsSabotaged>().receive(arm).system(explode))
}

pub struct Run {
    pub harness: Harness,
    pub names: Vec<String>,
}

impl Run {
    /// Each run needs a seed of its own, since all of them share one database on PostgreSQL.
    pub fn new(player_count: usize, seed: u64) -> Self {
        let (app, game) = (app(), app().game().unwrap());
        let mut harness = match std::env::var("TICKWRIGHT_TEST_POSTGRES") {
            Ok(url) => Harness::with_database(&app, game, seed, &url),
            Err(_) => Harness::with_store(&app, game, seed),
        };
        let names: Vec<_> = (0..player_count).map(|index| format!("p{index}s{seed}")).collect();
        names.iter().for_each(|name| _ = harness.connect(Ticket::named(name), LINK));
        let mut run = Self { harness, names };
        run.settle();
        run
    }

    pub fn tick(&mut self) {
        let tick = self.harness.server.last_tick();
        assert!(self.harness.run_until(Duration::from_secs(1), |harness| harness.server.last_tick() != tick));
        for name in &self.names {
            let is_it = |space: &&tickwright::sim::Space| {
                let mut units = space.world().resource::<Roster>().iter();
                units.any(|(unit, _)| space.get::<Name>(unit).is_some_and(|it| it.0 == *name))
            };
            assert!(self.harness.server.spaces().filter(is_it).count() <= 1, "{name} is in two spaces");
        }
    }

    pub fn suffer(&mut self, fault: Fault) {
        self.harness.is_forgiving = matches!(fault, Fault::SpacePanic | Fault::RealmPanic);
        let victims = match fault {
            Fault::Kill => return self.harness.crash(0.0),
            Fault::PowerCut => return self.harness.crash(1.0),
            Fault::KillAndDeleteJournal => return self.harness.crash_without_journal(),
            Fault::SpacePanic => &self.names[..],
            Fault::RealmPanic => &self.names[..1],
        };
        let sabotage = tickwright::sim::Envelope::of(&Sabotage { is_for_realm: fault == Fault::RealmPanic });
        for name in victims {
            let (from, bytes) = (UnitId::NONE, sabotage.bytes.clone());
            self.harness.command(name, Command::Message { from, name: sabotage.name.clone(), bytes }).unwrap();
        }
        (0..3).for_each(|_| self.tick());
        assert!(self.harness.server.faults().any(|fault| fault.contains("sabotage")));
    }

    /// Runs until everyone plays, and then for as long as the database and the links can take.
    pub fn settle(&mut self) {
        let count = self.names.len();
        let is_full = self.harness.run_until(Duration::from_secs(30), |harness| harness.server.player_count() == count);
        assert!(is_full, "{:?}", Vec::from_iter(self.harness.players.iter().map(|player| &player.ending)));
        (0..24).for_each(|_| self.tick());
    }

    pub fn get<T: Component + Clone>(&self, player: usize) -> T {
        let (space, unit) = self.harness.server.find(&self.names[player]).expect("it is in the world");
        space.get::<T>(unit).unwrap().clone()
    }

    pub fn space_of(&self, player: usize) -> &str {
        self.harness.server.find(&self.names[player]).unwrap().0.world().resource::<Stage>().name()
    }

    pub fn first_items(&self, player: usize) -> Vec<String> {
        (0..FIRST_ITEMS).map(|number| format!("gem {number} of {}", self.names[player])).collect()
    }

    /// Each player's items, which its client has to agree with.
    pub fn bags(&self) -> Vec<BTreeSet<String>> {
        let bag_of = |player: usize| {
            let bag: Bag = self.get(player);
            assert_eq!(self.harness.players[player].client.own().unwrap().get(), Some(bag.clone()));
            bag.0
        };
        self.check_each_item_is_once((0..self.names.len()).map(bag_of).collect())
    }

    /// What each would have if only the database were left: its last save, and the deliveries that this lacks.
    pub fn stored_bags(&self) -> Vec<BTreeSet<String>> {
        let database = self.harness.database().unwrap();
        let bag_of = |name: &String| {
            let character = &serde_json::from_str::<serde_json::Value>(&database.documents[name]).unwrap()["character"];
            let mut items: Vec<String> = serde_json::from_value(character["components"]["bag"].clone()).unwrap();
            for delivery in database.deliveries.get(name).into_iter().flatten() {
                assert!(delivery.number > character["last_delivery"].as_u64().unwrap());
                items.extend(serde_json::from_str::<Bag>(&delivery.goods.json).unwrap().0);
            }
            items
        };
        self.check_each_item_is_once(self.names.iter().map(bag_of).collect())
    }

    fn check_each_item_is_once(&self, bags: Vec<Vec<String>>) -> Vec<BTreeSet<String>> {
        let mut found = bags.concat();
        let mut expected: Vec<_> = (0..self.names.len()).flat_map(|player| self.first_items(player)).collect();
        found.sort();
        expected.sort();
        assert!(found == expected, "items are doubled or lost: {} of {}", found.len(), expected.len());
        bags.into_iter().map(BTreeSet::from_iter).collect()
    }
}

/// Names the case in the output of a test that fails.
pub struct Case(pub Fault, pub u64);

impl Drop for Case {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the fault was {:?}, after {} ticks", self.0, self.1);
        }
    }
}
