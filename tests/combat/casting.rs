//! A cast from the press to its recovery: what is told, paid, refused and predicted.

use CastPhase::*;

use crate::rig::*;

fn fight() -> (Fight, UnitId, UnitId) {
    let skills =
        "id,aim,range_m,cast_ms,channel_ms,every_ms,recovery_ms,cooldown_ms,gcd_ms,charges,cost,speed,animation
        beam,enemy,10,300,600,200,400,,,,,0.5,glow
        bolt,enemy,10,500,,,,2000,,,30
        jab,enemy,10,,,,,1000,,2
        left,self,,,,,,,1000
        right,self,,,,,,,1000
        dear,self,,,,,,,,,80
        bless,ally,10
        kick,enemy,10
        spear,direction,,500
        hop,direction,3";
    let effects = "group,do,amount,area
        beam,damage,1
        bolt,damage,50
        jab,damage,5
        left,damage,1
        right,damage,2
        dear,heal,1
        bless,heal,1
        kick,interrupt
        spear,damage,9,line 8 1
        hop,dash";
    let fight = Fight::new(skills, effects, "id,duration_ms,control\nmute,500,silence\nroot,500,root");
    let [ada, bob] = fight.ids();
    (fight, ada, bob)
}

fn phases(fight: &Fight, unit: UnitId) -> Vec<CastPhase> {
    fight.heard::<CastEvent>(BOB).iter().filter(|event| event.unit == unit).map(|event| event.phase).collect()
}

fn wait_for(fight: &mut Fight, skill: &str) -> Duration {
    let client = fight.client(ADA);
    client.cooldown(client.skill(skill).unwrap()).unwrap().wait
}

#[test]
fn each_phase_is_told_with_its_tick_length_and_animation() {
    let (mut fight, ada, bob) = fight();
    fight.cast(ADA, "beam", bob, 500);
    assert_eq!(fight.seen::<Speed>(ada).cm_per_s, 300);
    fight.wait(1200);
    let told = fight.heard_with_ticks::<CastEvent>(BOB);
    let timeline: Vec<_> = told.iter().map(|(tick, it)| (tick - told[0].0, it.phase, it.duration_ms)).collect();
    assert_eq!(timeline, [(0, WindUp, 300), (9, Release, 0), (9, Channel, 600), (27, Recovery, 400)]);
    let tables = fight.tables();
    assert!(told.iter().all(|(_, it)| (it.unit, it.target, it.animation(&tables)) == (ada, Some(bob), Some("glow"))));
    assert_eq!((fight.ticks_between_hits(), fight.seen::<Speed>(ada).cm_per_s), (vec![6, 6], 600));
}

#[test]
fn cost_and_cooldown_are_paid_at_release_and_mana_comes_back() {
    let (mut fight, ada, bob) = fight();
    fight.cast(ADA, "bolt", bob, 400);
    assert_eq!((fight.seen::<Mana>(ada).0, wait_for(&mut fight, "bolt")), (100, ms(0)));
    fight.wait(400);
    fight.cast(ADA, "bolt", bob, 0);
    for mana in [70, 80, 90, 100, 100] {
        assert_eq!(fight.seen::<Mana>(ada).0, mana);
        fight.wait(1000);
    }
    assert_eq!((fight.refusals(ADA), fight.damage_to(bob)), (vec![Refusal::Cooldown], vec![50]));
}

#[test]
fn charges_come_back_one_at_a_time() {
    let (mut fight, _, bob) = fight();
    (0..3).for_each(|_| fight.cast(ADA, "jab", bob, 100));
    assert_eq!((fight.refusals(ADA), fight.damage_to(bob).len()), (vec![Refusal::Cooldown], 2));
    for charges in [0, 1, 2, 2] {
        let client = fight.client(ADA);
        assert_eq!(client.cooldown(client.skill("jab").unwrap()).unwrap().charges, charges);
        fight.wait(1000);
    }
}

#[test]
fn the_global_cooldown_binds_only_skills_that_have_one() {
    let (mut fight, ada, bob) = fight();
    fight.cast(ADA, "left", Target::Own, 100);
    fight.cast(ADA, "right", Target::Own, 100);
    fight.cast(ADA, "jab", bob, 1200);
    assert_eq!(
        (fight.refusals(ADA), fight.damage_to(ada), fight.damage_to(bob)),
        (vec![Refusal::Cooldown], vec![1], vec![5])
    );
}

#[test]
fn a_press_that_is_just_early_runs_at_the_first_possible_tick() {
    let (mut fight, ..) = fight();
    fight.cast(ADA, "left", Target::Own, 800);
    fight.cast(ADA, "right", Target::Own, 600);
    assert_eq!((fight.refusals(ADA), fight.ticks_between_hits()), (vec![], vec![30]));
}

