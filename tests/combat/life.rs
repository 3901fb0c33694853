//! Death, credit and respawn, and what outlives a caster.

use crate::rig::*;

fn fight() -> (Fight, UnitId, UnitId) {
    let skills = "id,aim,range_m,cost\nslay,enemy,20\ncall,point,20\nlinger,enemy,20,50";
    let effects = "group,do,amount,area,buff,unit,speed_mps,delay_ms,then
        slay,damage,5000
        call,summon,,,,imp
        linger,projectile,,,,,5,,sting
        linger,damage,2 * caster.power,circle 1,,,,1200
        linger,buff,,,poison
        sting,damage,caster.power
        flare,damage,5000,circle 2";
    let buffs = "id,duration_ms,every_ms,on_tick\npoison,1500,1500,sting\nblaze,,500,flare\nhalo";
    let fight = Fight::new(skills, effects, buffs);
    let [ada, bob] = fight.ids();
    (fight, ada, bob)
}

#[test]
fn the_dead_lose_their_buffs_do_nothing_and_come_back_whole_at_their_start() {
    let (mut fight, ada, bob) = fight();
    fight.edit(&[("units", "1000,10,", "1000,10,halo")]);
    fight.client(ADA).walk_to(from_ada(0.0, 3.0));
    fight.cast(ADA, "linger", bob, 700);
    fight.cast(BOB, "slay", ada, 200);
    let skill = fight.tables().skills.find("slay");
    assert_eq!(fight.heard::<Died>(ADA), [Died { unit: ada, killer: bob, skill }]);
    assert_eq!((fight.seen(ada), fight.health(ada), fight.buffs(ada).len()), (Stance::Dead, 0, 0));

    fight.client(ADA).walk(Vec2::X);
    fight.cast(BOB, "slay", ada, 0);
    fight.cast(ADA, "slay", bob, 500);
    assert_eq!([ADA, BOB].map(|player| fight.refusals(player)), [[Refusal::Dead], [Refusal::NoTarget]]);
    fight.assert_at(ada, from_ada(0.0, 3.0));

    fight.client(ADA).walk(Vec2::ZERO);
    fight.wait(700);
    fight.assert_at(ada, ADA_M);
    assert_eq!((fight.seen(ada), fight.health(ada), fight.seen(ada)), (Stance::Standing, HEALTH, Mana(100)));
    assert_eq!((fight.buffs(ada), fight.heard(BOB).pop()), (vec!["halo".into()], Some(Arrived(ada))));
}

#[test]
fn without_a_respawn_time_a_unit_stays_dead_and_blocks_nobody() {
    let (mut fight, ada, _) = fight();
    let imp = fight.spawn("imp", from_ada(0.0, 2.0));
    fight.cast(ADA, "slay", imp, 200);
    fight.client(ADA).walk_to(from_ada(0.0, 2.0));
    fight.wait(3000);
    assert_eq!(fight.seen::<Stance>(imp), Stance::Dead);
    fight.assert_at(ada, from_ada(0.0, 2.0));
}

#[test]
fn a_summons_kill_is_its_summoners() {
    let (mut fight, ada, bob) = fight();
    fight.edit(&[("units", ",3,", ",3,blaze")]);
    fight.cast(ADA, "call", from_ada(4.0, 0.0), 900);
    assert_eq!(fight.heard::<Died>(ADA), [Died { unit: bob, killer: ada, skill: None }]);
    assert_eq!(fight.seen::<Summoner>(fight.heard::<Hit>(ADA)[0].from), Summoner(ada));
}

#[test]
fn summons_are_limited_and_go_with_their_summoner() {
    let (mut fight, _, bob) = fight();
    (0..20).for_each(|_| fight.cast(BOB, "call", from_ada(10.0, 10.0), 100));
    fight.wait(200);
    assert_eq!(fight.client(ADA).units().count(), 2 + 16);
    fight.remove(bob);
    fight.wait(300);
    assert_eq!(fight.client(ADA).units().count(), 1);
}

