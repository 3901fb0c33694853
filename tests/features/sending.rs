use tickwright::{
    prelude::*,
    realm::{InstanceClosed, TransferFailed},
    sim::{Roster, Steering, TransferTo},
};

use crate::{
    component,
    rig::{BAD, Living, PERFECT, Target, ms, of_class},
    start, unit_of, wait_until_playing,
};

#[derive(Resource, Default, Serialize, Deserialize)]
struct Log(Vec<String>);

fn app() -> App {
    let open = |In(call): In<BackendCall<String>>, mut orders: RealmOrders| {
        let instance = orders.open_instance(&call.body, &3u32);
        orders.tell_space(&call.body, Some(&instance), "welcome".to_owned());
        Ok::<_, String>(instance)
    };
    let close = |In(call): In<BackendCall<String>>, mut orders: RealmOrders| {
        orders.close_instance("dungeon", &call.body);
        Ok::<_, String>(())
    };
    let note_opening = |_: In<Opened>, instance: Res<Instance>, mut log: ResMut<Log>| {
        log.0.push(format!("{:?} {:?}", instance.name(), instance.parameters::<u32>()));
    };
    let app = App::default().resource::<Log>().on(note_opening);
    app.receive(|In(line): In<String>, mut log: ResMut<Log>| log.0.push(line)).realm(|realm| {
        realm
            .resource::<Log>()
            .endpoint("open", open)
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
    assert_eq!(*log, ["dungeon closed", "that instance of `dungeon` has closed"]);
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

#[test]
fn pets_and_a_mount_come_along() {
    let (mut harness, home_cm) = with_ada("healer");
    let ada = unit_of(&harness, "ada");
    harness.command("ada", Command::RunGroup { unit: ada, group: "spirit_wolf".into(), by: ada }).unwrap();
    let horse = harness.command("ada", Command::Spawn(Box::new(NewUnit::at("horse", home_cm + 100)))).unwrap();
    harness.run(ms(1000));
    harness.cast(0, "ride", Target::Unit(horse));
    harness.run(ms(2500));
    let unit_counts = |harness: &Harness| {
        Vec::from_iter(harness.server.spaces().map(|it| it.world().resource::<Roster>().iter().len()))
    };
    assert_eq!(unit_counts(&harness), [3]);

    send(&mut harness, "ada", "dungeon", None);
    assert_eq!(unit_counts(&harness), [0, 3]);
    let mount = component::<Steering>(&harness, "ada").unwrap().unit;
    let own = harness.client(0).own().unwrap();
    assert_eq!((own.id(), &*own.row().unwrap().id), (mount, "horse"));
    send_back(&mut harness, "ada");
    assert_eq!(unit_counts(&harness), [3, 0]);
    harness.crash(0.0);
    wait_until_playing(&mut harness, 1);
    assert_eq!(unit_counts(&harness), [3, 0]);
}
