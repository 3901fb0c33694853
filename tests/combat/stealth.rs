//! What is sent of a hidden unit: to enemies nothing, and to allies everything.

use crate::rig::*;

fn fight() -> (Fight, UnitId, UnitId) {
    let skills = "id,aim,range_m,cast_ms
        nova,self,,200
        shot,direction,10
        charge,enemy,10
        gift,ally,10";
    let effects = "group,do,amount,area,speed_mps,then
        nova,damage,1,circle 8
        shot,projectile,,,20,nova
        charge,charge,,,20,nova
        gift,projectile,,,20";
    let fight = Fight::new(skills, effects, "id,duration_ms,control\nhidden,5000,stealth");
    let [ada, bob] = fight.ids();
    (fight, ada, bob)
}

fn join_ada(fight: &mut Fight, conditions: Conditions) -> usize {
    let loadout = fight.seen(fight.own_id(ADA));
    let friend = fight.join(Ticket { name: "friend".into(), loadout, ..ticket(ADA) }, conditions);
    fight.client(friend).walk_to(from_ada(-3.0, 3.0));
    fight.wait(1500);
    friend
}

#[test]
fn what_a_hidden_unit_does_is_told_to_its_allies_and_to_enemies_only_as_hits() {
    let (mut fight, ada, bob) = fight();
    let friend = join_ada(&mut fight, PERFECT);
    fight.give(ada, "hidden");
    fight.cast(ADA, "nova", Target::Own, 500);
    fight.cast(ADA, "shot", Target::Direction(Vec2::Y), 200);
    fight.cast(ADA, "charge", bob, 280);
    fight.cast(friend, "gift", ada, 500);
    assert!(fight.client(BOB).unit(ada).is_none() && fight.heard::<CastEvent>(BOB).iter().all(|it| it.unit != ada));
    assert!(fight.heard::<Hit>(BOB).iter().map(|hit| hit.to).eq([bob; 2]));
    // All but the burst of the shot, which is far from her.
    let told: Vec<_> = fight.heard::<Effect>(BOB).iter().map(|effect| effect.place_cm).collect();
    assert_eq!(told, [Some(ivec2(5000, 6000))]);
    assert_eq!([ADA, friend].map(|ally| fight.heard::<Effect>(ally).len()), [6; 2]);
}

#[test]
fn an_enemy_cannot_aim_at_a_hidden_unit_nor_find_it_by_hitting_it() {
    let (mut fight, ada, _) = fight();
    fight.give(ada, "hidden");
    fight.wait(200);
    fight.cast(BOB, "charge", ada, 200);
    fight.cast(BOB, "shot", Target::Direction(Vec2::NEG_X), 800);
    assert_eq!((fight.refusals(BOB), fight.damage_to(ada)), (vec![Refusal::NoTarget], vec![1]));
    assert_eq!((fight.heard::<Hit>(BOB), fight.heard::<Impact>(BOB)), (vec![], vec![]));
    assert!(fight.heard::<Effect>(BOB).iter().map(|effect| effect.kind).eq([EffectKind::Projectile]));
}

#[test]
fn a_hidden_unit_leaves_and_enters_once_each_time_for_an_enemy_and_never_for_an_ally() {
    for conditions in [PERFECT, Conditions { loss_percent: 20.0, ..BAD }] {
        let (mut fight, ada, _) = fight();
        let friend = join_ada(&mut fight, conditions);
        fight.players[BOB].set_conditions(conditions);
        // The walks cross the edge of a cell.
        for (round, goal_m) in (1..).zip([from_ada(0.0, 18.0), from_ada(0.0, 8.0), from_ada(18.0, 8.0)]) {
            fight.give(ada, "hidden");
            fight.set_health(ada, round as u32);
            fight.client(ADA).walk_to(goal_m);
            fight.wait(4500);
            assert_eq!(comings_and_goings(&fight.players[BOB], ada), (round, round));
            fight.assert_agrees(friend, "while she is hidden");
            fight.wait(1500);
            [BOB, friend].into_iter().for_each(|player| fight.assert_agrees(player, "once she is back"));
        }
        assert_eq!([BOB, friend].map(|it| comings_and_goings(&fight.players[it], ada)), [(4, 3), (1, 0)]);
    }
}

#[test]
fn four_hundred_allies_who_hide_at_once_all_stay_in_view() {
    for conditions in [PERFECT, BAD] {
        let (mut fight, ..) = fight();
        fight.players[ADA].set_conditions(conditions);
        let allies: Vec<_> = (0..400).map(|_| fight.spawn_ally("man", from_ada(0.0, 18.0))).collect();
        fight.wait(2000);
        allies.iter().for_each(|&ally| fight.give(ally, "hidden"));
        // Every one of them is news in every tick, which is more than a tick's budget holds.
        for tick in 0..60 {
            allies.iter().for_each(|&ally| fight.push(ally, Walk::along(Vec2::from_angle(tick as f32)), tick));
            fight.run_tick();
        }
        allies.iter().for_each(|&ally| fight.push(ally, Walk::Stay, 0));
        fight.wait(2000);
        fight.assert_agrees(ADA, "while they are hidden");
        assert_eq!(fight.client(BOB).units().count(), 2);
        fight.wait(3500);
        [ADA, BOB].into_iter().for_each(|player| fight.assert_agrees(player, "once they are back"));
        assert!(allies.iter().all(|&ally| comings_and_goings(&fight.players[ADA], ally) == (1, 0)));
        assert!(fight.players[ADA].datagram_bytes.iter().all(|&bytes| bytes <= 1200));
    }
}

#[test]
fn every_ally_who_sees_a_hidden_unit_hears_its_events() {
    let (mut fight, ada, _) = fight();
    let friend = join_ada(&mut fight, PERFECT);
    let friend_id = fight.own_id(friend);
    fight.space().apply(&Command::Teleport(friend_id, ivec2(9000, 5000))).unwrap();
    fight.give(ada, "hidden");
    fight.wait(500);
    fight.cast(ADA, "nova", Target::Own, 500);
    assert!(fight.client(friend).unit(ada).is_some());
    assert_eq!([ADA, friend, BOB].map(|player| fight.heard::<CastEvent>(player).len()), [2, 2, 0]);
}

#[test]
fn a_hidden_unit_that_changes_sides_is_seen_by_the_new_side_alone() {
    let (mut fight, ..) = fight();
    let spy = fight.spawn_ally("man", from_ada(0.0, 5.0));
    fight.give(spy, "hidden");
    for side in [ADA, BOB, ADA] {
        fight.space().apply(&Command::Enlist(spy, ticket(side).team)).unwrap();
        fight.wait(300);
        assert_eq!([ADA, BOB].map(|player| fight.client(player).unit(spy).is_some()), [side == ADA, side == BOB]);
    }
}