#[test]
fn a_refusal_says_why_to_the_caster_alone_and_costs_nothing() {
    let (mut fight, ada, bob) = fight();
    let [far, past_wall, gone] =
        [(0.0, 11.5), (0.0, -8.0), (0.0, 2.0)].map(|(x, y)| fight.spawn("man", from_ada(x, y)));
    fight.remove(gone);
    let assert_refused = |fight: &mut Fight, skill, target: Target, why| {
        fight.players[ADA].events.clear();
        let mana = fight.seen::<Mana>(ada).0;
        fight.cast(ADA, skill, target, 200);
        assert_eq!((fight.refusals(ADA), wait_for(fight, skill)), (vec![why], ms(0)));
        assert!(fight.client(ADA).mana() >= mana && fight.heard::<Hit>(ADA).is_empty(), "{why:?}");
    };
    assert_refused(&mut fight, "bolt", Target::Unit(far), Refusal::OutOfRange);
    assert_refused(&mut fight, "bolt", Target::Unit(past_wall), Refusal::NoLineOfSight);
    assert_refused(&mut fight, "bolt", Target::Unit(gone), Refusal::NoTarget);
    assert_refused(&mut fight, "bolt", EAST, Refusal::NoTarget);
    assert_refused(&mut fight, "bolt", Target::Own, Refusal::WrongTeam);
    assert_refused(&mut fight, "bless", Target::Unit(bob), Refusal::WrongTeam);
    assert_eq!(phases(&fight, ada), []);
    for (buff, skill, why) in [("mute", "bolt", Refusal::Disabled), ("root", "hop", Refusal::Rooted)] {
        fight.give(ada, buff);
        fight.wait(200);
        assert_refused(&mut fight, skill, Target::Unit(bob), why);
        fight.wait(400);
    }
    fight.cast(ADA, "dear", Target::Own, 200);
    assert_refused(&mut fight, "bolt", Target::Unit(bob), Refusal::Mana);
    fight.cast(ADA, "spear", NORTH, 50);
    assert_refused(&mut fight, "jab", Target::Unit(bob), Refusal::Busy);
    fight.wait(500);
    fight.unit(ada).insert(Loadout::default());
    fight.cast(ADA, "jab", bob, 200);
    assert_eq!((fight.refusals(ADA).pop(), fight.refusals(BOB)), (Some(Refusal::NotKnown), vec![]));
}

#[test]
fn range_is_from_edge_to_edge_and_is_judged_again_at_release() {
    let (mut fight, ada, bob) = fight();
    fight.client(BOB).walk_to(from_ada(10.8, 0.0));
    fight.wait(1500);
    fight.cast(ADA, "jab", bob, 200);
    fight.cast(ADA, "bolt", bob, 100);
    fight.client(BOB).walk(Vec2::X);
    fight.wait(700);
    assert_eq!((fight.damage_to(bob), fight.refusals(ADA)), (vec![5], vec![Refusal::OutOfRange]));
    assert_eq!((phases(&fight, ada), fight.client(ADA).mana()), (vec![Release, WindUp, Stopped], 100));
}

#[test]
fn a_cancel_or_an_interrupt_ends_a_wind_up_for_free_and_a_channel_early() {
    for (skill, after_ms, expected) in
        [("bolt", 200, &[WindUp, Stopped][..]), ("beam", 600, &[WindUp, Release, Channel, Stopped])]
    {
        for is_cancel in [true, false] {
            let (mut fight, ada, bob) = fight();
            fight.cast(ADA, skill, bob, after_ms);
            if is_cancel {
                fight.client(ADA).cancel()
            } else {
                fight.press(BOB, "kick", Target::Unit(ada))
            }
            fight.wait(800);
            assert_eq!(phases(&fight, ada), expected);
            assert_eq!(fight.damage_to(bob).len(), usize::from(skill == "beam"));
            assert_eq!((fight.client(ADA).mana(), wait_for(&mut fight, skill)), (100, ms(0)));
        }
    }
}

#[test]
fn aim_follows_the_input_until_release() {
    let (mut fight, _, bob) = fight();
    let south = fight.spawn("man", from_ada(0.0, 5.0));
    fight.cast(ADA, "spear", EAST, 300);
    fight.client(ADA).aim(Target::Direction(Vec2::Y));
    fight.wait(500);
    assert_eq!([south, bob].map(|it| fight.damage_to(it)), [vec![9], vec![]]);
}

#[test]
fn a_cast_and_its_cooldown_show_before_the_server_answers_and_are_taken_back_if_it_refuses() {
    let (mut fight, _, bob) = fight();
    let far = fight.spawn("man", from_ada(0.0, 15.0));
    fight.players[ADA].set_conditions(rtt(200.0));
    fight.wait(5000);
    fight.cast(ADA, "bolt", far, 60);
    assert_eq!(fight.client(ADA).casting().map(|cast| cast.phase), Some(WindUp));
    fight.wait(340);
    assert_eq!(fight.client(ADA).casting(), None);

    (0..2).for_each(|_| fight.cast(ADA, "jab", far, 60));
    assert!(wait_for(&mut fight, "jab") > ms(800));
    fight.wait(400);
    assert_eq!((wait_for(&mut fight, "jab"), fight.refusals(ADA)), (ms(0), vec![Refusal::OutOfRange; 3]));

    fight.cast(ADA, "bolt", bob, 600);
    assert_eq!((fight.client(ADA).mana(), fight.damage_to(bob)), (70, vec![]));
    assert!(wait_for(&mut fight, "bolt") > ms(1800));
}
