//! The columns of the buffs table.

use crate::rig::*;

/// Both players can `apply` the buff `it` to anyone, `hit` them for their own power, and `cleanse` them.
fn fight(buffs: &str, more_effects: &str) -> (Fight, UnitId, UnitId) {
    let skills = "id,aim,range_m\napply,unit,10\nhit,unit,10\ncleanse,unit,10";
    let effects = format!(
        "group,do,amount,buff,who,then\napply,buff,,it\nhit,damage,caster.power\ncleanse,dispel\n{more_effects}"
    );
    let fight = Fight::new(skills, &effects, buffs);
    let [ada, bob] = fight.ids();
    (fight, ada, bob)
}

#[test]
fn each_caster_has_its_own_stacks_and_formulas_count_them_all() {
    let (mut fight, _, bob) = fight("id,stacks,on_hurt\nit,2\ncount,,count", "count,heal,caster.buff.it,,self");
    [ADA, ADA, ADA, BOB].into_iter().for_each(|caster| fight.cast(caster, "apply", bob, 200));
    assert!(fight.seen::<Buffs>(bob).0.iter().map(|held| held.stacks).eq([2, 1]));
    fight.give(bob, "count");
    fight.cast(ADA, "hit", bob, 200);
    assert_eq!(fight.healing_to(bob), [3]);
}

#[test]
fn attributes_add_for_each_stack_and_then_multiply() {
    let (mut fight, ada, bob) =
        fight("id,duration_ms,stacks,attr.power,times.power\ndouble,900,,,2\nit,900,3,5,1.5", "");
    ["double", "it", "it"].into_iter().for_each(|buff| fight.give(ada, buff));
    (0..2).for_each(|_| fight.cast(ADA, "hit", bob, 1000));
    assert_eq!(fight.damage_to(bob), [(10 + 2 * 5) * 3, 10]);
}

#[test]
fn stacks_multiply_a_pulse_once_even_where_it_goes_on_by_dealt() {
    let buffs = "id,duration_ms,stacks,every_ms,on_tick\nit,1000,3,1000,leech";
    let (mut fight, ada, bob) = fight(buffs, "leech,damage,4\nleech,heal,dealt,,self");
    fight.set_health(ada, 100);
    (0..3).for_each(|_| fight.cast(ADA, "apply", bob, 100));
    fight.wait(1200);
    assert_eq!([fight.damage_to(bob), fight.healing_to(ada)], [[3 * 4]; 2]);
}

#[test]
fn shields_are_spent_oldest_first() {
    let (mut fight, _, bob) = fight("id,shield\nit,4\nthick,caster.power + 3", "");
    ["it", "thick"].into_iter().for_each(|buff| fight.give(bob, buff));
    fight.cast(ADA, "hit", bob, 200);
    assert_eq!(fight.buffs(bob), ["thick"]);
    fight.cast(ADA, "hit", bob, 200);
    assert!(fight.heard::<Hit>(ADA).iter().map(|hit| (hit.amount, hit.absorbed)).eq([(0, Some(10)), (3, Some(7))]));
}

#[test]
fn a_plain_dispel_ends_only_the_timed_buffs_of_enemies() {
    let (mut fight, ada, _) = fight("id,duration_ms,control\nit,9000,root\nown,9000\ncurse", "apply,buff,,curse");
    fight.give(ada, "own");
    fight.cast(BOB, "apply", ada, 300);
    fight.client(ADA).walk(Vec2::Y);
    fight.cast(ADA, "cleanse", Target::Own, 700);
    assert_eq!(fight.buffs(ada), ["own", "curse"]);
    assert!(fight.seen_m(ada).y > ADA_M.y + 2.0 && fight.client(ADA).corrections().count == 0);
}

