//! The `units` table in text files.

use serde_json::json;
use tickwright_data::{Errors, Game, PROBLEMS_MAX, TABLE_ROWS_MAX};

use crate::support::{assert_problems, assert_warnings, game, units};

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
        "units.csv:4: speed_mps: *#DIV/0!",
        "units.csv:4: respawn_ms: must be a whole number",
        "units.csv:4: id: `a` is a duplicate of line 2",
        "units.csv:5: id: is missing",
        "units.csv:5: speed_mps: must be from 0 to 100",
        "units.csv:6: column I: has a value but no name",
        "units.csv:6: id: *#REF!",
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

#[test]
fn errors_have_the_row_that_a_spreadsheet_shows() {
    let csv = "\nid,health,#note\nwolf,1,\"a|b||c\"\n\n\nboar,x";
    for (row_break, cell_break) in [("\n", "\n"), ("\r\n", "\n"), ("\r\n", "\r\n"), ("\r", "\n"), ("\n", "\r")] {
        let saved = csv.replace('\n', row_break).replace('|', cell_break);
        assert_problems(units(&saved), &["units.csv:6: health: "]);
        assert_problems(units(format!("sep=,{row_break}{saved}")), &["units.csv:6: health: "]);
    }
}

#[test]
fn a_stray_quote_does_not_swallow_the_rows_up_to_the_next() {
    assert_problems(units("id,#note\nwolf,\"big\nboar,\"small\"\nelk,"), &["units.csv:2: a quote opens"]);
    assert!(units("id,#note,#more\nwolf,\"a \"\"big\"\"\none\" ,\"x\ny \"\nboar,6\" tusks").is_ok());
}

#[test]
fn a_number_in_doubt_is_refused_beside_one_with_the_other_decimal_mark() {
    let header = "id,speed_mps,attr.x";
    for rows in ["a,\"5,5\",\"1,125\"", "a,,\"1,125\"\nb,\"5,5\"", "a,\"5,5\",1.125"] {
        assert_problems(units(format!("{header}\n{rows}")), &["units.csv:2: attr.x: *ambiguous, since `5,5`"]);
    }
    let with_effects = |effects| game(&[("units.csv", "id\na"), ("effects.csv", effects)]);
    let in_formulas = "group,do,area,amount\na,heal,\"circle 2,5\",\"1,125 * dealt\"";
    assert_problems(with_effects(in_formulas), &["effects.csv:2: amount: `1,125` is ambiguous"]);
    let among_commas = "group;do;amount\na;heal;1,125\na;heal;0.5 * dealt";
    assert_problems(with_effects(among_commas), &["effects.csv:2: amount: `1,125` is ambiguous"]);
}

#[test]
fn a_comma_that_no_other_number_explains_is_warned_of() {
    assert_warnings(&units("id,attr.x\na,\"1,125\"").unwrap(), &["units.csv:2: attr.x: `1,125` was read as 1125"]);
    assert_warnings(&units("id;attr.x\na;1,125").unwrap(), &["units.csv:2: attr.x: `1,125` was read as 1.125"]);
    assert_warnings(&units("id,attr.x\na,\"1,125\"\nb,0.5").unwrap(), &[]);
    // The commas of a list, a note or a text are no decimal commas.
    let files = [
        ("units.csv", "id,skills,health,attr.x,client.at\na,\"1,2\",\"1,200\",.5,\"3,4\""),
        ("skills.csv", "id\n1\n2"),
    ];
    assert_eq!(game(&files).unwrap().tables.describe()["units"]["a"]["health"], 1_200);
}

#[test]
fn ranges_and_dates_in_a_cell_for_one_number_are_named() {
    for text in ["40-60", "40 – 60", "40~60", "40 to 60"] {
        assert_problems(units(format!("id,health\na,{text}")), &["units.csv:2: health: *a range, but"]);
    }
    for text in ["4-Jun", "2024-06-04", "04.06.2024"] {
        assert_problems(units(format!("id,health\na,{text}")), &["units.csv:2: health: *a date"]);
    }
}
