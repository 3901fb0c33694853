//! The words and controls that no recipe of the cookbook uses.

use crate::rig::*;

fn fight(skills: &str, effects: &str, buffs: &str) -> (Fight, UnitId, UnitId) {
    let fight = Fight::new(&format!("id,aim,range_m,cooldown_ms\n{skills}"), effects, buffs);
    let [ada, bob] = fight.ids();
    (fight, ada, bob)
}

#[test]
fn a_charm_walks_its_bearer_to_the_caster_and_stops_their_casts() {
    let effects = "group,do,buff,amount\nkiss,buff,charmed\nzap,damage,,1";
    let (mut fight, ada, bob) =
        fight("kiss,enemy,10\nzap,enemy,10", effects, "id,duration_ms,control\ncharmed,1500,charm");
    fight.cast(ADA, "kiss", bob, 300);
    fight.cast(BOB, "zap", ada, 1500);
    fight.assert_at(bob, from_ada(0.8, 0.0));
    assert_eq!(fight.refusals(BOB), [Refusal::Disabled]);
}

#[test]
fn undying_survives_damage_but_not_a_kill() {
    let effects = "group,do,amount\nsmite,damage,5000\ndoom,kill";
    let (mut fight, _, bob) = fight("smite,enemy,10\ndoom,enemy,10", effects, "id,control\nstubborn,undying");
    fight.give(bob, "stubborn");
    fight.cast(ADA, "smite", bob, 300);
    assert_eq!(fight.health(bob), 1);
    fight.cast(ADA, "doom", bob, 300);
    assert_eq!(fight.health(bob), 0);
}

#[test]
fn a_teleport_passes_walls_swaps_and_returns_to_a_beacon() {
    let effects = "group,do,who,unit
        jump,teleport,self
        swap,teleport,self
        swap,teleport
        mark,summon,,imp
        recall,teleport,self,imp";
    let (mut fight, ada, bob) = fight("jump,point,20\nswap,enemy,20\nmark,point,20\nrecall,self", effects, "id");
    fight.cast(ADA, "swap", bob, 500);
    // Ada lands first, beside Bob, because two bodies never overlap.
    assert!(fight.seen_m(ada).distance(BOB_M) < 0.85, "{}", fight.seen_m(ada));
    fight.assert_at(bob, ADA_M);

    fight.cast(ADA, "mark", from_ada(8.0, 5.0), 300);
    // She goes round the wall's end, so that it is between her and the beacon.
    for at_m in [vec2(65.0, WALL_Y_M), vec2(55.0, WALL_Y_M - 2.0)] {
        fight.cast(ADA, "jump", at_m, 500);
        fight.assert_at(ada, at_m);
    }
    fight.cast(ADA, "recall", Target::Own, 500);
    assert!(fight.seen_m(ada).distance(from_ada(8.0, 5.0)) < 1.2, "{}", fight.seen_m(ada));
    assert_eq!(fight.client(ADA).corrections().count, 0);
}

#[test]
fn a_cooldown_is_cut_by_its_amount() {
    let effects = "group,do,who,skill,amount\nbig,heal,self,,1\nhurry,cooldown,self,big,4000";
    let (mut fight, ..) = fight("big,self,,10000\nhurry,self", effects, "id");
    fight.cast(ADA, "big", Target::Own, 500);
    fight.cast(ADA, "hurry", Target::Own, 500);
    let big = fight.client(ADA).skill("big").unwrap();
    let wait_ms = fight.client(ADA).cooldown(big).unwrap().wait.as_millis();
    assert!((4900..5100).contains(&wait_ms), "{wait_ms}");
}

#[test]
fn a_dispel_with_a_tag_ends_only_those_buffs() {
    let buffs = "id,tags\nvenom,poison\nrot,poison disease\nhex,curse";
    let (mut fight, ada, _) = fight("cure,self", "group,do,tags\ncure,dispel,poison", buffs);
    ["venom", "rot", "hex"].into_iter().for_each(|buff| fight.give(ada, buff));
    fight.cast(ADA, "cure", Target::Own, 300);
    assert_eq!(fight.buffs(ada), ["hex"]);
}

#[test]
fn threat_turns_a_monster_to_the_caster_and_away_again() {
    let mut fight = Fight::of_tables(
        30,
        &[
            ("units", "id,health,ai,skills\nman,1000\nogre,1000,ogre,jab"),
            ("ai", "id,aggro_m\nogre,1"),
            ("skills", "id,aim,range_m,cooldown_ms\njab,enemy,20,200\nshout,enemy,20\nfade,enemy,20"),
            ("effects", "group,do,amount\njab,damage,1\nshout,threat,500\nfade,threat,-500"),
        ],
    );
    let ([ada, bob], ogre) = (fight.ids(), fight.spawn("ogre", from_ada(2.0, 6.0)));
    let victim = |fight: &Fight| fight.heard::<Hit>(ADA).into_iter().rfind(|hit| hit.from == ogre).unwrap().to;
    fight.wait(200);
    for (player, skill, expected) in [(BOB, "jab", bob), (ADA, "shout", ada), (ADA, "fade", bob)] {
        fight.cast(player, skill, ogre, 1000);
        assert_eq!(victim(&fight), expected, "after {skill}");
    }
}