#[test]
fn on_end_runs_once_whether_it_expires_is_dispelled_or_breaks() {
    for (caster, ending) in [(ADA, "cleanse"), (BOB, "cleanse"), (ADA, "hit")] {
        let (mut fight, _, bob) = fight("id,duration_ms,shield,on_end\nit,1000,10,burst", "burst,damage,77");
        fight.cast(ADA, "apply", bob, 200);
        fight.cast(caster, ending, bob, 200);
        let is_own_dispel = (caster, ending) == (ADA, "cleanse");
        assert_eq!(fight.health(bob), if is_own_dispel { HEALTH } else { HEALTH - 77 });
        fight.wait(1500);
        assert_eq!((fight.health(bob), fight.buffs(bob).len()), (HEALTH - 77, 0));
    }
}

#[test]
fn reactions_set_off_no_more_reactions() {
    let (mut fight, ada, bob) = fight("id,on_hurt,on_hit\nit,thorns,spark", "thorns,damage,dealt / 2\nspark,damage,1");
    [ada, bob].into_iter().for_each(|unit| fight.give(unit, "it"));
    fight.cast(ADA, "hit", bob, 500);
    assert_eq!([bob, ada].map(|it| fight.damage_to(it)), [vec![10, 1], vec![5]]);
}

#[test]
fn a_bleed_that_its_own_pulse_renews_through_a_reaction_still_ends() {
    let (mut fight, ada, bob) = fight("id,duration_ms,every_ms,on_tick,on_hit\nit,600,300,hit\nvenom,,,,apply", "");
    fight.give(ada, "venom");
    fight.cast(ADA, "apply", bob, 3000);
    assert_eq!((fight.damage_to(bob).len(), fight.buffs(bob).len()), (3, 0));
}

#[test]
fn buffs_that_end_and_apply_each_other_come_to_a_stop() {
    let (mut fight, _, bob) = fight("id,on_end\nit,again", "again,buff,,it\nagain,dispel,,it\napply,dispel,,it");
    fight.cast(ADA, "apply", bob, 1000);
    assert!((10..100).contains(&fight.heard::<Effect>(ADA).len()));
}

#[test]
fn over_the_limit_a_buff_replaces_the_one_that_would_end_soonest() {
    let rows: String = (0..BUFFS_PER_UNIT_MAX).map(|index| format!("\nb{index},{},0.99", 9000 - 100 * index)).collect();
    let (mut fight, ada, _) = fight(&format!("id,duration_ms,speed\nit,5000{rows}"), "");
    let mut names: Vec<_> = (0..BUFFS_PER_UNIT_MAX).map(|index| format!("b{index}")).collect();
    names.iter().for_each(|name| fight.give(ada, name));
    fight.cast(BOB, "apply", ada, 500);
    names[BUFFS_PER_UNIT_MAX - 1] = "it".into();
    assert_eq!(fight.buffs(ada), names);
    assert!(fight.players[ADA].datagram_bytes.iter().all(|&bytes| bytes <= 1200));
}

#[test]
fn becoming_unstoppable_frees_a_unit_and_leaves_nothing_behind() {
    let (mut fight, ada, _) =
        fight("id,duration_ms,control,speed\nit,,root,0.5\nfree,200,unstoppable", "cleanse,dispel,,it");
    let before = fight.seen::<Actor>(ada);
    fight.cast(BOB, "apply", ada, 300);
    fight.give(ada, "free");
    fight.wait(500);
    assert_eq!(fight.seen::<Actor>(ada), before);
    assert_eq!(fight.buffs(ada), ["it"]);
}

#[test]
fn invulnerability_turns_away_an_enemys_effects_but_not_an_allys() {
    let (mut fight, ada, _) = fight("id,control\nit\nsafe,invulnerable", "");
    fight.give(ada, "safe");
    for (caster, skill) in [(BOB, "apply"), (BOB, "hit"), (ADA, "apply"), (ADA, "hit")] {
        fight.cast(caster, skill, ada, 200);
    }
    assert_eq!((fight.buffs(ada), fight.health(ada)), (vec!["safe".into(), "it".into()], HEALTH));
}
