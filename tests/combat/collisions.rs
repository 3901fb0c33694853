//! Two things that happen to one unit at once.

use crate::rig::*;

fn fight() -> (Fight, UnitId, UnitId) {
    let skills = "id,aim,range_m\ncharge,enemy,20\nshove,enemy,20\nbleed,enemy,20\nbolt,enemy,20\nslay,enemy,20";
    let effects = "group,do,amount,buff,distance_m,speed_mps,then
        charge,charge,,,,4,hit
        shove,knockback,,,3,10
        bleed,buff,,bleeding
        bolt,projectile,,,,5,hit
        slay,damage,5000
        hit,damage,40";
    let buffs = "id,duration_ms,control,speed,every_ms,on_tick
        root,300,root
        stun,2000,stun
        steady,,unstoppable
        bleeding,5000,,,3000,hit
        chill,1000,,0.5
        mud,2000,,0.7";
    let fight = Fight::new(skills, effects, buffs);
    let [ada, bob] = fight.ids();
    (fight, ada, bob)
}

#[test]
fn a_root_ends_a_charge_for_good_unless_the_charger_is_unstoppable() {
    for is_unstoppable in [false, true] {
        let (mut fight, ada, bob) = fight();
        if is_unstoppable {
            fight.give(ada, "steady");
        }
        fight.cast(ADA, "charge", bob, 400);
        fight.give(ada, "root");
        fight.wait(2000);
        let flown_m = fight.seen_m(ada).x - ADA_M.x;
        assert!(if is_unstoppable { 4.15..4.2 } else { 1.0..2.5 }.contains(&flown_m), "{flown_m}");
        assert_eq!(fight.damage_to(bob).len(), usize::from(is_unstoppable));
        assert_eq!(fight.client(ADA).corrections().count, 0);
    }
}

#[test]
fn a_stunned_unit_is_knocked_back_and_thaws_on_time() {
    let [alone_m, shoved_m] = [false, true].map(|is_shoved| {
        let (mut fight, _, bob) = fight();
        fight.give(bob, "stun");
        fight.wait(300);
        fight.client(BOB).walk(Vec2::Y);
        if is_shoved {
            fight.press(ADA, "shove", Target::Unit(bob));
        }
        fight.wait(2500);
        fight.at_m(bob) - BOB_M
    });
    assert!(alone_m.y > 3.0 && shoved_m == alone_m + Vec2::X * 3.0, "{alone_m} {shoved_m}");
}

#[test]
fn a_renewed_bleed_keeps_its_pulse() {
    let (mut fight, _, bob) = fight();
    (0..7).for_each(|_| fight.cast(ADA, "bleed", bob, 2000));
    assert_eq!(fight.ticks_between_hits(), [90; 3]);
}

#[test]
fn a_homing_projectile_fizzles_when_its_target_is_replaced() {
    let (mut fight, ..) = fight();
    let first = fight.spawn("man", from_ada(0.0, 5.0));
    fight.cast(ADA, "bolt", first, 400);
    assert_eq!(fight.client(ADA).projectiles().count(), 1);
    fight.remove(first);
    let second = fight.spawn("man", from_ada(0.0, 5.0));
    fight.cast(ADA, "bolt", first, 1500);
    assert_eq!(
        (fight.health(second), fight.heard::<Hit>(ADA), fight.refusals(ADA)),
        (HEALTH, vec![], vec![Refusal::NoTarget])
    );
}

#[test]
fn a_projectile_hits_as_it_was_cast_though_its_skill_is_changed_or_deleted() {
    let changed = [("effects", "hit,damage,40", "hit,damage,99")];
    let deleted = [("skills", "bolt,enemy,20", ""), ("effects", "bolt,projectile,,,,5,hit", ""), changed[0]];
    for edits in [&changed[..], &deleted] {
        let (mut fight, _, bob) = fight();
        fight.cast(ADA, "bolt", bob, 400);
        fight.edit(edits);
        fight.wait(1000);
        assert_eq!(fight.damage_to(bob), [40]);
    }
}

#[test]
fn when_one_of_two_slows_ends_the_other_alone_counts() {
    let (mut fight, ada, _) = fight();
    fight.give(ada, "chill");
    fight.give(ada, "mud");
    fight.wait(500);
    for cm_per_s in [600 * 5 * 7 / 100, 600 * 7 / 10, 600] {
        assert_eq!(fight.seen::<Speed>(ada), Speed { cm_per_s });
        fight.wait(1000);
    }
}

#[test]
fn two_who_kill_each_other_in_one_tick_both_die_once() {
    let (mut fight, ada, bob) = fight();
    fight.cast(ADA, "slay", bob, 0);
    fight.cast(BOB, "slay", ada, 500);
    let deaths = fight.heard_with_ticks::<Died>(ADA);
    assert_eq!(deaths.iter().map(|(_, died)| (died.unit, died.killer)).collect::<Vec<_>>(), [(bob, ada), (ada, bob)]);
    assert_eq!(deaths[0].0, deaths[1].0);
}
