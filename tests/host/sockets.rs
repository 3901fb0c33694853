//! The Rust client against a real server.

use std::net::UdpSocket;

use serde_json::json;
use tickwright::{
    App, Host, HostOptions,
    client::{Connection, Error, Event, Name, Team, Vec2},
    data::Game,
};

use crate::rig::*;

#[test]
fn a_guest_walks_is_seen_by_another_and_hears_of_the_shutdown() {
    play_until_the_shutdown(0);
}

#[test]
fn it_is_the_same_when_other_threads_read_and_send() {
    play_until_the_shutdown(3);
}

fn play_until_the_shutdown(thread_count: u8) {
    let host = start(&HostOptions { send_threads: thread_count, receive_threads: thread_count, ..on_free_ports() });
    let mut ada = Connection::guest(&host.listen.to_string(), "ada", SECRET).unwrap();
    ada.update().unwrap();
    let id = ada.own().unwrap().id();
    assert!(matches!(ada.events().first(), Some(Event::Entered(unit)) if *unit == id));

    let mut bob = Connection::guest(&host.listen.to_string(), "bob", SECRET).unwrap();
    let goal_m = (ada.own().unwrap().at_m + Vec2::X * 3.0).round();
    bob.walk_to(Vec2::new(64.0, 85.0));
    ada.walk_to(goal_m);
    eventually("bob sees ada arrive", || {
        [&mut ada, &mut bob].into_iter().for_each(|player| player.update().unwrap());
        bob.unit(id).filter(|unit| unit.at_m == goal_m).map(drop)
    });
    assert_eq!(bob.unit(id).unwrap().get(), Some(Name("ada".into())));
    let listed = &get(host.console, "/api/units")[0];
    assert_eq!([&listed["name"], &listed["space"], &listed["at"]], [&json!("ada"), &json!("arena"), &json!(goal_m)]);

    drop(bob);
    eventually("bob has left", || ada.update().ok().filter(|()| get(host.console, "/api/status")["players"] == 1));
    host.stop().unwrap();
    let ending = eventually("ada is told", || ada.update().err());
    assert_eq!(ending, Error::Refused("the server is shutting down".into()));
}

#[test]
fn a_backends_token_chooses_the_unit_and_team() {
    let host = start(&on_free_ports());
    let (_, grant) = request(host.console, "/api/tokens", &[], Some(r#"{"name":"梅林","unit":"mage","team":"red"}"#));
    let merlin = Connection::with_token(grant["token"].as_str().unwrap()).unwrap();
    let own = merlin.own().unwrap();
    assert_eq!(own.row().unwrap().id, "mage");
    assert_eq!((own.get(), own.get()), (Some(Name("梅林".into())), Some(Team("red".into()))));
}

#[test]
fn junk_on_the_game_port_is_counted() {
    let host = start(&on_free_ports());
    let sender = UdpSocket::bind("127.0.0.1:0").unwrap();
    for junk in [&[][..], &[0; 1078], &[0x15; 60], &[0x15; 5000]] {
        sender.send_to(junk, host.listen).unwrap();
    }
    let rejected = eventually("all four are counted", || {
        let datagrams = get(host.console, "/api/status")["datagrams"].take();
        let total: u64 = datagrams["rejected"].as_object()?.values().filter_map(|count| count.as_u64()).sum();
        (total == 4).then(|| datagrams["rejected"].clone())
    });
    assert_eq!(rejected["unknown_sender"], 1);
}

#[test]
fn a_port_that_is_taken_is_named() {
    let host = start(&on_free_ports());
    let options = HostOptions { listen: host.listen, ..on_free_ports() };
    let error = Host::start(&App::default(), Game::built_in(), &options).err().unwrap();
    assert_eq!(error.to_string(), format!("--listen: cannot listen on {}", host.listen));
}
