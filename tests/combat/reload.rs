//! Tables that are edited during a fight.

use crate::rig::*;

fn fight() -> (Fight, UnitId, UnitId) {
    let skills = "id,aim,range_m,cast_ms,cooldown_ms\njab,enemy,10,,60000\nswing,enemy,10,600\ncurse,enemy,10";
    let effects = "group,do,amount,buff\njab,damage,5\nswing,damage,8\ncurse,buff,,cursed\nache,damage,caster.power";
    let buffs = "id,duration_ms,every_ms,on_tick,speed\ncursed,3000,1000,ache\nswift,,,,2\nfever,,1000,ache";
    let fight = Fight::new(skills, effects, buffs);
    let [ada, bob] = fight.ids();
    (fight, ada, bob)
}

fn earlier_editions(fight: &mut Fight) -> usize {
    fight.space().world().resource::<Editions>().earlier_count()
}

#[test]
fn the_next_cast_uses_the_new_numbers_and_clients_get_the_tables() {
    let (mut fight, _, bob) = fight();
    fight.players[BOB].set_conditions(BAD);
    fight.cast(ADA, "jab", bob, 200);
    fight.edit(&[("effects", "jab,damage,5", "jab,damage,6"), ("skills", "60000", "500")]);
    fight.wait(600);
    fight.cast(ADA, "jab", bob, 600);
    assert_eq!(fight.damage_to(bob), [5, 6]);
    assert!(fight.players.iter().all(|player| player.client.tables() == Some(&fight.tables())));
}

#[test]
fn a_wind_up_and_a_buff_finish_by_their_old_rows_which_are_then_let_go() {
    let (mut fight, _, bob) = fight();
    fight.cast(ADA, "curse", bob, 100);
    fight.cast(ADA, "swing", bob, 200);
    fight.edit(&[("effects", "swing,damage,8", "swing,damage,80"), ("effects", "caster.power", "1")]);
    fight.edit(&[("buffs", "cursed,3000,1000", "cursed,3000,100")]);
    assert_eq!(earlier_editions(&mut fight), 1);
    fight.wait(13_000);
    assert_eq!((fight.damage_to(bob), earlier_editions(&mut fight)), (vec![8, 10, 10, 10], 0));
}

#[test]
fn living_units_take_their_new_health_speed_and_size() {
    let (mut fight, ada, bob) = fight();
    let neighbour = fight.spawn("man", from_ada(5.0, 1.0));
    fight.set_health(bob, HEALTH / 4);
    fight.client(ADA).walk(Vec2::Y);
    fight.edit(&[("units", "man,1000,100,10,6,0.4", "man,2000,100,10,3,1")]);
    fight.wait(1000);
    assert_eq!((fight.health(bob), fight.seen(bob)), (500, MaxHealth(2000)));
    for unit in [ada, bob, neighbour] {
        assert_eq!((fight.seen(unit), fight.seen(unit)), (Speed { cm_per_s: 300 }, Body { radius_cm: 100 }));
    }
    assert!(fight.at_m(bob).distance(fight.at_m(neighbour)) >= 2.0);
    assert_eq!(fight.client(ADA).corrections().count, 0);
}

#[test]
fn birth_buffs_are_given_edited_and_taken_away() {
    let (mut fight, ada, _) = fight();
    for (edit, cm_per_s, held_count) in [
        (("units", "1000,10,", "1000,10,swift"), 1200, 1),
        (("buffs", "swift,,,,2", "swift,,,,3"), 1800, 1),
        (("units", "swift", ""), 600, 0),
    ] {
        fight.edit(&[edit]);
        fight.wait(400);
        assert_eq!((fight.seen(ada), fight.buffs(ada).len()), (Speed { cm_per_s }, held_count));
    }
}

#[test]
fn a_birth_buff_runs_the_new_rows_of_its_group() {
    let (mut fight, ada, _) = fight();
    fight.edit(&[("units", "1000,10,", "1000,10,fever")]);
    fight.wait(1500);
    fight.edit(&[("effects", "caster.power", "1")]);
    fight.wait(1000);
    assert_eq!((fight.damage_to(ada), earlier_editions(&mut fight)), (vec![10, 1], 0));
}

#[test]
fn a_deleted_row_leaves_loadouts_but_not_the_field() {
    let (mut fight, _, bob) = fight();
    let (tables, imp) = (fight.tables(), fight.spawn("imp", from_ada(0.0, 2.0)));
    let loadout = Loadout { skills: None, buffs: vec![tables.buffs.find("swift").unwrap()] };
    let cy = fight.join(Ticket { loadout, ..Ticket::named("cy") }, PERFECT);
    fight.edit(&[("skills", "jab,enemy,10,,60000", ""), ("buffs", "swift,,,,2", ""), ("units", "imp,30,,,,,,3,", "")]);
    fight.client(ADA).cast(tables.skills.find("jab").unwrap(), Target::Unit(bob));
    fight.wait(400);
    assert_eq!((fight.refusals(ADA), fight.buffs(fight.own_id(cy)).len()), (vec![Refusal::NotKnown], 0));
    fight.cast(ADA, "swing", imp, 900);
    assert_eq!(fight.health(imp), 30 - 8);
}
