//! Joining, failing to, and coming back.

use serde_json::json;
use tickwright_ffi::*;

use crate::rig::*;

#[test]
fn joining_returns_before_there_is_anything_to_read() {
    let yard = Yard::new();
    let ada = yard.begin("ada", "a tester's secret", TwTransport::Any);
    assert_eq!(tw_update(ada.0), TwState::Joining as TwResult);
    assert!(ada.list(tw_units).is_empty() && ada.list(tw_skills).is_empty());
    assert_eq!(one(|out| tw_player(ada.0, out)), Err(ABSENT));
    assert_eq!((ada.find(TwOf::Skill, "frostbolt"), ada.read(tw_link).edition), (ABSENT, 0));

    let entered = ada.hear(TwEventKind::Entered);
    assert_eq!(unsafe { entered.data.unit }, ada.id());
    let link = ada.until("it was measured", || Some(ada.read(tw_link)).filter(|link| link.round_trip_ms > 0.0));
    assert_eq!((link.tick_hz, link.edition, link.pace), (30, 1, 1.0));
}

#[test]
fn a_token_from_the_backend_lets_a_player_in_on_a_team() {
    let yard = Yard::new();
    let [ada, bob] = ["ada", "bob"].map(|name| {
        let token = c(yard.post("/api/tokens", json!({ "name": name, "team": "red" }))["token"].as_str().unwrap());
        let player = Player::begin(&TwLogin { token: token.as_ptr(), ..TwLogin::default() });
        player.reach(TwState::Playing);
        player
    });
    let eve = yard.join("eve");
    let units = ada.until("all were in view", || Some(ada.list(tw_units)).filter(|units| units.len() == 3));
    let is_ally = |player: &Player| units.iter().find(|unit| unit.id == player.id()).unwrap().is_ally;
    assert_eq!([&ada, &bob, &eve].map(is_ally), [true, true, false]);
    assert_eq!(ada.text(TwOf::Unit, bob.id(), "Team").unwrap(), "red");
    assert_eq!(ada.text(TwOf::Unit, eve.id(), "Team"), Err(ABSENT));
}

#[test]
fn a_refusal_comes_from_every_later_update_in_the_servers_words() {
    let yard = Yard::new();
    let hasty = yard.begin("ada", "short", TwTransport::Any);
    assert_eq!([hasty.failure(), tw_update(hasty.0)], [TwError::Refused as TwResult; 2]);
    assert!(message().contains("secret"), "{}", message());

    let login = TwLogin { token: c"nonsense".as_ptr(), ..TwLogin::default() };
    assert_eq!(unsafe { tw_join(Some(&login)) }, TwError::Unreadable as TwResult);
    assert_eq!(unsafe { tw_join(Some(&TwLogin { name: c"ada".as_ptr(), ..login })) }, BAD_ARGUMENT);
}

#[test]
fn it_reconnects_after_a_restart_but_only_while_it_has_patience() {
    let yard = Yard::new();
    let [patient, impatient] = ["ada", "bob"].map(|name| yard.join(name));
    ok(tw_set_patience(patient.0, u32::MAX));
    ok(tw_set_patience(impatient.0, 0));
    // A reliable message that follows the pass to resume with, so that the pass has surely come.
    patient.request(TwRequest::Accept, "nobody");
    patient.hear(TwEventKind::Refused);

    let Yard { host, options, folder } = yard;
    host.stop().unwrap();
    patient.reach(TwState::Reconnecting);
    assert!(impatient.failure() < 0);
    let _again = Yard::start(folder, options);
    patient.reach(TwState::Playing);
    assert_eq!(patient.name(TwOf::Unit, patient.id()).unwrap(), "ada");
}
