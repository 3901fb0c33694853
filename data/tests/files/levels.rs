//! The `levels` table, and the points that it gives.

use serde_json::json;
use tickwright_data::{Errors, Game, LevelRow};

use crate::support::{assert_problems, game, units};

fn levels(csv: &str, toml: &str) -> Result<Game, Errors> {
    game(&[("units.csv", "id,attr.power,attr.crit_rate\nmage"), ("levels.csv", csv), ("game.toml", toml)])
}

#[test]
fn gains_are_summed_in_order_of_level_and_described_as_written() {
    let csv = "level,experience,points,attr.power,attr.crit_rate\n3,300,1,,10%\n1,,1,,10%\n2,100,2,5,10%\n4,5E+12";
    let tables = levels(csv, "").unwrap().tables;
    let [crit, power] = ["crit_rate", "power"].map(|name| tables.attributes.find(name).unwrap());
    assert_eq!(tables.levels[2], LevelRow { experience: 300, points: 4, attributes: vec![(crit, 0.3), (power, 5.0)] });
    assert_eq!(
        tables.describe()["levels"][2],
        json!({"level": 3, "experience": 300, "points": 1, "attr.crit_rate": 0.1})
    );
    let totals = [0, 99, 100, 4_999_999_999_999, 5_000_000_000_000, u64::MAX];
    assert_eq!(totals.map(|total| tables.level_at(total)), [1, 1, 2, 3, 4, 4]);
}

#[test]
fn without_the_table_everyone_is_level_one() {
    let tables = units("id\nmage").unwrap().tables;
    assert_eq!((tables.levels.len(), tables.level_at(u64::MAX)), (0, 1));
}

#[test]
fn levels_have_no_gaps_and_cost_ever_more() {
    assert_problems(
        levels("level,experience,attr.powr\n1,50\n2,100\n3,100\n5,900\n6", ""),
        &[
            "levels.csv:1: attr.powr: *did you mean `power`?",
            "levels.csv:2: experience: must be 0",
            "levels.csv:4: experience: *more than the 100 of level 2",
            "levels.csv:5: level: there is no level 4",
            "levels.csv:6: experience: is missing",
        ],
    );
    assert_problems(levels("level,experience\n1,0\n2,5\n2.0,6\n4,7", ""), &["levels.csv:4: level: 2.0 has a row"]);
    assert_problems(levels("level,experience\n2,5", ""), &["levels.csv:2: level: there is no level 1"]);
}

#[test]
fn points_go_to_the_attributes_that_the_settings_list() {
    let tables = levels("level", "[points]\nPower = 2\ncrit_rate = 0.01").unwrap().tables;
    let values: Vec<_> = tables.point_values.iter().map(|&(id, value)| (&*tables.attributes[id].id, value)).collect();
    assert_eq!(values, [("crit_rate", 0.01), ("power", 2.0)]);
    assert_eq!(tables.describe()["points"], json!({"crit_rate": 0.01, "power": 2}));
    assert_problems(
        levels("level", "[points]\npowr = 2\ncrit_rate = 'much'\nPOWER = 1\npower = 1"),
        &[
            "game.toml:2: powr: *did you mean `power`?",
            "game.toml:3: crit_rate: must be a number",
            "game.toml:5: *twice",
        ],
    );
}

#[test]
fn a_row_of_totals_is_no_level() {
    let files = [("units.csv", "id\nwolf"), ("levels.csv", "level,experience\n1,0\n2,100\nTotal,100")];
    assert_problems(game(&files), &["levels.csv:4: level: `Total` looks like a row of totals"]);
}
