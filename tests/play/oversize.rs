//! What is too large to send is withheld, for no longer than it has to be, and the replicator says so.
//!
//! These tests carry the payloads by hand, since the harness would panic.

use tickwright::{
    client::Client,
    net::{Registry, Replicator, Withheld},
};

use crate::{rig::*, snapshots::Bench};

fn poison(bytes: usize) -> Poison {
    Poison { stacks: 1, note: "a".repeat(bytes) }
}

/// A client that sees a boar.
struct Scene {
    bench: Bench,
    client: Client,
    boar: UnitId,
}

impl Scene {
    fn new() -> Self {
        let mut bench = Bench::new();
        let boar = bench.spawn_boar(11_500);
        Self { client: bench.welcome(), bench, boar }
    }

    /// Changes the boar, and says whether the client then has its poison, and its name.
    fn seen_after(&mut self, change: impl FnOnce(&mut EntityWorldMut)) -> (bool, bool) {
        let space = self.bench.server.space_mut(0);
        let entity = space.entity(self.boar).unwrap();
        change(&mut space.world_mut().entity_mut(entity));
        for _ in 0..3 {
            self.bench.hear(&mut self.client).iter().for_each(|payload| self.client.receive(self.bench.now, payload));
        }
        let boar = self.client.unit(self.boar).unwrap();
        (boar.get::<Poison>().is_some(), boar.get::<Name>().is_some())
    }
}

#[test]
fn a_component_too_large_for_a_datagram_is_withheld_and_harms_nothing_else() {
    let mut scene = Scene::new();
    for (length, is_sent) in [(800, true), (5000, false), (3, true)] {
        let health = Health(length as u32);
        assert_eq!(scene.seen_after(|boar| _ = boar.insert((poison(length), health))), (is_sent, false));
        assert_eq!(scene.client.unit(scene.boar).unwrap().get(), Some(health));
    }
}

#[test]
fn a_games_component_gives_way_to_a_built_in_one_and_returns_when_there_is_room() {
    let mut scene = Scene::new();
    assert_eq!(scene.seen_after(|boar| _ = boar.insert(poison(820))), (true, false));
    assert_eq!(scene.seen_after(|boar| _ = boar.insert(Name("n".repeat(64)))), (false, true));
    assert_eq!(scene.seen_after(|boar| _ = boar.remove::<Name>()), (true, false));
}

#[derive(Resource)]
struct Board(String);
packed!(Board(text));

#[test]
fn the_replicator_lists_a_component_or_resource_until_it_fits_and_an_event_once() {
    let mut harness = field(&[[112.0, 112.0]], PERFECT, 1);
    let (player, boar) = (harness.own_id(0), harness.spawn("boar", vec2(115.0, 112.0)));
    let mut registry = Registry::default();
    registry.component::<Poison>(Audience::Everyone).resource::<Board>().event::<Shout>();
    let mut replicator = Replicator::new(&registry, harness.space().world_mut());
    let mut capture = |harness: &mut Harness| {
        replicator.capture(&registry, harness.space().world());
        replicator.withheld(&registry).collect::<Vec<_>>()
    };

    harness.space().world_mut().insert_resource(Board("b".repeat(2000)));
    harness.unit(boar).insert(poison(1000));
    harness.shout(Reach::Everyone, 0, 5000);
    let expected = [
        Withheld { name: "Board", unit: Some(player), bytes: 2002 },
        Withheld { name: "Poison", unit: Some(boar), bytes: 1003 },
        Withheld { name: "Shout", unit: None, bytes: 5005 },
    ];
    assert_eq!(capture(&mut harness), expected);
    assert!(expected[1].to_string().starts_with("`Poison` is too large to send: it takes 1003 bytes on unit 2"));

    harness.space().world_mut().insert_resource(EventBuffer::default());
    assert_eq!(capture(&mut harness), expected[..2]);
    harness.space().world_mut().insert_resource(Board(String::new()));
    harness.unit(boar).remove::<Poison>();
    assert_eq!(capture(&mut harness), []);
}
