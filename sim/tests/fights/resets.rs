//! A monster that gives up a fight is as it was born.

use crate::rig::*;

/// Fights the boss until it has raged: it has swapped a buff, called two adds, and has a third on the way.
fn provoke_rage(field: &mut Field, boss: UnitId, hero: UnitId) {
    field.shoot_for(1500, hero, boss);
    assert_eq!(field.buffs(boss), ["enraged"]);
    assert_eq!((field.count_of("goblin"), field.get(boss)), (2, Mana(40)));
}

#[test]
fn a_boss_that_resets_has_its_first_buffs_its_mana_and_its_cooldowns_and_no_adds() {
    let endings: [fn(&mut Field, UnitId); 4] = [
        |field, hero| field.teleport(hero, vec2(48.0, 15.5)),
        |field, hero| field.teleport(hero, vec2(2.0, 15.5)),
        |field, hero| field.give(hero, "hidden"),
        // From here, nobody sees it.
        |field, hero| field.teleport(hero, vec2(135.0, 15.5)),
    ];
    for (index, ending) in endings.into_iter().enumerate() {
        let (mut field, boss, hero) = duel("boss", OPEN_M);
        provoke_rage(&mut field, boss, hero);
        ending(&mut field, hero);
        field.wait(12_000);
        assert!(field.is_home_and_whole(boss), "ending {index}");
        assert_eq!(field.buffs(boss), ["hide"], "ending {index}");
        assert_eq!((field.count_of("goblin"), field.get(boss)), (0, Mana(100)), "ending {index}");

        field.apply(Command::Dispel(hero, "hidden".into()));
        field.teleport(hero, OPEN_M);
        provoke_rage(&mut field, boss, hero);
    }
}
