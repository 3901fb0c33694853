//! The `units` table in text files.

use encoding_rs::{BIG5, EUC_JP, EUC_KR, GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
use serde_json::json;
use tickwright_data::{Errors, Game, PROBLEMS_MAX, TABLE_ROWS_MAX};

use crate::support::{assert_problems, game, units};

const CLEAN: &str = "id,health,speed_mps,skills,attr.crit\nmage,1200,5.5,fire ice,0.4\nwolf,,,,\n";

fn with_skills(units: &str) -> Result<Game, Errors> {
    game(&[
        ("units.csv", units),
        ("skills.csv", "id\nfire\nice\nrun"),
        ("buffs.csv", "id\nfur"),
        ("ai.csv", "id\nmelee"),
    ])
}

#[test]
fn every_column_is_read() {
    let csv = "id,health,mana,mana_per_s,speed_mps,radius_m,skills,buffs,ai,respawn_ms,attr.power,attr.luck,\
               client.icon,client.hat,level,experience\n\
               wolf,80,5,2,7.25,0.29,\"run, ice|fire\",fur,melee,3000,-1.1,,#007,,4,25";
    let expected = json!({
        "health": 80, "mana": 5, "mana_per_s": 2, "speed_mps": 7.25, "radius_m": 0.29,
        "skills": ["run", "ice", "fire"], "buffs": ["fur"], "ai": "melee", "respawn_ms": 3_000,
        "attr.power": -1.1, "client.icon": "#007", "level": 4, "experience": 25,
    });
    let tables = with_skills(csv).unwrap().tables.describe();
    assert_eq!(tables["units"]["wolf"], expected);
    assert_eq!(tables["attributes"], json!(["luck", "power"]));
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
        assert_eq!(with_skills(form), Ok(with_skills(CLEAN).unwrap()), "{form}");
    }
}

#[test]
fn encodings_give_the_same_game() {
    let (chinese, french) = ("id,health\n寒冰箭,1\n冲锋,2", "id,health\nguêpe,1\nhéros,2");
    let utf16: Vec<u8> = format!("\u{feff}{chinese}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(game(&[("units.txt", utf16)]).unwrap(), units(chinese).unwrap());
    assert_eq!(units(GBK.encode(chinese).0).unwrap(), units(chinese).unwrap());
    assert_eq!(units(WINDOWS_1252.encode(french).0).unwrap(), units(french).unwrap());
}

#[test]
fn other_legacy_encodings_are_refused() {
    let saves = [
        (EUC_KR, "전사\n마법사"),
        (EUC_KR, "늑대"),
        (EUC_JP, "戦士\nオオカミ"),
        (SHIFT_JIS, "戦士\n魔法使い"),
        (SHIFT_JIS, "戦士"),
        (BIG5, "戰士\n法師\n寒冰箭"),
        (WINDOWS_1251, "воин\nволк"),
    ];
    for (encoding, ids) in saves {
        assert_problems(units(encoding.encode(&format!("id\n{ids}")).0), &["units.csv: *save it as CSV UTF-8"]);
    }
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
    assert_problems(game(&[("units.csv", "id\na"), ("units.tsv", "id\na")]), &["units.tsv: units.csv is also"]);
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
