//! The whole system from one seed: players who fight, travel, chat and come and go, bad links, reloads and crashes.
//!
//! `SIMULATION_SEEDS=FIRST..LAST` runs other seeds, and `SIMULATION_MINUTES` makes each longer.

use std::{collections::BTreeMap, sync::Arc};

use rand::seq::IndexedRandom;
use tickwright::data::Table;

use crate::{crashes::*, rig::*};

const NAMES: [&str; 8] = ["p", "q", "r", "s", "t", "u", "v", "w"];
const CLASSES: [&str; 3] = ["warrior", "mage", "healer"];

fn small_world() -> Game {
    let names = ["a", "dungeon", "wood"];
    world((0..3).map(|index| {
        let mut map = ground(70);
        wall(&mut map, [20.0, 0.0], [20.0, 12.0]);
        wall(&mut map, [20.0, 16.0], [20.0, 30.0]);
        let (bounds, triggers) = (bounds([19.5, 12.0], [20.5, 16.0]), vec![]);
        map.gates.push(Gate {
            name: None,
            bounds,
            starts_open: true,
            open_ms: Some(3000),
            closed_ms: Some(2000),
            triggers,
            team: None,
            guards: vec![],
        });
        map.camps.extend([
            camp("wolf", 3, [27.0, 20.0]),
            camp("shaman", 1, [12.0, 28.0]),
            camp("horse", 2, [8.0, 14.0]),
            camp("boar", 2, [68.0, 68.0]),
        ]);
        map.portals.push(portal([0.0, 0.0], [6.0, 6.0], names[(index + 1) % 3], [12.0, 12.0]));
        (names[index], map)
    }))
}

struct Run {
    harness: Harness,
    random: Pcg64Mcg,
    /// The newest player of each name.
    players: [usize; NAMES.len()],
    /// The most experience that the store has held for each, and the most bounties.
    saved: BTreeMap<&'static str, u64>,
    bounties: u32,
    crash_count: u32,
}

impl Run {
    fn link(&mut self) -> Conditions {
        let dreadful =
            Conditions { rtt_ms: 300.0, loss_percent: 20.0, duplicate_percent: 10.0, reorder_percent: 10.0, ..BAD };
        *[PERFECT, BAD, BAD, dreadful].choose(&mut self.random).unwrap()
    }

    fn log_in(&mut self, index: usize) {
        let link = self.link();
        self.players[index] = self.harness.connect(of_class(NAMES[index], CLASSES[index % 3]), link);
    }

    fn act(&mut self) {
        let index = self.random.random_range(0..NAMES.len());
        let (player, other) = (self.players[index], NAMES.choose(&mut self.random).unwrap().to_string());
        let (roll, link) = (self.random.random_range(0..1000), self.link());
        let (now, Self { harness, random, .. }) = (self.harness.now(), &mut *self);
        let client = harness.client(player);
        match roll {
            ..250 => _ = client.go_to(vec2(random.random_range(0.5..32.0), random.random_range(0.5..32.0))),
            250..290 => _ = client.go_to(vec2(3.0, 3.0)),
            290..850 => {
                let mut units: Vec<_> = client
                    .units()
                    .map(|unit| (unit.at_m.distance(client.own().unwrap().at_m) as u32, unit.id()))
                    .collect();
                units.sort();
                if let Some((&skill, &(_, unit))) =
                    client.skills().choose(random).zip(units[..units.len().min(4)].choose(random))
                {
                    client.cast(skill, Target::Unit(unit));
                }
            }
            850..950 => {
                let requests = [
                    Request::Invite(other.clone()),
                    Request::Accept(other),
                    Request::LetGo,
                    Request::Say { channel: Channel::World, text: "hi".into() },
                ];
                client.request(if roll == 850 { &Request::LeaveParty } else { requests.choose(random).unwrap() });
                client.spend_point("power");
            }
            950..980 => harness.players[player].set_conditions(link),
            980..985 => harness.players[player].set_conditions(DEAD),
            985..989 => {
                let Player { client, up, .. } = &mut harness.players[player];
                client.disconnect(|datagram| up.send(now, datagram));
            }
            989..992 => self.log_in(index),
            992..996 => {
                let mut game = Game::clone(&harness.server.content().game);
                let tables = Arc::make_mut(&mut game.tables);
                let tweak =
                    |(_, row): (_, &UnitRow)| UnitRow { speed_cm_per_s: random.random_range(400..700), ..row.clone() };
                tables.units = Table::new(tables.units.iter().map(tweak).collect());
                if roll >= 994 {
                    let x_m = random.random_range(7.0..30.0);
                    wall(Arc::make_mut(&mut game.spaces[roll % 3].map), [x_m, 18.0], [x_m + 1.0, 19.0]);
                }
                harness.reload(game);
            }
            _ => {
                harness.crash(random.random());
                self.crash_count += 1;
            }
        }
        if self.harness.players[self.players[index]].ending.is_some() {
            self.log_in(index);
        }
    }

