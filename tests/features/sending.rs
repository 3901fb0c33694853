use std::sync::Arc;

use tickwright::{
    client::Error,
    data::Game,
    ecs::entity::Entity,
    prelude::*,
    realm::{InstanceClosed, TransferFailed},
    sim::{Roster, Steering, Summoner, TransferTo},
};

use crate::{
    component,
    rig::{self, BAD, Living, PERFECT, Target, ms, of_class},
    start, town_and_dungeon, unit_of, wait_until_playing,
};

#[derive(Resource, Default, Serialize, Deserialize)]
struct Log(Vec<String>);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Load(f32);

fn app() -> App {
    let open_large = |In(call): In<BackendCall<usize>>, mut orders: RealmOrders| {
        Ok::<_, String>(orders.open_instance("dungeon", &"x".repeat(call.body)))
    };
    let open = |In(call): In<BackendCall<String>>, mut orders: RealmOrders| {
        let instance = orders.open_instance(&call.body, &3u32);
        orders.tell_space(&call.body, Some(&instance), "welcome".to_owned());
        Ok::<_, String>(instance)
    };
    let close = |In(call): In<BackendCall<String>>, mut orders: RealmOrders| {
        orders.send_to("ada", "dungeon", Some(&call.body));
        orders.close_instance("dungeon", &call.body);
        Ok::<_, String>(())
    };
    let note_opening = |_: In<Opened>, instance: Res<Instance>, mut log: ResMut<Log>| {
        log.0.push(format!("{:?} {:?}", instance.name(), instance.parameters::<u32>()));
    };
    let app = App::default().saved::<Load>("load").resource::<Log>().on(note_opening);
    app.receive(|In(line): In<String>, mut log: ResMut<Log>| log.0.push(line)).realm(|realm| {
        realm
            .resource::<Log>()
            .endpoint("open", open)
            .endpoint("open_large", open_large)
            .endpoint("close", close)
            .on(|In(it): In<InstanceClosed>, mut log: ResMut<Log>| log.0.push(format!("{} closed", it.address.space)))
            .on(|In(it): In<TransferFailed>, mut log: ResMut<Log>| log.0.push(it.why))
    })
}

fn send(harness: &mut Harness, name: &str, space: &str, instance: Option<&str>) {
    let to = TransferTo::Space { space: space.into(), instance: instance.map(String::from) };
    harness.command(name, Command::Transfer(unit_of(harness, name), to)).unwrap();
    harness.run(ms(1000));
}

fn send_back(harness: &mut Harness, name: &str) {
    harness.command(name, Command::Transfer(unit_of(harness, name), TransferTo::Back)).unwrap();
    harness.run(ms(1000));
}

fn at_cm(harness: &Harness, name: &str) -> IVec2 {
    component::<Position>(harness, name).unwrap().cm()
}

fn space_log(harness: &Harness, name: &str) -> Vec<String> {
    harness.server.find(name).unwrap().0.world().resource::<Log>().0.clone()
}

/// Ada stands away from the start of `a`.
fn with_ada(class: &str) -> (Harness, IVec2) {
    let (mut harness, home_cm) = (start(&app()), IVec2::new(3000, 4000));
    harness.join(of_class("ada", class), BAD);
    harness.command("ada", Command::Teleport(unit_of(&harness, "ada"), home_cm)).unwrap();
    harness.run(ms(1000));
    (harness, home_cm)
}

#[test]
fn an_instance_has_its_name_and_parameters_and_takes_nobody_once_closed() {
    let (mut harness, home_cm) = with_ada("mage");
    let instance: String = harness.call_endpoint("open", &"dungeon").unwrap();
    send(&mut harness, "ada", "dungeon", Some(&instance));
    assert_eq!(space_log(&harness, "ada"), [format!("Some({instance:?}) Some(3)"), "welcome".into()]);

    harness.call_endpoint::<()>("close", &instance).unwrap();
    harness.run(ms(1000));
    send(&mut harness, "ada", "dungeon", Some(&instance));
    assert_eq!((harness.space_of(0), at_cm(&harness, "ada"), harness.server.spaces().count()), (Some("a"), home_cm, 1));
    let log = &harness.server.realm().world().resource::<Log>().0;
    let has_closed = "that instance of `dungeon` has closed";
    assert_eq!(*log, [has_closed, "dungeon closed", has_closed]);
}

#[test]
fn an_instances_name_and_parameters_have_limits() {
    let (mut harness, _) = with_ada("mage");
    harness.is_forgiving = true;
    send(&mut harness, "ada", "dungeon", Some(&"x".repeat(257)));
    harness.call_endpoint::<String>("open_large", &(256 << 10)).unwrap();
    harness.run(ms(1000));
    let log = &harness.server.realm().world().resource::<Log>().0;
    assert_eq!(*log, ["an instance's name can have 256 bytes", "dungeon closed"]);
    assert!(harness.server.faults().any(|fault| fault.contains("parameters of over 262144 bytes")));
    assert_eq!(harness.server.spaces().count(), 1);
}

#[test]
fn a_space_that_the_game_lacks_is_named() {
    let (mut harness, _) = with_ada("mage");
    harness.is_forgiving = true;
    harness.call_endpoint::<String>("open", &"moon").unwrap();
    send(&mut harness, "ada", "mars", None);
    assert_eq!(harness.server.realm().world().resource::<Log>().0, ["moon closed", "the game has no space `mars`"]);
    assert_eq!((harness.server.faults().count(), harness.space_of(0)), (2, Some("a")));
}

