//! The groups that a unit or a buff runs when something happens to it.

use crate::rig::*;

fn fight() -> Fight {
    let units = "id,health,ai,respawn_ms,on_spawn,on_death,on_reset
        man,1000,,1000
        bomb,10,,500,arm,burst
        guard,100,guard,,,,arm";
    let effects = "group,do,who,area,amount,buff
        zap,damage,,,50
        arm,buff,self,,,armed
        burst,damage,enemies,circle 3,7
        burst,damage,,,1
        rise,revive,self,,300";
    Fight::of_tables(
        30,
        &[
            ("units", units),
            ("ai", "id,aggro_m,leash_m\nguard,1,2"),
            ("skills", "id,aim,range_m\nzap,enemy,20"),
            ("effects", effects),
            ("buffs", "id,on_death\narmed\nphoenix,rise"),
        ],
    )
}

#[test]
fn a_unit_runs_on_spawn_at_each_life_and_on_death_at_its_place_and_killer() {
    let mut fight = fight();
    let ([ada, bob], bomb) = (fight.ids(), fight.spawn("bomb", from_ada(7.0, 0.0)));
    fight.wait(200);
    assert_eq!(fight.buffs(bomb), ["armed"]);
    fight.cast(ADA, "zap", bomb, 300);
    assert_eq!((fight.damage_to(ada), fight.damage_to(bob), fight.buffs(bomb).len()), (vec![1], vec![7], 0));
    fight.wait(700);
    assert_eq!(fight.buffs(bomb), ["armed"]);
}

#[test]
fn a_monster_runs_on_reset_when_it_gives_up() {
    let mut fight = fight();
    let guard = fight.spawn("guard", from_ada(0.0, 8.0));
    fight.wait(200);
    fight.cast(ADA, "zap", guard, 200);
    assert_eq!(fight.buffs(guard).len(), 0);
    let [ada, _] = fight.ids();
    fight.space().apply(&Command::Damage { unit: ada, points: HEALTH, by: guard }).unwrap();
    fight.wait(3000);
    assert_eq!((fight.buffs(guard), fight.health(guard)), (vec!["armed".into()], 100));
}

#[test]
fn a_buffs_on_death_can_bring_its_bearer_back_once() {
    let mut fight = fight();
    let [_, bob] = fight.ids();
    fight.give(bob, "phoenix");
    for expected in [300, 0] {
        fight.set_health(bob, 10);
        fight.cast(ADA, "zap", bob, 600);
        assert_eq!(fight.health(bob), expected);
        fight.assert_at(bob, BOB_M);
    }
}

#[test]
fn summons_that_summon_stay_near_the_limit() {
    let units = "id,health,on_spawn\nman,1000\nimp,10,breed";
    let tables = [("units", units), ("skills", "id\nbreed"), ("effects", "group,do,unit,count\nbreed,summon,imp,2")];
    let mut fight = Fight::of_tables(30, &tables);
    fight.cast(ADA, "breed", Target::Own, 1000);
    let count = fight.space().world().resource::<Roster>().iter().count();
    assert!((18..=2 + 3 * 16).contains(&count), "{count}");
}
