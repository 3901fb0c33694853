//! The `ai` and `tactics` tables, and the effects that hand over control.

use serde_json::json;
use tickwright_data::{Action, AiRow, Errors, Game, Party, Stat, TACTICS_MAX, TacticTarget, Variable};

use crate::support::{assert_problems, game};

fn monsters(ai: &str, tactics: &str) -> Result<Game, Errors> {
    let skills = "id,aim,range_m,level\nbite,enemy,1\nmend,ally,9,3\nhowl";
    game(&[("units.csv", "id,ai\nwolf,pack"), ("skills.csv", skills), ("ai.csv", ai), ("tactics.csv", tactics)])
}

#[test]
fn every_column_is_read_and_has_its_default() {
    let ai = "id,aggro_m,assist_m,leash_m,wander_m,rest_ms,flee_health,flee_ms,keep_m,follow_m\n\
              pack,8,10.5,400,5,1000,20%,2500,0,4\nidle";
    let tables = monsters(ai, "ai").unwrap().tables;
    let pack = AiRow {
        aggro_cm: 800,
        assist_cm: 1_050,
        leash_cm: 40_000,
        wander_cm: 500,
        rest_ms: 1_000,
        flee_permille: 200,
        flee_ms: 2_500,
        keep_cm: Some(0),
        follow_cm: 400,
        ..AiRow::new("pack")
    };
    let wolf = &tables.units[tables.units.find("wolf").unwrap()];
    assert_eq!((&tables.ais[wolf.ai.unwrap()], wolf.level, wolf.experience), (&pack, 1, 0));
    assert_eq!(tables.skills.iter().map(|(_, skill)| skill.level).collect::<Vec<_>>(), [1, 1, 3]);
    let idle = json!({
        "aggro_m": 0, "assist_m": 0, "leash_m": 30, "wander_m": 0, "rest_ms": 4_000, "flee_health": 0,
        "flee_ms": 3_000, "follow_m": 3,
    });
    assert_eq!(tables.describe()["ai"]["idle"], idle);
}

#[test]
fn tactics_keep_their_order_among_those_of_others() {
    let tactics = "ai,skill,on,min_range_m,max_range_m,when\npack,mend,Ally,,,target.health<50\nidle,bite\n\
                   pack,howl,self\npack,bite,,0.5,2";
    let tables = monsters("id\npack\nidle", tactics).unwrap().tables;
    let expected = json!([
        {"skill": "mend", "on": "ally", "min_range_m": 0, "when": "target.health < 50"},
        {"skill": "howl", "on": "self", "min_range_m": 0},
        {"skill": "bite", "on": "enemy", "min_range_m": 0.5, "max_range_m": 2},
    ]);
    assert_eq!(tables.describe()["tactics"]["pack"], expected);
    let mend = &tables.ais[tables.ais.find("pack").unwrap()].tactics[0];
    assert_eq!(mend.on, TacticTarget::Ally);
    assert!(mend.when.as_ref().unwrap().reads(Variable::Of(Party::Target, Stat::Health)));
}

#[test]
fn all_faults_are_listed() {
    let tactics = "ai,skill,on,min_range_m,max_range_m,when\npak,bite\npacks,bit\npacks\npacks,mend\npacks,bite,self\n\
                   packs,bite,,5,2\npacks,bite,,,,dealt > 0\npacks,mend,friend";
    assert_problems(
        monsters("id,flee_health,leash_m\npacks,20,0", tactics),
        &[
            "ai.csv:2: leash_m: must be from 1 to",
            "ai.csv:2: flee_health: *such as 20%",
            "tactics.csv:2: ai: there is no ai `pak`; did you mean `packs`?",
            "tactics.csv:3: skill: *did you mean `bite`?",
            "tactics.csv:4: skill: is missing",
            "tactics.csv:5: on: must be `ally` or `self`",
            "tactics.csv:6: on: must be `enemy`",
            "tactics.csv:7: max_range_m: is less than",
            "tactics.csv:8: when: `dealt`",
            "tactics.csv:9: on: `friend` is not one of",
            "units.csv:2: ai: there is no ai `pack`; did you mean `packs`?",
        ],
    );
    let many = |count| monsters("id\npack", &format!("ai,skill{}", "\npack,bite".repeat(count)));
    assert!(many(TACTICS_MAX).is_ok());
    assert_problems(many(TACTICS_MAX + 2), &["tactics.csv:66: ai: *limit of 64"]);
}

#[test]
fn possess_and_mount_take_a_duration_and_a_sequel_but_no_area() {
    let effects = |rows: &str| {
        let effects = format!("group,do,duration_ms,then,area,who,every_ms\n{rows}");
        game(&[("units.csv", "id\nwolf"), ("effects.csv", &effects)])
    };
    let tables = effects("a,Possess,5000,b\nb,mount").unwrap().tables;
    let rows = tables.groups.iter().map(|(_, group)| &group.rows[0]);
    let summary: Vec<_> = rows.map(|row| (&row.action, row.duration_ms, row.then.is_some())).collect();
    assert_eq!(summary, [(&Action::Possess, 5_000, true), (&Action::Mount, 0, false)]);
    assert_problems(
        effects("a,possess,,,circle 3\na,mount,,,,self\na,mount,900,,,,100"),
        &["effects.csv:2: area: is not used", "effects.csv:3: who: must be `target`", "effects.csv:4: every_ms: "],
    );
}