#[test]
fn a_character_returns_to_where_it_was_before_its_first_instance() {
    let (mut harness, home_cm) = with_ada("mage");
    send(&mut harness, "ada", "dungeon", Some("first"));
    send(&mut harness, "ada", "b", Some("second"));
    assert_eq!(space_log(&harness, "ada"), [r#"Some("second") None"#]);
    send_back(&mut harness, "ada");
    assert_eq!((harness.space_of(0), at_cm(&harness, "ada")), (Some("a"), home_cm));

    send(&mut harness, "ada", "b", None);
    send_back(&mut harness, "ada");
    assert_eq!((harness.space_of(0), at_cm(&harness, "ada")), (Some("a"), IVec2::new(1000, 1000)));
}

#[test]
fn a_login_returns_to_its_instance_while_that_is_open_and_otherwise_to_where_it_was_sent_from() {
    let (mut harness, home_cm) = with_ada("mage");
    send(&mut harness, "ada", "b", Some("match"));
    for (away_ms, space) in [(1000, "b"), (70_000, "a")] {
        harness.server.kick("ada", "goodbye");
        harness.run(ms(away_ms));
        let again = harness.join(of_class("ada", "mage"), PERFECT);
        assert_eq!(harness.space_of(again), Some(space));
    }
    assert_eq!(at_cm(&harness, "ada"), home_cm);
}

#[test]
fn a_transfer_that_waits_at_a_crash_happens_afterwards() {
    let (mut harness, _) = with_ada("mage");
    let to = TransferTo::Space { space: "b".into(), instance: None };
    harness.command("ada", Command::Transfer(unit_of(&harness, "ada"), to)).unwrap();
    let tick = harness.server.last_tick();
    harness.run_until(ms(100), |harness| harness.server.last_tick() > tick);
    assert_eq!(harness.server.spaces().count(), 1);
    harness.crash(0.0);
    wait_until_playing(&mut harness, 1);
    assert_eq!(harness.space_of(0), Some("b"));
}

/// Ada has a wolf, and rides the horse Blaze.
fn with_rider(game: Game) -> Harness {
    let mut harness = Harness::with_store(&app(), game, 1);
    harness.join(of_class("ada", "healer"), BAD);
    let ada = unit_of(&harness, "ada");
    let horse = NewUnit { name: Some("Blaze".into()), ..NewUnit::at("horse", at_cm(&harness, "ada") + 100) };
    let horse = harness.command("ada", Command::Spawn(Box::new(horse))).unwrap();
    harness.command("ada", Command::RunGroup { unit: ada, group: "spirit_wolf".into(), by: ada }).unwrap();
    harness.run(ms(1000));
    harness.cast(0, "ride", Target::Unit(horse));
    harness.run(ms(2500));
    assert_eq!((unit_counts(&harness), component::<Steering>(&harness, "ada").unwrap().unit), (vec![3], horse));
    harness
}

fn unit_counts(harness: &Harness) -> Vec<usize> {
    harness.server.spaces().map(|space| space.world().resource::<Roster>().iter().len()).collect()
}

#[test]
fn pets_and_a_mount_come_along() {
    let mut harness = with_rider(town_and_dungeon());
    send(&mut harness, "ada", "dungeon", None);
    assert_eq!(unit_counts(&harness), [0, 3]);
    let mount = component::<Steering>(&harness, "ada").unwrap().unit;
    let own = harness.client(0).own().unwrap();
    assert_eq!((own.id(), own.get()), (mount, Some(Name("Blaze".into()))));
    send_back(&mut harness, "ada");
    assert_eq!(unit_counts(&harness), [3, 0]);
    harness.crash(0.0);
    wait_until_playing(&mut harness, 1);
    assert_eq!(unit_counts(&harness), [3, 0]);
}

#[test]
fn a_mount_without_room_stays_behind() {
    let (mut game, mut cupboard) = (town_and_dungeon(), rig::ground(2));
    (cupboard.starts[0].bounds.min_cm, cupboard.starts[0].bounds.max_cm) = (IVec2::splat(100), IVec2::splat(100));
    game.spaces[1].map = Arc::new(cupboard);
    let mut harness = with_rider(game);
    send(&mut harness, "ada", "b", None);
    assert_eq!((harness.space_of(0), unit_counts(&harness)[0]), (Some("b"), 1));
    send_back(&mut harness, "ada");
    assert_eq!(unit_counts(&harness), [3, 0]);
}

#[test]
fn a_pet_keeps_its_name_and_the_last_value_of_a_component_that_cannot_be_saved() {
    let mut harness = with_rider(town_and_dungeon());
    harness.is_forgiving = true;
    let world = harness.server.locate("ada").unwrap().0.world_mut();
    let wolf = world.query_filtered::<Entity, (With<Summoner>, Without<Name>)>().single(world).unwrap();
    for load in [5.0, f32::NAN] {
        let world = harness.server.locate("ada").unwrap().0.world_mut();
        world.entity_mut(wolf).insert((Load(load), Name("Fang".into())));
        harness.command("ada", Command::Save(unit_of(&harness, "ada"))).unwrap();
        harness.run(ms(100));
    }
    send(&mut harness, "ada", "b", None);
    let world = harness.server.locate("ada").unwrap().0.world_mut();
    let (load, name) = world.query::<(&Load, &Name)>().single(world).unwrap();
    assert_eq!((load.0, &*name.0), (5.0, "Fang"));
}

#[test]
fn a_long_reason_for_a_kick_is_cut_between_letters() {
    let (mut harness, _) = with_ada("mage");
    harness.server.kick("ada", &"€".repeat(2000));
    harness.run(ms(1000));
    assert_eq!(harness.players[0].ending, Some(Error::Refused("€".repeat(333))));
}
