//! A player who rides or possesses another unit is still sent what is meant for their character.

use serde::{Deserialize, Serialize};
use tickwright::{client::Target, net::wire::Request};

use crate::rig::*;

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Purse(u32);
packed!(Purse(coins));

#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Score(u32);
packed!(Score(points));

struct Ask;
packed!(Ask {});

fn reply(In(Sent { from, .. }): In<Sent<Ask>>, places: Units<&Position>, mut herald: Herald<Shout>) {
    let near = Reach::Near(places.get(from).unwrap().cm());
    let reaches = [Reach::Owner(from), Reach::Side(Side::of(from, None, None)), near, Reach::Owner(from)];
    (0..).zip(reaches).for_each(|(number, reach)| herald.tell(reach, Shout(number, String::new())));
}

/// Player 0 steers a unit of this kind, and player 1 watches. Gives the character, and that unit.
fn steering(skill: &str, kind: &str) -> (Harness, UnitId, UnitId) {
    let app = app().replicate::<Purse>(Audience::Owner).replicate_resource::<Score>().message(reply);
    let field = game(Map::open(224, 224), &[]);
    let mut harness = Harness::new(&app, Game { tables: Game::built_in().tables, ..field }, 1);
    for name in ["ada", "watcher"] {
        harness.join(Ticket { unit: Some("mage".into()), ..Ticket::named(name) }, BAD);
    }
    let (ada, watcher) = (harness.own_id(0), harness.own_id(1));
    for (unit, at_cm) in [(ada, ivec2(2900, 1000)), (watcher, ivec2(2900, 2000))] {
        harness.space().apply(&Command::Teleport(unit, at_cm)).unwrap();
    }
    let other = harness.spawn(kind, vec2(29.0, 11.5));
    harness.space().apply(&Command::GiveExperience(ada, 100_000)).unwrap();
    harness.unit(ada).insert(Purse(1));
    harness.run(ms(1000));
    let skill = harness.players[0].client.skill(skill).unwrap();
    harness.players[0].client.cast(skill, Target::Unit(other));
    assert!(harness.run_until(ms(3000), |harness| harness.own_id(0) == other));
    (harness, ada, other)
}

const WAYS: [(&str, &str); 2] = [("ride", "horse"), ("possess", "boar")];

#[test]
fn replies_of_every_reach_arrive_in_the_order_told() {
    for (skill, kind) in WAYS {
        let (mut harness, ..) = steering(skill, kind);
        harness.players[0].client.send(&Ask).unwrap();
        harness.run(ms(1000));
        assert_eq!(harness.players.iter().map(shouts).collect::<Vec<_>>(), [vec![0, 1, 2, 3], vec![2]], "{skill}");
    }
}

#[test]
fn the_characters_private_components_and_the_resources_are_read_on_the_steered_unit() {
    for (skill, kind) in WAYS {
        let (mut harness, ada, other) = steering(skill, kind);
        let purse = |harness: &Harness, player: usize, unit| harness.players[player].client.unit(unit)?.get::<Purse>();
        assert_eq!(purse(&harness, 0, other), Some(Purse(1)), "{skill}");
        assert!(harness.players[0].client.free_points() > 0);

        harness.unit(ada).insert(Purse(2));
        harness.space().world_mut().insert_resource(Score(7));
        harness.run(ms(700));
        assert_eq!([ada, other].map(|unit| purse(&harness, 0, unit)), [Some(Purse(2)); 2]);
        assert_eq!([ada, other].map(|unit| purse(&harness, 1, unit)), [None; 2]);
        assert_eq!(harness.players[0].client.own().unwrap().get(), Some(Score(7)));

        // A possessed unit leaves the character behind, out of view.
        harness.players[0].client.walk_to(vec2(70.0, 11.5));
        harness.run(ms(9000));
        assert_eq!(harness.players[0].client.unit(ada).is_some(), skill == "ride");
        harness.unit(ada).insert(Purse(3));
        harness.run(ms(700));
        assert_eq!((harness.own_id(0), purse(&harness, 0, other)), (other, Some(Purse(3))));
        harness.unit(ada).remove::<Purse>();
        harness.run(ms(700));
        assert_eq!(purse(&harness, 0, other), None);

        harness.unit(ada).insert(Purse(4));
        harness.players[0].client.request(&Request::LetGo);
        harness.run(ms(1000));
        assert_eq!([ada, other].map(|unit| purse(&harness, 0, unit)), [Some(Purse(4)), None]);
    }
}

#[test]
fn a_hidden_rider_without_a_team_still_sees_their_character() {
    let (mut harness, ada, _) = steering("ride", "horse");
    harness.unit(ada).insert(Hidden);
    harness.run(ms(1000));
    assert_eq!([0, 1].map(|player| harness.players[player].client.unit(ada).is_some()), [true, false]);
}
