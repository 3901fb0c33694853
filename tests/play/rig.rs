//! What the tests share: small games, units to move by hand, and the check that a client agrees with the server.

use std::collections::{BTreeMap, BTreeSet};
pub use std::time::Duration;

pub use glam::{Vec2, ivec2, vec2};
pub use rand::{RngExt, SeedableRng};
pub use rand_pcg::Pcg64Mcg;
pub use tickwright::{
    App, Harness, Player,
    client::{Endpoint, Error, Event},
    data::{Bounds, Game, Map, Start, UnitRow},
    ecs::{prelude::*, world::EntityWorldMut},
    net::{Audience, Conditions, Ticket, packed},
    sim::{Command, Name, *},
};

pub const PERFECT: Conditions =
    Conditions { rtt_ms: 0.0, jitter_ms: 0.0, loss_percent: 0.0, duplicate_percent: 0.0, reorder_percent: 0.0 };
pub const BAD: Conditions = Conditions { rtt_ms: 150.0, jitter_ms: 15.0, loss_percent: 5.0, ..PERFECT };
pub const DEAD: Conditions = Conditions { loss_percent: 100.0, ..PERFECT };

pub fn rtt(rtt_ms: f64) -> Conditions {
    Conditions { rtt_ms, ..PERFECT }
}

pub fn ms(ms: u64) -> Duration {
    Duration::from_millis(ms)
}

/// A game's own component, seen by everyone.
#[derive(Component, Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Poison {
    pub stacks: u8,
    pub note: String,
}
packed!(Poison { stacks, note });

/// A game's own event.
#[derive(Debug, PartialEq)]
pub struct Shout(pub u32, pub String);
packed!(Shout(number, words));

pub fn app() -> App {
    App::default().replicate::<Poison>(Audience::Everyone).event::<Shout>()
}

/// Players are men, at 6 m/s. A player whose team is named `N` starts at `starts_m[N]`.
pub fn game(mut map: Map, starts_m: &[[f32; 2]]) -> Game {
    for (index, &at_m) in starts_m.iter().enumerate() {
        let at_cm = (Vec2::from(at_m) * 100.0).as_ivec2();
        map.starts.push(Start { bounds: Bounds { min_cm: at_cm, max_cm: at_cm }, team: Some(index.to_string()) });
    }
    let man = UnitRow { mana: 70, ..UnitRow::new("man") };
    let wolf = UnitRow { health: 40, mana: 5, speed_cm_per_s: 9000, ..UnitRow::new("wolf") };
    Game::new(vec![man, wolf, UnitRow { health: 250, speed_cm_per_s: 300, ..UnitRow::new("boar") }])
        .with_map("test", map)
}

/// An open field of seven cells by seven, with a player at each place.
pub fn field(starts_m: &[[f32; 2]], conditions: Conditions, seed: u64) -> Harness {
    join_all(Harness::new(&app(), game(Map::open(224, 224), starts_m), seed), starts_m.len(), conditions)
}

pub fn join_all(mut harness: Harness, count: usize, conditions: Conditions) -> Harness {
    for index in 0..count {
        harness.join(ticket(index), conditions);
    }
    harness.run(ms(1000));
    harness
}

pub fn ticket(index: usize) -> Ticket {
    Ticket { team: Some(index.to_string()), ..Ticket::named(format!("player-{index}")) }
}

pub trait Rig {
    fn space(&mut self) -> &mut Space;
    fn run_tick(&mut self);
    fn own_id(&self, player: usize) -> UnitId;
    fn assert_agrees(&mut self, player: usize, context: &str);

