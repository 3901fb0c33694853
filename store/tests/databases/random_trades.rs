//! Random trades, saves, rejections and crashes that lose the journal. The database always has each item once.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tickwright_store::Urgency::*;
use tickwright_store::*;

use crate::harness::*;
use crate::trading::*;

const NAMES: [&str; 4] = ["ann", "bob", "cat", "dan"];
const ITEMS_EACH: u32 = 5;
const TICKS: u64 = 300;

#[derive(Clone, Serialize, Deserialize)]
struct Bag {
    items: Vec<u32>,
    last_delivery: u64,
    /// The database rejects the document while this is set.
    is_cursed: bool,
}

struct Game {
    store: Stepped,
    players: BTreeMap<String, (u64, Bag)>,
    unanswered: usize,
}

struct Random(u64);

impl Random {
    fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % end
    }
}

impl Game {
    fn start(database: &Database) -> Self {
        let mut game = Self { store: Stepped::open(database, "a"), players: BTreeMap::new(), unanswered: 0 };
        game.step(NAMES.map(claim).into(), 0);
        game.step(game.save_all(0), 0);
        game
    }

    fn bag(&mut self, name: &str) -> &mut Bag {
        &mut self.players.get_mut(name).unwrap().1
    }

    fn capture(&self, name: &str) -> CharacterSave {
        let (tenure, bag) = &self.players[name];
        let document = serde_json::to_string(bag).unwrap();
        CharacterSave { last_delivery: bag.last_delivery, ..character(name, *tenure, &document) }
    }

    fn save_all(&self, tick: u64) -> Vec<Request> {
        NAMES.map(|name| Request::Save { save: self.capture(name), tick, urgency: Routine }).into()
    }

    fn step(&mut self, requests: Vec<Request>, synced_tick: u64) {
        for answer in self.store.0.step(requests, Some(synced_tick)) {
            match answer {
                Answer::Claimed { name, tenure, document, .. } => {
                    let first = ITEMS_EACH * NAMES.iter().position(|&it| it == name).unwrap() as u32;
                    let new = Bag { items: (first..first + ITEMS_EACH).collect(), last_delivery: 0, is_cursed: false };
                    self.players.insert(name, (tenure, document.map_or(new, |it| serde_json::from_str(&it).unwrap())));
                }
                Answer::Delivered { name, deliveries } => {
                    let bag = self.bag(&name);
                    for Delivery { number, goods } in deliveries {
                        if number == bag.last_delivery + 1 {
                            bag.last_delivery = number;
                            bag.items.push(goods.json.parse().unwrap());
                        }
                    }
                }
                Answer::Transacted { .. } => self.unanswered -= 1,
                Answer::Saved { .. } => {}
                other => panic!("{other:?}"),
            }
        }
    }

    fn trade(&mut self, id: u128, tick: u64, pair: [&str; 2], operations: Vec<Operation>) -> Request {
        let mut parcels = Vec::new();
        for [from, to] in [pair, [pair[1], pair[0]]] {
            parcels.extend(self.bag(from).items.pop().map(|item| parcel(from, to, &item.to_string())));
        }
        self.unanswered += 1;
        let givers = pair.map(|name| self.capture(name)).into();
        Request::Commit { givers, commits: vec![Commit { id, parcels, operations }], tick }
    }

    fn stored_items(&self) -> Vec<u32> {
        let contents = self.store.0.contents().unwrap();
        let bags = contents.documents.values().map(|it| serde_json::from_str::<Bag>(it).unwrap());
        let on_their_way = contents.deliveries.values().flatten().map(|it| it.goods.json.parse::<u32>().unwrap());
        let mut items: Vec<_> = bags.flat_map(|bag| bag.items).chain(on_their_way).collect();
        items.sort_unstable();
        items
    }
}

#[test]
fn no_item_is_ever_doubled_or_lost() {
    let all = Vec::from_iter(0..ITEMS_EACH * NAMES.len() as u32);
    for seed in 0..3 {
        let database = Database::new();
        let mut random = Random(seed);
        let mut game = Game::start(&database);
        let _veto = database.reject("UPDATE ON characters", "NEW.document LIKE '%true%'");
        for tick in 1..=TICKS {
            let mut requests = Vec::new();
            for index in 0..random.below(5) {
                let first = random.below(NAMES.len());
                let [name, other] =
                    [first, first + 1 + random.below(NAMES.len() - 1)].map(|it| NAMES[it % NAMES.len()]);
                match random.below(8) {
                    0 => game.bag(name).is_cursed = random.below(2) == 0,
                    1 => requests.push(fetch(name, game.bag(name).last_delivery)),
                    2..=4 => {
                        let urgency = [Routine, Progress][random.below(2)];
                        requests.push(Request::Save { save: game.capture(name), tick, urgency });
                    }
                    kind => {
                        let conflict = (kind == 5).then(|| remove("absent", Some(1)));
                        let id = u128::from(tick) << 8 | index as u128;
                        requests.push(game.trade(id, tick, [name, other], Vec::from_iter(conflict)));
                    }
                }
            }
            game.step(requests, tick.saturating_sub(random.below(4) as u64));
            assert_eq!(game.stored_items(), all, "seed {seed}, tick {tick}");
            if random.below(40) == 0 {
                drop(game);
                game = Game::start(&database);
            }
        }

        NAMES.iter().for_each(|name| game.bag(name).is_cursed = false);
        game.step(game.save_all(TICKS + 1), TICKS + 1);
        assert_eq!(game.stored_items(), all, "seed {seed}");
        assert_eq!((game.unanswered, game.store.0.has_waiting_writes()), (0, false), "seed {seed}");
    }
}
