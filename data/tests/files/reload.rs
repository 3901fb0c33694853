//! One version of a game after another.

use tickwright_data::{Errors, Game, Reloaded};

use crate::support::{assert_problems, folder, game, units};

fn reload(running: &Game, files: &[(&str, &str)]) -> Result<Reloaded, Errors> {
    running.reload(folder(files).path())
}

#[test]
fn ids_outlive_additions_deletions_and_revivals() {
    let first = units("id,attr.power\nelk,1\nwolf,2").unwrap();
    let (elk, wolf) = (first.tables.units.find("elk").unwrap(), first.tables.units.find("wolf").unwrap());
    let power = first.tables.attributes.find("power");

    let second = reload(&first, &[("units.csv", "id,attr.luck\nwolf\nboar")]).unwrap().game;
    let tables = &second.tables;
    assert_eq!((tables.units.find("wolf"), tables.units.find("boar").unwrap().0), (Some(wolf), 2));
    assert_eq!((tables.units.find("elk"), &tables.units[elk]), (None, &first.tables.units[elk]));
    assert_eq!((tables.attributes.find("power"), tables.attributes.find("luck").unwrap().0), (None, 1));

    let csv = "id,attr.power\nelk,9\nboar";
    let third = reload(&second, &[("units.csv", csv)]).unwrap().game.tables;
    assert_eq!((third.units.find("elk"), third.attributes.find("power")), (Some(elk), power));
    assert_eq!(third.describe(), units(csv).unwrap().tables.describe());
}

#[test]
fn a_retired_row_cannot_be_named_and_still_takes_room() {
    let running = game(&[("units.csv", "id,attr.old\nwolf"), ("skills.csv", "id\nbite")]).unwrap();
    assert_problems(reload(&running, &[("units.csv", "id,skills\nwolf,bite")]), &["units.csv:2: skills: there is no"]);
    let columns: String = (0..64).map(|index| format!(",attr.a{index}")).collect();
    assert_problems(reload(&running, &[("units.csv", &format!("id{columns}\nwolf"))]), &["units.csv:1: *restart"]);
}

#[test]
fn changes_are_in_the_designers_terms() {
    let old = [
        ("units.csv", "id,speed_mps,skills\nmage,6,bolt"),
        ("skills.csv", "id,cooldown_ms\nbolt,1500"),
        ("effects.csv", "group,do,amount\nbolt,damage,40\nhit,heal,1\nhit,heal,2"),
        ("buffs.csv", "id\nfrozen"),
    ];
    let new = [
        ("game.toml", "grace_ms = 100"),
        ("units.csv", "id,speed_mps,skills,attr.power\nmage,5.5,bolt hit,7"),
        ("skills.csv", "id,cooldown_ms\nbolt,1200\nhit"),
        ("effects.csv", "group,do,amount\nbolt,damage,50+caster.power\nhit,interrupt\nhit,heal,1\nhit,heal,2"),
    ];
    let running = game(&old).unwrap();
    let expected = [
        "game.toml: grace_ms 250 -> 100",
        "attributes: added power",
        "mage.attr.power (empty) -> 7",
        "mage.skills bolt -> bolt hit",
        "mage.speed_mps 6 -> 5.5",
        "bolt.cooldown_ms 1500 -> 1200",
        "skills: added hit",
        "bolt[1].amount 40 -> 50 + caster.power",
        "effects: added hit[1] (interrupt)",
        "buffs: removed frozen",
    ];
    assert_eq!(reload(&running, &new).unwrap().changes, expected);
    assert_eq!(reload(&running, &old), Ok(Reloaded { game: running, changes: vec![], needs_restart: vec![] }));
}