    fn unit(&mut self, unit: UnitId) -> EntityWorldMut<'_> {
        let entity = self.space().entity(unit).unwrap();
        self.space().world_mut().entity_mut(entity)
    }

    fn at_m(&mut self, unit: UnitId) -> Vec2 {
        self.unit(unit).get::<Position>().unwrap().metres()
    }

    fn spawn(&mut self, kind: &str, at_m: Vec2) -> UnitId {
        let spawn = NewUnit { kind: kind.into(), near_cm: Some((at_m * 100.0).as_ivec2()), ..NewUnit::default() };
        self.space().apply(&Command::Spawn(Box::new(spawn))).unwrap()
    }

    /// Has a unit that no client plays take one step in the next tick.
    fn push(&mut self, unit: UnitId, walk: Walk, facing: u8) {
        let step = self.space().clock().tick + 1;
        self.space().apply(&Command::Possess(unit)).unwrap();
        self.space()
            .apply(&Command::Input { unit, step, input: Input { walk, facing: Facing(facing), ..Input::default() } })
            .unwrap();
    }

    fn shout(&mut self, reach: Reach, number: u32, length: usize) {
        EventBuffer::tell(self.space().world_mut(), reach, Shout(number, "a".repeat(length)));
    }
}

impl Rig for Harness {
    fn space(&mut self) -> &mut Space {
        self.server.space_mut(0)
    }

    fn run_tick(&mut self) {
        let tick = self.server.last_tick();
        self.run_until(ms(200), |harness| harness.server.last_tick() > tick);
    }

    fn own_id(&self, player: usize) -> UnitId {
        self.players[player].client.own().unwrap().id()
    }

    /// For a world at rest: the client has exactly the units in its view, with every field right, and was told so.
    fn assert_agrees(&mut self, player: usize, context: &str) {
        let own = self.own_id(player);
        let centre = *self.unit(own).get::<Cell>().unwrap();
        let world = self.server.spaces().next().unwrap().world();
        let player = &self.players[player];
        assert_eq!(player.ending, None, "{context}");

        let in_view = |entity| (world.get::<Cell>(entity).unwrap().0 - centre.0).abs().max_element() <= 1;
        let expected: BTreeMap<_, _> =
            world.resource::<Roster>().iter().filter(|(_, entity)| in_view(*entity)).collect();
        let mut shown: Vec<UnitId> = player.client.units().map(|unit| unit.id()).collect();
        shown.sort();
        assert!(shown.iter().eq(expected.keys()), "{context}: it shows {shown:?}, not {:?}", expected.keys());
        for (&id, &entity) in &expected {
            let (copy, original) = (player.client.unit(id).unwrap(), world.entity(entity));
            let position = original.get::<Position>().unwrap();
            assert_eq!(copy.at_cm(), position.cm(), "{context}: {id:?}");
            assert!(copy.at_m.distance(position.metres()) < 0.005, "{context}: {id:?} is drawn at {}", copy.at_m);
            macro_rules! compare {
                ($($type:ty),*) => {$(
                    assert_eq!(copy.get::<$type>().as_ref(), original.get::<$type>(), "{context}: {id:?}");
                )*};
            }
            compare!(Kind, Name, Team, Health, MaxHealth, Speed, Body, Facing, Gait, Goal, Poison);
            assert_eq!(copy.get::<Mana>().as_ref(), original.get::<Mana>().filter(|_| id == own), "{context}: {id:?}");
        }

        let mut entered = BTreeSet::new();
        for event in &player.events {
            match event {
                Event::Entered(unit) => assert!(entered.insert(*unit), "{context}: {unit:?} entered twice"),
                Event::Left(unit) => assert!(entered.remove(unit), "{context}: {unit:?} left without entering"),
                _ => {}
            }
        }
        assert!(entered.iter().eq(expected.keys()), "{context}: the events leave {entered:?} in view");
    }
}

/// How often a player saw a unit enter, and leave.
pub fn comings_and_goings(player: &Player, unit: UnitId) -> (usize, usize) {
    let count = |is_it: &dyn Fn(&Event) -> bool| player.events.iter().filter(|event| is_it(event)).count();
    (
        count(&|it| matches!(it, Event::Entered(id) if *id == unit)),
        count(&|it| matches!(it, Event::Left(id) if *id == unit)),
    )
}

/// The numbers of the shouts that a player heard, in order.
pub fn shouts(player: &Player) -> Vec<u32> {
    let number = |event: &Event| match event {
        Event::Happened(happening) => happening.get::<Shout>().map(|shout| shout.0),
        _ => None,
    };
    player.events.iter().filter_map(number).collect()
}