#[test]
fn what_is_under_way_outlives_a_caster_who_dies_or_leaves() {
    for leaves in [false, true] {
        let (mut fight, ada, bob) = fight();
        fight.cast(BOB, "linger", ada, 200);
        if leaves {
            fight.remove(bob)
        } else {
            fight.press(ADA, "slay", Target::Unit(bob))
        }
        fight.wait(2000);
        assert_eq!(fight.damage_to(ada), [10, 20, 10]);
    }
}

#[test]
fn a_cast_at_a_summon_that_goes_in_that_tick_does_not_land_where_the_caster_claims() {
    let skills = "id,aim,range_m\ncall,point,20\nburst,unit,2";
    let mut fight = Fight::new(
        skills,
        "group,do,amount,area,unit,duration_ms\ncall,summon,,,imp,300\nburst,damage,1,circle 1",
        "id",
    );
    let ([_, bob], skills) = (fight.ids(), fight.tables().skills.clone());
    let [call, burst] = ["call", "burst"].map(|name| skills.find(name).unwrap());
    let loadout = Loadout { skills: Some(vec![call, burst]), buffs: vec![] };
    let cheat = NewUnit { loadout, ..NewUnit::at("man", ivec2(8000, 8000)) };
    let cheat = fight.space().apply(&Command::Spawn(Box::new(cheat))).unwrap();
    let cast = |fight: &mut Fight, skill, aim| {
        let (step, input) =
            (fight.space().clock().tick + 1, Input { order: Some(Order::Cast(skill)), aim, ..Input::default() });
        fight.space().apply(&Command::Possess(cheat)).unwrap();
        fight.space().apply(&Command::Input { unit: cheat, step, input }).unwrap();
        fight.run_tick();
    };
    cast(&mut fight, call, Aim::Point(ivec2(8100, 8000)));
    let imp = UnitId(cheat.0 + 1);
    assert!(fight.space().entity(imp).is_ok());
    (0..15).for_each(|_| cast(&mut fight, burst, Aim::Unit(imp, (BOB_M * 100.0).as_ivec2())));
    fight.wait(200);
    assert!(fight.space().entity(imp).is_err());
    assert_eq!(fight.health(bob), HEALTH);
}

/// Both have 100 health, and heal by all that they deal.
fn duel_of_leeches() -> (Fight, UnitId, UnitId) {
    let skills = "id,aim,range_m\nstab,enemy,20\nmend,unit,20";
    let effects = "group,do,who,amount\nstab,damage,,100\nleech,heal,self,dealt\nmend,heal,,500";
    let mut fight = Fight::new(skills, effects, "id,on_hit\nlifesteal,leech");
    let [ada, bob] = fight.ids();
    for unit in [ada, bob] {
        fight.give(unit, "lifesteal");
        fight.set_health(unit, 100);
    }
    (fight, ada, bob)
}

#[test]
fn two_with_lifesteal_who_kill_each_other_in_one_tick_both_die() {
    let (mut fight, ada, bob) = duel_of_leeches();
    fight.press(ADA, "stab", Target::Unit(bob));
    fight.cast(BOB, "stab", ada, 300);
    assert_eq!([ada, bob].map(|unit| fight.health(unit)), [0, 0]);

    let (mut fight, ada, bob) = duel_of_leeches();
    for (unit, by) in [(bob, ada), (ada, bob)] {
        fight.space().apply(&Command::Damage { unit, points: 100, by }).unwrap();
    }
    fight.wait(300);
    assert_eq!([ada, bob].map(|unit| fight.health(unit)), [0, 0]);
}

#[test]
fn healing_in_the_tick_of_a_killing_blow_comes_too_late_whoever_is_the_older() {
    for (healer, killer) in [(ADA, BOB), (BOB, ADA)] {
        let (mut fight, ..) = duel_of_leeches();
        let victim = fight.own_id(healer);
        fight.press(healer, "mend", Target::Unit(victim));
        fight.cast(killer, "stab", victim, 300);
        assert_eq!(fight.health(victim), 0, "player {healer}");
    }
}
