//! Lists what differs between two versions of a game, for the designer who has just saved it.

use std::collections::BTreeSet;

use serde_json::Value;

use super::describe::{Columns, Described};
use super::settings;
use crate::{EffectRow, Game, Group, Row, Settings, Table, Tables};

/// `new` must be a reload of `old`, so that equal ids mean equal names.
pub fn between(old: &Game, new: &Game) -> Vec<String> {
    let mut log = Log { old: &old.tables, new: &new.tables, lines: Vec::new() };
    log.columns(&format!("{}: ", settings::FILE_NAME), &live_settings(&old.settings), &live_settings(&new.settings));
    log.table("attributes", |tables| &tables.attributes, |_, _, _| {});
    log.table("units", |tables| &tables.units, |log, old, new| log.row(&new.id, old, new));
    log.table("skills", |tables| &tables.skills, |log, old, new| log.row(&new.id, old, new));
    log.table("effects", |tables| &tables.groups, Log::group);
    log.table("buffs", |tables| &tables.buffs, |log, old, new| log.row(&new.id, old, new));
    log.lines
}

fn live_settings(settings: &Settings) -> Columns {
    Columns::default()
        .with("first_space", settings.first_space.as_str())
        .with("player_unit", settings.player_unit.as_str())
        .with("grace_ms", settings.grace_ms)
}

struct Log<'a> {
    old: &'a Tables,
    new: &'a Tables,
    lines: Vec<String>,
}

impl Log<'_> {
    fn table<R: Row + PartialEq>(&mut self, title: &str, of: fn(&Tables) -> &Table<R>, edited: fn(&mut Self, &R, &R)) {
        let (old, new) = (of(self.old), of(self.new));
        for (_, row) in new.iter() {
            match old.find(row.name()) {
                Some(id) if old[id] != *row => edited(self, &old[id], row),
                Some(_) => {}
                None => self.lines.push(format!("{title}: added {}", row.name())),
            }
        }
        let removed = old.iter().filter(|(_, row)| new.find(row.name()).is_none());
        self.lines.extend(removed.map(|(_, row)| format!("{title}: removed {}", row.name())));
    }

    /// Rows are numbered from 1.
    fn group(&mut self, old: &Group, new: &Group) {
        // Leaving out the rows that both end with shows an inserted row as that, and not as an edit of all below it.
        let same_end = old.rows.iter().rev().zip(new.rows.iter().rev()).take_while(|(old, new)| old == new).count();
        let [old_rows, new_rows] = [old, new].map(|group| &group.rows[..group.rows.len() - same_end]);
        for index in 0..old_rows.len().max(new_rows.len()) {
            let label = format!("{}[{}]", new.id, index + 1);
            let does = |row: &EffectRow, tables| shown(row.columns(tables).0.get("do"));
            match (old_rows.get(index), new_rows.get(index)) {
                (Some(old), Some(new)) => self.row(&label, old, new),
                (Some(old), None) => self.lines.push(format!("effects: removed {label} ({})", does(old, self.old))),
                (None, Some(new)) => self.lines.push(format!("effects: added {label} ({})", does(new, self.new))),
                (None, None) => {}
            }
        }
    }

    fn row<R: Described>(&mut self, label: &str, old: &R, new: &R) {
        self.columns(&format!("{label}."), &old.columns(self.old), &new.columns(self.new));
    }

    fn columns(&mut self, prefix: &str, Columns(old): &Columns, Columns(new): &Columns) {
        for column in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let (old, new) = (old.get(column), new.get(column));
            if old != new {
                self.lines.push(format!("{prefix}{column} {} -> {}", shown(old), shown(new)));
            }
        }
    }
}

fn shown(cell: Option<&Value>) -> String {
    match cell {
        None => "(empty)".into(),
        Some(Value::Array(items)) => items.iter().map(Some).map(shown).collect::<Vec<_>>().join(" "),
        Some(Value::String(text)) if !text.contains(char::is_control) => text.clone(),
        // As JSON, which keeps a text's line breaks out of the log.
        Some(other) => other.to_string(),
    }
}
