//! A client survives a server that sends numbers which no game could give.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tickwright::client::Target;

use crate::rig::*;

/// The true actors, while forged ones stand in for the snapshot.
#[derive(Resource, Default)]
struct Truth(Vec<(Entity, Actor)>);

fn numbers_in(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Number(_) => vec![value],
        Value::Array(items) => items.iter_mut().flat_map(numbers_in).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(numbers_in).collect(),
        _ => Vec::new(),
    }
}

/// The value, with one of its numbers at an extreme of some type.
fn forged<T: Serialize + DeserializeOwned>(value: &T, random: &mut impl RngExt) -> T {
    let extremes = [json!(0), json!(u16::MAX), json!(i32::MIN), json!(i32::MAX), json!(u32::MAX), json!(u64::MAX)];
    loop {
        let mut tree = json!(value);
        let mut numbers = numbers_in(&mut tree);
        *numbers.swap_remove(random.random_range(..numbers.len())) = extremes[random.random_range(..6usize)].clone();
        if let Ok(forged) = serde_json::from_value(tree) {
            return forged;
        }
    }
}

fn forge_actors(mut actors: Query<(Entity, &mut Actor)>, mut truth: ResMut<Truth>, clock: Res<Clock>) {
    let mut random = Pcg64Mcg::seed_from_u64(clock.tick);
    for (entity, mut actor) in &mut actors {
        let forged = forged(&*actor, &mut random);
        truth.0.push((entity, std::mem::replace(&mut *actor, forged)));
    }
}

fn restore_actors(mut actors: Query<&mut Actor>, mut truth: ResMut<Truth>) {
    for (entity, actor) in truth.0.drain(..) {
        *actors.get_mut(entity).unwrap() = actor;
    }
}

#[test]
fn a_client_plays_on_whatever_numbers_its_actor_holds() {
    let app = App::default().system(Phase::Think, restore_actors).system(Phase::Interest, forge_actors);
    let mut harness = Harness::new(&app, Game::built_in().with_map("test", Map::open(12, 12)), 1);
    harness.space().world_mut().init_resource::<Truth>();
    for (name, kind) in [("ada", "warrior"), ("bob", "mage"), ("eve", "healer")] {
        harness.join(Ticket { unit: Some(kind.into()), ..Ticket::named(name) }, rtt(100.0));
    }
    let mut random = Pcg64Mcg::seed_from_u64(1);
    for _ in 0..1500 {
        let (player, target) = (random.random_range(..3usize), harness.own_id(random.random_range(..3usize)));
        let client = &mut harness.players[player].client;
        let skills = client.skills();
        let skill = skills[random.random_range(..skills.len())];
        client.cooldown(skill);
        client.cast(skill, Target::Unit(target));
        harness.run(ms(100));
    }
    assert!(harness.players.iter().all(|player| player.client.session().is_playing()));
}

#[test]
fn a_client_plays_on_whatever_numbers_a_barrier_holds() {
    let mut harness = field(&[[112.0, 112.0]], rtt(100.0), 1);
    let (boar, mut random) = (harness.spawn("boar", vec2(115.0, 112.0)), Pcg64Mcg::seed_from_u64(1));
    let obstacle = Obstacle { from_cm: ivec2(11_200, 11_000), to_cm: ivec2(11_200, 11_400), radius_cm: 50 };
    let barrier = Barrier { obstacle, raised_at: 1, grace_ticks: 8, ends_at: None };
    // It enters the client's view as a barrier.
    harness.unit(boar).insert(barrier);
    for _ in 0..100 {
        harness.run(ms(100));
        harness.unit(boar).insert(forged(&barrier, &mut random));
    }
    assert!(harness.players[0].client.session().is_playing());
}
