use tickwright::{
    CallError, GroupChange,
    prelude::*,
    realm::{Connected, Transferred},
    store::Operation,
};

use crate::{
    component,
    rig::{Living, PERFECT, make_party, ms},
    start, unit_of, wait_until_playing,
};

#[derive(Resource, Default, Serialize, Deserialize)]
struct Log(Vec<String>);

#[derive(Serialize, Deserialize)]
struct Ping(Tick);

#[derive(Serialize, Deserialize)]
struct Pong(Tick);

fn realm_log(harness: &Harness) -> Vec<String> {
    harness.server.realm().world().resource::<Log>().0.clone()
}

#[test]
fn messages_of_any_type_arrive_in_the_next_tick_in_the_order_sent() {
    let ask = |_: In<Joined>, clock: Res<Clock>, mut orders: Orders| {
        orders.tell_realm(Pong(clock.tick));
        orders.tell_realm(Ping(clock.tick));
        orders.tell_realm(Pong(clock.tick));
    };
    let ping =
        |In(Ping(sent)), clock: Res<Clock>, mut log: ResMut<Log>| log.0.push(format!("ping {}", clock.tick - sent));
    let pong =
        |In(Pong(sent)), clock: Res<Clock>, mut log: ResMut<Log>| log.0.push(format!("pong {}", clock.tick - sent));
    let answer = |_: In<Ping>, clock: Res<Clock>, mut orders: RealmOrders| {
        orders.tell_every_space(Pong(clock.tick));
        orders.tell_space("a", None, Ping(clock.tick));
    };
    let app = App::default().resource::<Log>().on(ask).receive(ping).receive(pong);
    let mut harness = start(&app.realm(|realm| realm.resource::<Log>().receive(ping).receive(pong).receive(answer)));
    harness.join(Ticket::named("ada"), PERFECT);
    harness.run(ms(11_000));
    harness.crash(0.0);
    assert_eq!(realm_log(&harness), ["pong 1", "ping 1", "pong 1"]);
    assert_eq!(harness.server.find("ada").unwrap().0.world().resource::<Log>().0, ["pong 1", "ping 1"]);
}

