//! Formulas in costs, times and durations, and the variables that depend on the two units.

use crate::rig::*;

#[test]
fn a_cost_and_a_cooldown_follow_the_casters_numbers_on_both_sides() {
    let skills = "id,cost,cooldown_ms\nit,2 * caster.power,100000 / caster.power";
    let mut fight = Fight::new(skills, "group,do,amount\nit,heal,1", "id,attr.power\nmighty,10");
    let [ada, _] = fight.ids();
    fight.give(ada, "mighty");
    fight.players[ADA].set_conditions(rtt(150.0));
    fight.wait(2000);
    let it = fight.client(ADA).skill("it").unwrap();
    // The first look is at the prediction, and the second at the server's word.
    fight.press(ADA, "it", Target::Own);
    for (wait_ms, left_ms) in [(50, 4950), (450, 4500)] {
        fight.wait(wait_ms);
        let client = fight.client(ADA);
        assert_eq!(client.mana(), 60);
        assert!(client.cooldown(it).unwrap().wait.as_millis().abs_diff(left_ms) <= 70);
    }
}

#[test]
fn a_buff_lasts_as_long_as_its_formula_gave_when_it_was_applied() {
    let buffs = "id,duration_ms\nmarked,200 * distance_m";
    let mut fight = Fight::new("id,aim,range_m\nit,enemy,10", "group,do,buff\nit,buff,marked", buffs);
    let [_, bob] = fight.ids();
    fight.cast(ADA, "it", bob, 900);
    assert_eq!(fight.buffs(bob), ["marked"]);
    fight.wait(300);
    assert_eq!(fight.buffs(bob).len(), 0);
}

#[test]
fn is_behind_depends_on_the_way_that_the_target_faces() {
    let effects = "group,do,amount\nstab,damage,10 + 20 * is_behind + 100 * is_ally";
    let mut fight = Fight::new("id,aim,range_m\nstab,unit,10", effects, "id");
    // Both face east, so Ada is behind Bob, and he is in front of her.
    let [ada, bob] = fight.ids();
    let ally = fight.spawn_ally("man", from_ada(-3.0, 0.0));
    fight.cast(BOB, "stab", ada, 300);
    [bob, ally].into_iter().for_each(|unit| fight.cast(ADA, "stab", unit, 300));
    assert_eq!([ada, bob, ally].map(|unit| fight.damage_to(unit)), [[10], [30], [110]]);
}

#[test]
fn a_channel_keeps_the_length_that_it_had_before_its_cost_was_paid() {
    let skills = "id,cost,channel_ms,every_ms\nit,caster.mana,caster.mana * 20,250";
    let mut fight = Fight::new(skills, "group,do,amount\nit,damage,1", "id");
    fight.cast(ADA, "it", Target::Own, 3000);
    assert_eq!(fight.damage_to(fight.own_id(ADA)).len(), 8);
}
