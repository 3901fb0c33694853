//! Chat, parties and a game's own groups.

use tickwright::GroupChange;

use crate::rig::*;

const NAMES: [&str; 4] = ["ada", "bea", "cat", "dan"];

/// Ada and Bea stand together, Cat is far off in the same space, and Dan is in another.
fn company() -> Harness {
    let mut game = ring(["a", "b", "c"]);
    game.spaces[0] = world([("a", ground(100))]).spaces.remove(0);
    let mut harness = Harness::new(&app(), game, 1);
    for name in NAMES {
        harness.join(Ticket { space: Some(if name == "dan" { "b" } else { "a" }.into()), ..Ticket::named(name) }, BAD);
    }
    let cat = harness.own_id(2);
    harness.space().apply(&Command::Teleport(cat, ivec2(4000, 1000))).unwrap();
    harness.run(ms(1000));
    harness
}

/// Who hears what Ada says, and why she was refused if she was.
fn heard_by(harness: &mut Harness, channel: Channel, text: &str) -> (Vec<&'static str>, Option<String>) {
    (0..4).for_each(|player| _ = harness.notices(player));
    harness.client(0).say(channel.clone(), text);
    harness.run(ms(1500));
    let notices = [0, 1, 2, 3].map(|player| harness.notices(player));
    let said = [Notice::Chat { channel, from: "ada".into(), text: text.into() }];
    let refusal = if let [Notice::Refused(why)] = &notices[0][..] { Some(why.clone()) } else { None };
    (NAMES.into_iter().zip(notices).filter(|(_, notices)| *notices == said).map(|it| it.0).collect(), refusal)
}

#[test]
fn each_channel_reaches_its_own_once() {
    let mut harness = company();
    assert_eq!(heard_by(&mut harness, Channel::Party, "hello").1.unwrap(), "you are in no party");
    make_party(&mut harness, (0, "ada"), (3, "dan"));
    harness.server.change_group(GroupChange::Create { group: "guild".into() }).unwrap();
    assert_eq!(heard_by(&mut harness, Channel::Group("guild".into()), "hello").1.unwrap(), "you are not in that group");
    for name in &NAMES[..3] {
        harness.server.change_group(GroupChange::Join { group: "guild".into(), name: name.to_string() }).unwrap();
    }
    harness.server.change_group(GroupChange::Leave { group: "guild".into(), name: "bea".into() }).unwrap();
    for (channel, hearers) in [
        (Channel::Nearby, &["ada", "bea"][..]),
        (Channel::Party, &["ada", "dan"]),
        (Channel::World, &NAMES),
        (Channel::Whisper("cat".into()), &["ada", "cat"]),
        (Channel::Group("guild".into()), &["ada", "cat"]),
    ] {
        assert_eq!(heard_by(&mut harness, channel, "<b>héllo</b> 你好"), (hearers.to_vec(), None));
    }
    harness.server.change_group(GroupChange::Delete { group: "guild".into() }).unwrap();
    assert_eq!(harness.server.group("guild").count(), 0);
}

#[test]
fn chat_past_its_limits_is_refused_with_the_cause() {
    let mut harness = company();
    assert_eq!(heard_by(&mut harness, Channel::World, &"𝄞".repeat(200)).0, NAMES);
    for (text, cause) in [
        ("a".repeat(201), "200 characters"),
        ("a".repeat(5000), "too long"),
        ("a\nb".into(), "one line"),
        (" ".into(), "nothing"),
    ] {
        let (hearers, refusal) = heard_by(&mut harness, Channel::World, &text);
        assert!(hearers.is_empty() && refusal.unwrap().contains(cause), "{cause}");
    }
    (0..30).for_each(|number| harness.client(0).say(Channel::Nearby, &number.to_string()));
    harness.run(ms(2000));
    let text = |notice| if let Notice::Chat { text, .. } = notice { text } else { String::new() };
    assert_eq!(harness.notices(1).into_iter().map(text).collect::<Vec<_>>(), ["0", "1", "2", "3", "4"]);
}

#[test]
fn a_party_takes_an_invitation_makes_allies_and_ends_with_its_last_pair() {
    let mut harness = company();
    let are_allies = |harness: &mut Harness| {
        let (ada, bea) = (harness.own_id(0), harness.own_id(1));
        harness.client(0).unit(ada).unwrap().side() == harness.client(0).unit(bea).unwrap().side()
    };
    harness.client(1).request(&Request::Accept("ada".into()));
    harness.run(ms(1000));
    assert!(harness.client(1).party().is_empty() && !are_allies(&mut harness));

    make_party(&mut harness, (0, "ada"), (1, "bea"));
    make_party(&mut harness, (1, "bea"), (3, "dan"));
    assert!(harness.client(3).party() == ["ada", "bea", "dan"] && are_allies(&mut harness));
    harness.client(1).request(&Request::Expel("ada".into()));
    harness.client(0).request(&Request::Expel("bea".into()));
    harness.run(ms(1000));
    assert!(
        harness.client(0).party() == ["ada", "dan"]
            && harness.client(1).party().is_empty()
            && !are_allies(&mut harness)
    );
    harness.server.kick("dan", "goodbye");
    harness.run(ms(1000));
    assert!(harness.client(0).party().is_empty());
}