#[test]
fn the_realm_follows_a_character_from_login_to_logout_and_reaches_it_in_its_new_space() {
    let app = App::default().realm(|realm| {
        realm
            .resource::<Log>()
            .on(|In(LoggedIn { name }), mut log: ResMut<Log>, mut orders: RealmOrders| {
                log.0.push(format!("{name} in"));
                orders.send_to(&name, "b", None);
            })
            .on(|In(it): In<Connected>, mut log: ResMut<Log>| log.0.push(format!("resumed: {}", it.is_resumed)))
            .on(|In(it): In<LoggedOut>, mut log: ResMut<Log>| log.0.push(format!("{:?}", it.cause)))
            .on(|In(it): In<Transferred>, mut log: ResMut<Log>, mut orders: RealmOrders| {
                log.0.push(format!("{} to {}", it.from.space, it.to.space));
                orders.send_to(&it.name, "a", None);
                orders.tell_space_of(&it.name, 7u64);
                if &*it.to.space == "a" {
                    orders.kick(&it.name, "enough");
                }
            })
    });
    let reward = |In(ForPlayer { message, unit }): In<ForPlayer<u64>>, mut orders: Orders| {
        orders.give_experience(unit, message);
    };
    let mut harness = start(&app.receive(reward));
    harness.connect(Ticket::named("ada"), PERFECT);
    harness.run(ms(2000));
    assert_eq!(realm_log(&harness), ["ada in", "resumed: false", "a to b", "b to a", "Kicked"]);
    assert!(harness.saved_character("ada").unwrap().contains(r#""experience":7,"#));
    assert_eq!(harness.players[0].ending.as_ref().unwrap().to_string(), "enough");
}

#[test]
fn a_panic_of_the_realm_loses_its_resources_but_no_party_and_no_transaction() {
    let note = |_: In<BackendCall<()>>, mut log: ResMut<Log>, mut records: ResMut<Records>| {
        records.transact(vec![Operation::Add { key: "notes".into(), amount: 1 }]);
        log.0.push("note".into());
        Ok::<_, String>(log.0.len())
    };
    let fail = |_: In<BackendCall<()>>| -> Result<(), String> { panic!("a bug") };
    let app = App::default().realm(|realm| realm.resource::<Log>().endpoint("note", note).endpoint("fail", fail));
    let mut harness = start(&app);
    let [ada, bea] = ["ada", "bea"].map(|name| harness.join(Ticket::named(name), PERFECT));
    make_party(&mut harness, (ada, "ada"), (bea, "bea"));
    harness.database_delay = ms(1000);
    assert_eq!(harness.call_endpoint("note", &()), Ok(1));

    harness.is_forgiving = true;
    assert!(matches!(harness.call_endpoint::<()>("fail", &()), Err(CallError::Failed(_))));
    assert!(harness.server.faults().any(|fault| fault.contains("realm") && fault.contains("a bug")));
    harness.run(ms(200));
    harness.crash(0.0);
    harness.database_delay = ms(0);
    wait_until_playing(&mut harness, 2);
    assert_eq!((realm_log(&harness), &*harness.record("notes").unwrap().value), (vec![], "1"));

    assert!(component::<PlayerInfo>(&harness, "bea").unwrap().party.is_some());
    harness.client(bea).request(&tickwright::client::Request::LeaveParty);
    harness.run(ms(500));
    assert_eq!(component::<PlayerInfo>(&harness, "ada").unwrap().party, None);
}

#[test]
fn a_space_knows_the_groups_and_the_lasting_ids_of_its_characters() {
    let enrol = |In(LoggedIn { name }), mut groups: ResMut<Groups>| groups.join("everyone", &name);
    let mut harness = start(&App::default().realm(|realm| realm.on(enrol)));
    for name in ["ada", "bea"] {
        harness.join(Ticket::named(name), PERFECT);
    }
    harness.server.change_group(GroupChange::Create { group: "guild".into() }).unwrap();
    harness.server.change_group(GroupChange::Join { group: "guild".into(), name: "ada".into() }).unwrap();
    harness.run(ms(500));
    let [ada, bea] = ["ada", "bea"].map(|name| component::<PlayerInfo>(&harness, name).unwrap());
    assert_eq!((ada.groups, bea.groups), (vec!["everyone".into(), "guild".into()], vec!["everyone".into()]));
    assert!(ada.identity.character.len() == 32 && ada.identity.character != bea.identity.character);

    harness.crash_without_journal();
    wait_until_playing(&mut harness, 2);
    assert_eq!(component::<PlayerInfo>(&harness, "ada").unwrap().identity, ada.identity);
}

#[test]
#[should_panic(expected = "Ping` is sent to the realm, but has no handler")]
fn a_message_without_a_handler_is_named() {
    let mut harness = start(&App::default().on(|_: In<Opened>, mut orders: Orders| orders.tell_realm(Ping(0))));
    harness.run(ms(100));
}

#[test]
fn a_feature_is_added_once_however_many_need_it() {
    fn gift(app: App) -> App {
        app.on(|In(Joined { unit, .. }), mut orders: Orders| orders.give_experience(unit, 1))
    }
    let of = |amount| {
        move |app: App| app.on(move |In(Joined { unit, .. }), mut orders: Orders| orders.give_experience(unit, amount))
    };
    let mut harness = start(&App::default().add(gift).add(|app| app.add(gift)).add(of(10)).add(of(20)));
    harness.join(Ticket::named("ada"), PERFECT);
    assert_eq!(component::<Progress>(&harness, "ada").unwrap().experience, 31);
}

#[test]
fn a_direct_edit_of_a_world_is_recovered() {
    let mut harness = start(&App::default());
    harness.join(Ticket::named("ada"), PERFECT);
    let ada = unit_of(&harness, "ada");
    harness.client(0).walk(Vec2::X);
    harness.run(ms(500));
    let space = harness.server.space_mut(0);
    let entity = space.entity(ada).unwrap();
    space.world_mut().entity_mut(entity).insert(Health(17));
    harness.run(ms(500));
    harness.crash(1.0);
    assert_eq!(component(&harness, "ada"), Some(Health(17)));
}
