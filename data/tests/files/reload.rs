//! One version of a game after another.

use std::sync::Arc;

use tickwright_data::{Errors, Game, Map, Reloaded};

use crate::support::{assert_problems, folder, game, layer, object, objects, tileset, tmx, units};

fn reload(running: &Game, files: &[(&str, &str)]) -> Result<Reloaded, Errors> {
    running.reload(folder(files).path())
}

#[test]
fn ids_outlive_additions_deletions_and_revivals() {
    let first = units("id,attr.power\nelk,1\nwolf,2").unwrap();
    let elk = first.tables.units.find("elk").unwrap();
    let wolf = first.tables.units.find("wolf").unwrap();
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

#[test]
fn behaviours_keep_their_ids_and_list_their_changes_with_levels() {
    let common = [("units.csv", "id,attr.power\nwolf"), ("skills.csv", "id\nbite\nhowl")];
    let old = [
        ("ai.csv", "id,aggro_m\npack,8\nshy"),
        ("tactics.csv", "ai,skill\npack,bite"),
        ("levels.csv", "level,experience,points\n1\n2,100,1\n3,300,1"),
    ];
    let new = [
        ("ai.csv", "id,aggro_m\nboss\npack,9"),
        ("tactics.csv", "ai,skill\npack,howl\npack,bite"),
        ("levels.csv", "level,experience,points\n1\n2,100,2\n3,300,1\n4,900"),
        ("game.toml", "points.power = 2"),
    ];
    let running = game(&[&common[..], &old].concat()).unwrap();
    let Reloaded { game, changes, .. } = reload(&running, &[&common[..], &new].concat()).unwrap();
    assert_eq!(game.tables.ais.find("pack"), running.tables.ais.find("pack"));
    let expected = [
        "game.toml: points.power (empty) -> 2",
        "ai: added boss",
        "ai: pack.aggro_m 8 -> 9",
        "tactics: added pack[1] (howl)",
        "ai: removed shy",
        "levels[2].points 1 -> 2",
        "levels: added 4",
    ];
    assert_eq!(changes, expected);
}

const WOLF: (&str, &str) = ("units.csv", "id\nwolf");

fn den() -> String {
    objects(&[object("id='1' type='camp'", "unit=wolf", "")])
}

fn shares_map(old: &Game, new: &Game, space: &str) -> bool {
    Arc::ptr_eq(&old.space(space).unwrap().map, &new.space(space).unwrap().map)
}

#[test]
fn maps_come_go_and_change_while_the_others_keep_their_arc() {
    let empty = tmx("");
    let den = tmx(&den());
    let painted = tmx(&layer("name='grass'", "1,1,1,1,1,1,1,1"));
    let names = ["maps/b.tmx", "maps/c.tmx", "maps/d.tmx", "maps/e.tmx"];
    let running = game(&[&[WOLF][..], &names.map(|name| (name, &*empty))].concat()).unwrap();
    let files = [WOLF, ("maps/a.tmx", &empty), (names[0], &empty), (names[1], &den), (names[2], &painted)];
    let Reloaded { game: new, changes, .. } = reload(&running, &files).unwrap();
    assert_eq!(
        changes,
        ["game.toml: first_space b -> a", "maps: added a", "maps: changed c (camps)", "maps: removed e"]
    );
    assert_eq!(["b", "c", "d"].map(|name| shares_map(&running, &new, name)), [true, false, true]);
    assert_eq!(new, game(&files).unwrap());
}

#[test]
fn a_map_changes_with_its_tileset() {
    let map = tmx(&format!("<tileset firstgid='1' source='../rocks.tsx'/>{}", layer("", "1,0,0,0,0,0,0,0")));
    let free = tileset(false);
    let solid = tileset(true);
    let running = game(&[WOLF, ("maps/a.tmx", &map), ("rocks.tsx", &free)]).unwrap();
    let changes = reload(&running, &[WOLF, ("maps/a.tmx", &map), ("rocks.tsx", &solid)]).unwrap().changes;
    assert_eq!(changes, ["maps: changed a (walls)"]);
    assert_problems(reload(&running, &[WOLF, ("maps/a.tmx", &map)]), &["a.tmx:2: `../rocks.tsx` cannot be read"]);
}

#[test]
fn an_unchanged_map_is_still_checked_against_the_tables_at_its_latest_lines() {
    let first = tmx(&den());
    let moved = tmx(&format!("\n\n{}", den()));
    let running = game(&[WOLF, ("maps/a.tmx", &first)]).unwrap();
    let saved_again = reload(&running, &[WOLF, ("maps/a.tmx", &moved)]).unwrap().game;
    assert!(shares_map(&running, &saved_again, "a"));
    assert_problems(
        reload(&saved_again, &[("units.csv", "id\nelk"), ("maps/a.tmx", &moved)]),
        &["a.tmx:5: camp 1/unit"],
    );
}

#[test]
fn a_broken_map_stays_an_error_though_what_could_be_read_is_the_same() {
    let running = game(&[WOLF, ("maps/a.tmx", &tmx(""))]).unwrap();
    let broken = tmx(&objects(&[object("type='portal'", "", "")]));
    for _ in 0..2 {
        assert_problems(reload(&running, &[WOLF, ("maps/a.tmx", &broken)]), &["a.tmx:3: *is missing"]);
    }
}

#[test]
fn only_the_tick_rate_needs_a_restart() {
    let map = tmx("");
    let files = |toml| [WOLF, ("game.toml", toml), ("maps/a.tmx", &*map), ("maps/b.tmx", &*map)];
    let running = game(&files("")).unwrap();
    let toml = "tick_hz = 60\nview.cell_m = 16\n[spaces.b]\ninstanced = true\nview.cell_m = 8";
    let Reloaded { game, changes, needs_restart } = reload(&running, &files(toml)).unwrap();
    assert_eq!((game.settings.tick_hz, needs_restart), (30, vec!["tick_hz".to_owned()]));
    assert_eq!(
        game.spaces.iter().map(|it| (it.view.cell_cm, it.is_instanced)).collect::<Vec<_>>(),
        [(1_600, false), (800, true)]
    );
    assert_eq!(
        changes,
        ["game.toml: view.cell_m 32 -> 16", "spaces.b.instanced false -> true", "spaces.b.view.cell_m 32 -> 8"]
    );
}

#[test]
fn a_given_map_is_kept_but_the_open_field_gives_way() {
    let field = game(&[WOLF]).unwrap();
    assert_eq!(reload(&field, &[WOLF, ("maps/a.tmx", &tmx(""))]).unwrap().game.settings.first_space, "a");

    let given = field.with_map("lone", Map::open(3, 3));
    let files = [WOLF, ("game.toml", "first_space = 'a'\nspaces.a.instanced = true"), ("maps/a.tmx", "<broken")];
    let reloaded = reload(&given, &files).unwrap().game;
    assert!(reloaded == given && shares_map(&given, &reloaded, "lone"));
}
