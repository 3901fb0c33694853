//! The built-in tables on small maps.

use std::sync::Arc;

pub use tickwright::{
    client::{Channel, Client, Notice, Request, Target},
    data::{Bounds, Camp, Destination, Gate, Portal, Shape, SpaceDef},
};

pub use crate::play::*;

pub fn bounds(min_m: [f32; 2], max_m: [f32; 2]) -> Bounds {
    let [min_cm, max_cm] = [min_m, max_m].map(|at_m| (Vec2::from(at_m) * 100.0).as_ivec2());
    Bounds { min_cm, max_cm }
}

pub fn camp(unit: &str, count: u32, at_m: [f32; 2]) -> Camp {
    let team = Camp::DEFAULT_TEAM.into();
    Camp {
        name: None,
        bounds: bounds(at_m, at_m),
        unit: unit.into(),
        count,
        team,
        patrol_cm: vec![],
        is_patrol_a_loop: false,
    }
}

pub fn portal(min_m: [f32; 2], max_m: [f32; 2], to: &str, at_m: [f32; 2]) -> Portal {
    Portal { bounds: bounds(min_m, max_m), to: to.into(), at: Some(Destination::Place(bounds(at_m, at_m).min_cm)) }
}

/// An open square where players start at (10, 10).
pub fn ground(side_m: u32) -> Map {
    let mut map = Map::open(side_m, side_m);
    map.starts.push(Start { bounds: bounds([10.0, 10.0], [10.0, 10.0]), team: None });
    map
}

pub fn wall(map: &mut Map, from_m: [f32; 2], to_m: [f32; 2]) {
    let Bounds { min_cm, max_cm } = bounds(from_m, to_m);
    map.add_shape(Shape { points_cm: vec![min_cm, max_cm], closed: false });
}

/// The maps in order of name, the first of which is where players start.
pub fn world(maps: impl IntoIterator<Item = (&'static str, Map)>) -> Game {
    let mut game = Game::built_in();
    let space = |(name, map): (&str, Map)| SpaceDef {
        is_pvp: true,
        name: name.into(),
        map: Arc::new(map),
        view: game.settings.view,
        is_instanced: name == "dungeon",
    };
    game.spaces = maps.into_iter().map(space).collect();
    game.settings.first_space = game.spaces[0].name.clone();
    game
}

/// Each has a portal to the next along its east side, and the last leads back to the first.
pub fn ring(names: [&'static str; 3]) -> Game {
    world((0..3).map(|index| {
        let mut map = ground(30);
        map.portals.push(portal([20.0, 0.0], [22.0, 30.0], names[(index + 1) % 3], [10.0, 15.0]));
        (names[index], map)
    }))
}

pub fn cross(harness: &mut Harness, player: usize, to: &str) {
    harness.client(player).walk(Vec2::X);
    assert!(harness.run_until(ms(5000), |harness| harness.space_of(player) == Some(to)), "it did not get to {to}");
    harness.client(player).walk(Vec2::ZERO);
    harness.run(ms(500));
}

pub fn make_party(harness: &mut Harness, host: (usize, &str), guest: (usize, &str)) {
    for (player, request) in [(host.0, Request::Invite(guest.1.into())), (guest.0, Request::Accept(host.1.into()))] {
        harness.client(player).request(&request);
        harness.run(ms(1000));
    }
}

/// With one player, `ada`, of this class.
pub fn alone(map: Map, class: &str, link: Conditions) -> Harness {
    let mut harness = Harness::new(&app(), world([("a", map)]), 1);
    harness.join(of_class("ada", class), link);
    harness
}

pub fn of_class(name: &str, class: &str) -> Ticket {
    Ticket { unit: Some(class.into()), ..Ticket::named(name) }
}

pub trait Living {
    fn client(&mut self, player: usize) -> &mut Client;
    /// In the first space, asleep or not.
    fn all(&mut self, kind: &str) -> Vec<UnitId>;
    fn health(&mut self, unit: UnitId) -> u32;
    fn cast(&mut self, player: usize, skill: &str, target: Target);
    fn notices(&mut self, player: usize) -> Vec<Notice>;
    fn space_of(&self, player: usize) -> Option<&str>;
    /// Makes a character as good as unkillable.
    fn toughen(&mut self, name: &str);
}

impl Living for Harness {
    fn client(&mut self, player: usize) -> &mut Client {
        &mut self.players[player].client
    }

    fn all(&mut self, kind: &str) -> Vec<UnitId> {
        let (kind, world) = (Kind(self.server.content().game.tables.units.find(kind).unwrap()), self.space().world());
        world
            .resource::<Roster>()
            .iter()
            .filter(|(_, entity)| world.get(*entity) == Some(&kind))
            .map(|it| it.0)
            .collect()
    }

    fn health(&mut self, unit: UnitId) -> u32 {
        self.unit(unit).get::<Health>().unwrap().0
    }

    fn cast(&mut self, player: usize, skill: &str, target: Target) {
        let skill = self.client(player).skill(skill).unwrap();
        self.client(player).cast(skill, target);
        self.run_frame(player);
    }

    /// Those since the last call.
    fn notices(&mut self, player: usize) -> Vec<Notice> {
        let notice = |event| if let Event::Notice(notice) = event { Some(notice) } else { None };
        self.players[player].events.drain(..).filter_map(notice).collect()
    }

    fn space_of(&self, player: usize) -> Option<&str> {
        self.players[player].client.own().and(self.players[player].client.space()).map(|space| &*space.name)
    }

    fn toughen(&mut self, name: &str) {
        let (space, unit) = self.server.locate(name).unwrap();
        let entity = space.entity(unit).unwrap();
        space.world_mut().entity_mut(entity).insert((Health(1 << 30), MaxHealth(1 << 30)));
    }
}
