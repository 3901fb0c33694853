//! A pet goes wherever its owner does.

use crate::{characters::hang_up, rig::*};

/// Ada has a wolf for 30 s, which is hurt, and a totem.
fn with_pet(game: Game) -> Harness {
    let mut harness = Harness::with_store(&app(), game, 1);
    harness.join(of_class("ada", "healer"), PERFECT);
    let ada = harness.own_id(0);
    for group in ["spirit_wolf", "totem"] {
        harness.command("ada", Command::RunGroup { unit: ada, group: group.into(), by: ada }).unwrap();
    }
    harness.run(ms(9000));
    let wolf = harness.all("spirit_wolf")[0];
    harness.command("ada", Command::Damage { unit: wolf, points: 100, by: wolf }).unwrap();
    harness
}

/// The health of each of a player's wolves within 5 m of them.
fn wolves_at_heel(harness: &mut Harness, player: usize) -> Vec<u32> {
    let client = harness.client(player);
    let own = client.own().unwrap();
    let wolves = client.units().filter(|unit| unit.row().unwrap().id == "spirit_wolf" && unit.side() == own.side());
    wolves.filter(|wolf| wolf.at_m.distance(own.at_m) < 5.0).map(|wolf| wolf.get::<Health>().unwrap().0).collect()
}

fn unit_count(harness: &Harness) -> usize {
    harness.server.spaces().map(|space| space.world().resource::<Roster>().iter().len()).sum()
}

#[test]
fn a_pet_crosses_with_its_health_and_its_time() {
    let mut harness = with_pet(ring(["a", "b", "c"]));
    let ends_at = harness.now() + ms(21_000);
    for space in ["b", "c"] {
        cross(&mut harness, 0, space);
        assert_eq!((wolves_at_heel(&mut harness, 0), unit_count(&harness)), (vec![300], 2), "in {space}");
    }
    harness.crash(0.0);
    assert!(harness.run_until(ms(30_000), |harness| unit_count(harness) == 1));
    assert!(harness.now().abs_diff(ends_at) < ms(300));
}

#[test]
fn a_pet_follows_a_teleport_and_a_portal_within_the_map() {
    let mut map = ground(200);
    map.portals.push(portal([14.0, 0.0], [16.0, 20.0], "a", [150.0, 150.0]));
    let mut harness = with_pet(world([("a", map)]));
    let ada = harness.own_id(0);
    harness.client(0).walk(Vec2::X);
    assert!(harness.run_until(ms(3000), |harness| harness.at_m(ada).y > 100.0));
    harness.client(0).walk(Vec2::ZERO);
    for order in [None, Some(Command::Teleport(ada, ivec2(2000, 18_000))), Some(Command::SendToStart(ada))] {
        order.iter().for_each(|order| _ = harness.command("ada", order.clone()).unwrap());
        harness.run(ms(1000));
        assert_eq!(wolves_at_heel(&mut harness, 0).len(), 1, "{order:?}");
    }
}

#[test]
fn a_pet_logs_out_and_in_with_its_owner() {
    let mut harness = with_pet(ring(["a", "b", "c"]));
    hang_up(&mut harness, 0);
    assert_eq!(unit_count(&harness), 0);
    harness.run(ms(40_000));
    let ada = harness.join(Ticket::named("ada"), PERFECT);
    harness.run(ms(300));
    assert_eq!(wolves_at_heel(&mut harness, ada), [300]);
}