#[test]
fn a_knockback_knows_whether_it_has_hit_a_wall() {
    let effects = "group,do,distance_m,chance,amount,then\nshove,knockback,4,,,landed\nlanded,run,,hit_wall,,pin\npin,damage,,,50";
    let (mut fight, ..) = fight("shove,enemy,10", effects, "id");
    let [in_the_open, by_the_wall] = [3.0, -3.0].map(|south_m| fight.spawn("man", from_ada(0.0, south_m)));
    [in_the_open, by_the_wall].into_iter().for_each(|unit| fight.cast(ADA, "shove", unit, 600));
    assert_eq!([in_the_open, by_the_wall].map(|unit| fight.damage_to(unit)), [vec![], vec![50]]);
}

#[test]
fn a_screen_stops_only_enemies_projectiles_and_only_while_it_lasts() {
    let effects = "group,do,area,duration_ms,speed_mps,amount,then
        veil,screen,line 4 0.2,3000
        arrow,projectile,,,20,,sting
        bolt,projectile,,,5,,sting
        sting,damage,,,,1";
    let (mut fight, ada, bob) = fight("veil,point,5\narrow,direction,10\nbolt,enemy,10", effects, "id");
    // The screen goes up in front of a bolt that is on its way.
    fight.cast(BOB, "bolt", ada, 100);
    fight.cast(ADA, "veil", from_ada(2.0, 0.0), 700);
    assert_eq!(fight.client(ADA).projectiles().count(), 0);
    fight.cast(BOB, "arrow", ada, 500);
    fight.cast(ADA, "arrow", bob, 2000);
    assert_eq!([ada, bob].map(|unit| fight.damage_to(unit).len()), [0, 1]);
    assert_eq!(fight.heard::<Impact>(ADA).iter().filter(|it| it.at_cm.x.abs_diff(5200) < 20).count(), 2);

    fight.cast(BOB, "bolt", ada, 1300);
    fight.cast(BOB, "arrow", ada, 500);
    assert_eq!(fight.damage_to(ada).len(), 2);
}

#[test]
fn a_corpse_can_be_consumed_once() {
    let effects =
        "group,do,area,amount,then\nburst,consume,,,blast\nall,consume,circle 9,,blast\nblast,damage,circle 3,9";
    let (mut fight, _, bob) = fight("burst,corpse,10\nall,self", effects, "id");
    let imps = [-2.0, 2.0].map(|south_m| fight.spawn("imp", from_ada(5.0, south_m)));
    for unit in imps {
        fight.space().apply(&Command::Damage { unit, points: 100, by: bob }).unwrap();
    }
    fight.wait(200);
    (0..2).for_each(|_| fight.cast(ADA, "burst", imps[0], 200));
    assert_eq!((fight.damage_to(bob), fight.refusals(ADA)), (vec![9], vec![Refusal::NoTarget]));
    (0..2).for_each(|_| fight.cast(ADA, "all", Target::Own, 200));
    assert_eq!(fight.damage_to(bob), [9, 9]);
}

#[test]
fn a_monster_casts_a_swapped_skill_while_the_first_is_cooling_down() {
    let mut fight = Fight::of_tables(
        30,
        &[
            ("units", "id,health,ai,skills\nman,1000\nogre,1000,ogre,first"),
            ("ai", "id,aggro_m\nogre,3"),
            ("skills", "id,aim,range_m,cooldown_ms\nfirst,enemy,9,60000\nsecond,enemy,9,60000"),
            ("effects", "group,do,who,amount,buff\nfirst,damage,,1\nfirst,buff,self,,ready\nsecond,damage,,2"),
            ("buffs", "id,swaps\nready,first>second"),
        ],
    );
    fight.spawn("ogre", from_ada(-2.0, 0.0));
    fight.wait(2000);
    assert_eq!(fight.damage_to(fight.own_id(ADA)), [1, 2]);
}

#[test]
fn a_teleports_then_runs_at_the_destination() {
    let effects = "group,do,who,area,amount,then\nleap,teleport,self,,,slam\nslam,damage,,circle 2,5";
    let (mut fight, _, bob) = fight("leap,point,20", effects, "id");
    let left_behind = fight.spawn("man", from_ada(-1.0, 0.0));
    fight.cast(ADA, "leap", from_ada(6.0, 0.0), 500);
    assert_eq!([bob, left_behind].map(|unit| fight.damage_to(unit).len()), [1, 0]);
}
