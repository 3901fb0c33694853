//! Rows that a spreadsheet, an export or a paste leaves among the data.

use crate::support::{assert_problems, assert_warnings, game, units};

const UNITS: &str = "id,health,speed_mps\nwolf,100,5\nboar,50,4\n";

#[test]
fn a_row_of_totals_is_an_error_in_any_table() {
    for label in ["Total", "TOTAL:", "Grand Total", "Sub-total", "Total (2)", "Summe", "合计", "Итого", "Average"]
    {
        assert_problems(units(format!("{UNITS}{label},150,9")), &[&format!("units.csv:4: id: `{label}` looks like")]);
    }
    for (name, csv) in [("ai.csv", "id,aggro_m\na,8\nTotal,8"), ("buffs.csv", "id\na\nTotal\nb")] {
        assert_problems(game(&[("units.csv", UNITS), (name, csv)]), &[&format!("{name}:3: id: `Total` looks like")]);
    }
    assert!(units(format!("{UNITS}#Total,150,9")).is_ok());
}

#[test]
fn rows_that_only_resemble_totals_load() {
    for row in
        ["totem,1,1", "Total Eclipse,1,1", "Average,1,1\nHard,2,2", "average,1,1", "core:wolf", "1", "🐺", "_hidden"]
    {
        assert_warnings(&units(format!("{UNITS}{row}")).unwrap(), &[]);
    }
    assert!(game(&[("units.csv", UNITS), ("skills.csv", "id,aim\ntotal,self")]).is_ok());
}

#[test]
fn fences_rules_footers_and_repeated_headers_are_errors() {
    let rows = [
        "```",
        "```csv",
        "~~~",
        "---",
        "...",
        "…",
        "(2 rows)",
        "// beasts",
        "Exported by: Ann",
        "elk;80;6",
        "id,health,speed_mps",
    ];
    for row in rows {
        assert_problems(units(format!("```csv\n{UNITS}{row}")), &["units.csv:5: id: *looks like"]);
    }
}

#[test]
fn rows_that_may_be_real_are_warned_of() {
    assert_warnings(&units(format!("{UNITS}both,150,9")).unwrap(), &["units.csv:4: id: *sum"]);
    assert_warnings(&units(format!("{UNITS}Forest Beasts\nelk,1,1")).unwrap(), &["units.csv:4: id: *heading"]);
    assert_warnings(&units(format!("elk,80,6\n{UNITS}")).unwrap(), &["units.csv:1: *above the header"]);
}
