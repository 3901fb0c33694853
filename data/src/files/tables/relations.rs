//! Reads the `relations` table.

use std::collections::HashSet;

use super::keywords::RELATIONS;
use crate::files::names::quoted;
use crate::files::problem::Errors;
use crate::files::sheet::{OpenTable, Schema, Sheets};
use crate::{Relation, RelationRow, Relations};

pub const SCHEMA: Schema = Schema {
    name: "relations",
    key: "team",
    unique_keys: false,
    required: false,
    columns: &["other", "relation"],
    families: &[],
};

/// Opens the table, unless its file is about something else. Games made for 0.1.0 may have one that was ignored.
pub fn open(sheets: &mut Sheets, previous: &Relations, errors: &mut Errors) -> OpenTable {
    let table = sheets.open(&SCHEMA, &mut Errors::new());
    let known_count = ["team", "other", "relation"].into_iter().filter(|column| table.has_column(column)).count();
    if known_count >= 2 || !previous.is_empty() {
        return sheets.open(&SCHEMA, errors);
    }
    sheets.warn(&SCHEMA, "is ignored, because it lacks the columns `team`, `other` and `relation`", errors);
    OpenTable::Absent
}

pub fn read(table: &OpenTable, errors: &mut Errors) -> Relations {
    let mut pairs = HashSet::new();
    let rows = table.read(errors, |team, row| {
        let other = row.get("other", |cell| cell.id());
        let relation = row.get("relation", |cell| cell.keyword(RELATIONS));
        for (column, is_missing) in [("other", other.is_none()), ("relation", relation.is_none())] {
            if is_missing {
                row.report_missing(column, "every row needs one");
            }
        }
        let (other, relation) = other.zip(relation)?;
        let is_one_team = team == other && ![Relations::PLAYERS, Relations::ANYONE].contains(&team);
        if is_one_team && relation != Relation::Ally {
            row.report("other", "is the same team, whose units are always allies");
        } else if !pairs.insert([team.min(&*other).to_owned(), team.max(&*other).to_owned()]) {
            let [team, other] = [team, &other].map(quoted);
            row.report("other", format!("{team} and {other} have a row already, and a row holds both ways"));
        }
        Some(RelationRow { team: team.to_owned(), other, relation })
    });
    Relations::new(rows.into_iter().flatten())
}