    fn check(&mut self) {
        let mut present = Vec::new();
        for space in self.harness.server.spaces() {
            let (world, mut standing) = (space.world(), Vec::new());
            for unit in world.resource::<Roster>().iter().map(|(_, entity)| world.entity(entity)) {
                present.extend(
                    unit.get::<Name>().map(|name| (name.0.clone(), unit.get::<Progress>().unwrap().experience)),
                );
                assert!(unit.get::<Health>().map(|it| it.0) <= unit.get::<MaxHealth>().map(|it| it.0));
                if unit.get() == Some(&Stance::Standing) {
                    let (at_cm, &body) = (unit.get::<Position>().unwrap().cm(), unit.get::<Body>().unwrap());
                    assert!(standing[..].has_room(at_cm, body), "two bodies overlap at {at_cm}");
                    assert!(
                        world.resource::<Stage>().terrain.walls().has_room(at_cm, body),
                        "a body is in a wall at {at_cm}"
                    );
                    standing.push(Obstacle::body(at_cm, body));
                }
            }
        }
        present.sort();
        assert!(present.windows(2).all(|pair| pair[0].0 != pair[1].0), "someone is doubled: {present:?}");
        for name in NAMES {
            let document =
                self.harness.saved_character(name).map(|text| serde_json::from_str::<serde_json::Value>(text).unwrap());
            let stored = document.map_or(0, |document| document["character"]["experience"].as_u64().unwrap());
            assert!(self.saved.insert(name, stored) <= Some(stored), "the store has lost experience of {name}");
            assert!(
                present.iter().all(|(other, experience)| other != name || *experience >= stored),
                "{name} has less than was saved"
            );
        }
        assert!(std::mem::replace(&mut self.bounties, bounties(&self.harness)) <= self.bounties);
        assert_eq!(self.harness.server.malformed_packets(), 0);
    }
}

#[test]
fn the_invariants_hold_on_every_tick() {
    let setting = |name, default: &str| std::env::var(name).unwrap_or(default.into());
    let (seeds, minutes) =
        (setting("SIMULATION_SEEDS", "1..4"), setting("SIMULATION_MINUTES", "2").parse::<u64>().unwrap());
    let (first, last) =
        seeds.split_once("..").map(|(first, last)| (first.parse::<u64>().unwrap(), last.parse().unwrap())).unwrap();
    for seed in first..=last {
        println!("SIMULATION_SEEDS={seed}..{seed}");
        let harness = Harness::with_store(&app().system(Phase::Resolve, pay_bounties), small_world(), seed);
        let mut run = Run {
            harness,
            random: Pcg64Mcg::seed_from_u64(seed),
            players: [0; _],
            saved: BTreeMap::new(),
            bounties: 0,
            crash_count: 0,
        };
        (0..NAMES.len()).for_each(|index| run.log_in(index));
        for _ in 0..minutes * 60 * 30 {
            run.act();
            run.harness.run_tick();
            run.check();
        }

        // Left in peace, everyone gets back in.
        for (index, player) in run.players.into_iter().enumerate() {
            run.harness.players[player].set_conditions(DEAD);
            run.players[index] = run.harness.connect(of_class(NAMES[index], CLASSES[index % 3]), PERFECT);
        }
        run.harness.run(ms(3000));
        assert!(run.players.iter().all(|&player| run.harness.players[player].client.session().is_playing()));
        assert!(run.crash_count > 0 && run.bounties > 0 && run.saved.values().any(|&experience| experience > 0));
    }
}
