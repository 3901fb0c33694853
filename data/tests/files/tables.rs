//! The `units` table in text files.

use tickwright_data::{PROBLEMS_MAX, TABLE_ROWS_MAX, UnitRow};

use crate::support::{assert_problems, game, units};

const CLEAN: &str = "id,health,speed_mps,skills,attr.crit\nmage,1200,5.5,fire ice,0.4\nwolf,,,,\n";

#[test]
fn every_column_is_read() {
    let csv = "id,health,mana,speed_mps,radius_m,skills,buffs,ai,respawn_ms,attr.power,attr.luck,client.icon,client.hat\n\
               wolf,80,5,7.25,0.29,\"bite, howl|run\",fur,melee,3000,-1.5,,#007,";
    let expected = UnitRow {
        id: "wolf".into(),
        health: 80,
        mana: 5,
        speed_cm_per_s: 725,
        radius_cm: 29,
        skills: vec!["bite".into(), "howl".into(), "run".into()],
        buffs: vec!["fur".into()],
        ai: Some("melee".into()),
        respawn_ms: Some(3_000),
        attributes: [("power".into(), -1.5), ("luck".into(), 0.0)].into(),
        client: [("icon".into(), "#007".into())].into(),
    };
    assert_eq!(units(csv).unwrap().units, [expected]);
}

#[test]
fn saved_forms_give_the_same_game() {
    let forms = [
        "\u{feff}id,health,speed_mps,skills,attr.crit\r\nmage,\"1,200\",5.5,\"fire,ice\",40%\r\nwolf\r\n",
        "sep=;\nid;health;speed_mps;skills;attr.crit\nmage;1200;5,500;fire,ice;0,4\nwolf;;;;",
        "id\thealth\tspeed_mps\tskills\tattr.crit\rmage\t1,200\t5.5\tfire|ice\t40%\rwolf",
        "id\thealth\tspeed_mps\tskills\tattr.crit\nmage\t1200\t5,500\tfire|ice\t0,4\nwolf",
        "Units; by id,,\n\n ID , Health,Speed MPS,SKILLS,Attr. Crit,,\n,,,\n mage ,1200.0,5.5,fire ice,.4,,\nwolf",
        "#why,attr.crit,skills,speed_mps,health,id\n#1 pick,0.4,fire ice,5.5,1200,mage\nbeasts\n,,,,,#elk\n,,,,,wolf",
        "health,id,speed_mps,skills,attr.crit\n# casters, mostly\n1200,mage,5.5,fire ice,0.4\n,wolf",
    ];
    for form in forms {
        assert_eq!(units(form), Ok(units(CLEAN).unwrap()), "{form}");
    }
}

#[test]
fn encodings_give_the_same_game() {
    let (chinese, french) = ("id,health\n寒冰箭,1\n冲锋,2", "id,health\nguêpe,1\nhéros,2");
    let utf16: Vec<u8> = format!("\u{feff}{chinese}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(game(&[("units.txt", utf16)]).unwrap(), units(chinese).unwrap());
    assert_eq!(units(encoding_rs::GBK.encode(chinese).0).unwrap(), units(chinese).unwrap());
    assert_eq!(units(encoding_rs::WINDOWS_1252.encode(french).0).unwrap(), units(french).unwrap());
}

#[test]
fn every_problem_is_listed_with_its_line_and_column() {
    let csv = "id,helth,speed_mps,radius_m,respawn_ms,#note,Radius_m,atr.power\r\n\
               a,,fast,0,-1,\"two\r\nlines\"\r\n\r\n\
               a,,#DIV/0!,,1.5\r\n\
               ,,101\r\n\
               #REF!,,,,,,,,7";
    let expected = [
        "units.csv:1: helth: *`health`",
        "units.csv:1: Radius_m: repeats the name of column D",
        "units.csv:1: atr.power: *`attr.power`",
        "units.csv:2: speed_mps: `fast` is not a number",
        "units.csv:2: radius_m: must be from 0.05 to 10",
        "units.csv:2: respawn_ms: must be from 0",
        "units.csv:5: speed_mps: *#DIV/0!",
        "units.csv:5: respawn_ms: must be a whole number",
        "units.csv:5: id: `a` is a duplicate of line 2",
        "units.csv:6: id: is missing",
        "units.csv:6: speed_mps: must be from 0 to 100",
        "units.csv:7: column I: has a value but no name",
        "units.csv:7: id: *#REF!",
    ];
    assert_problems(units(csv), &expected);
}

#[test]
fn a_number_that_could_mean_two_things_is_refused() {
    for csv in ["id;attr.x\na;1.200", "id\tattr.x\na\t1,200", "id;attr.x\na;1,200\nb;0.5"] {
        assert_problems(units(csv), &["units.csv:2: attr.x: *ambiguous"]);
    }
}

#[test]
fn an_open_quote_does_not_swallow_rows() {
    assert_problems(units("id,#note\nwolf,\"big\nboar,small\n"), &["units.csv:2: a quote opens"]);
}

#[test]
fn a_table_needs_a_header_an_id_and_a_row() {
    assert_problems(units(""), &["units.csv: is empty"]);
    assert_problems(units("id,health\n"), &["units.csv:1: needs at least one row"]);
    assert_problems(units("health\n5"), &["units.csv:1: id: this column is missing"]);
    assert_problems(units(b"\0\x01\x02"), &["units.csv: is not readable"]);
}

#[test]
fn exactly_one_file_is_the_table() {
    assert_problems(game(&[("unit.csv", CLEAN)]), &["units.csv: the table `units` is missing*`unit`"]);
    assert_problems(game(&[("units.csv", CLEAN), ("units.tsv", CLEAN)]), &["units.tsv: units.csv is also"]);
}

#[test]
fn limits_hold() {
    assert!(units(format!("id\n{}x", "狼".repeat(21))).is_ok());
    assert_problems(units(format!("id\n{}xx", "狼".repeat(21))), &["units.csv:2: id: *64 bytes"]);
    assert_problems(units(format!("id\n{}", "a\n".repeat(TABLE_ROWS_MAX + 1))), &["units.csv: is over the limit"]);

    let errors = units(format!("id\n{}", "a\n".repeat(PROBLEMS_MAX + 8))).unwrap_err();
    assert_eq!(errors.iter().len(), PROBLEMS_MAX);
    assert!(errors.to_string().ends_with("\nand 7 more"));
}
