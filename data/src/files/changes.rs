//! Lists what differs between two versions of a game, for the designer who has just saved it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value;

use super::describe::{self, Columns, Described, metres};
use super::settings;
use crate::{AiRow, Game, Map, Row, Settings, SpaceDef, Table, Tables, View};

/// `new` must be a reload of `old`, so that equal ids mean equal names.
pub fn between(old: &Game, new: &Game) -> Vec<String> {
    let mut log = Log { old: &old.tables, new: &new.tables, lines: Vec::new() };
    log.columns(&format!("{}: ", settings::FILE_NAME), &live_settings(&old.settings), &live_settings(&new.settings));
    let [old_points, new_points] = [old, new].map(|game| describe::points(&game.tables));
    log.columns(&format!("{}: points.", settings::FILE_NAME), &old_points, &new_points);
    log.table("attributes", |tables| &tables.attributes, |_, _, _| {});
    log.table("units", |tables| &tables.units, |log, old, new| log.row(&new.id, old, new));
    log.table("skills", |tables| &tables.skills, |log, old, new| log.row(&new.id, old, new));
    log.table(
        "effects",
        |tables| &tables.groups,
        |log, old, new| log.rows(("effects", "do"), &new.id, &old.rows, &new.rows),
    );
    log.table("buffs", |tables| &tables.buffs, |log, old, new| log.row(&new.id, old, new));
    log.table("ai", |tables| &tables.ais, Log::ai);
    log.table("resources", |tables| &tables.resources, |log, old, new| log.row(&new.id, old, new));
    log.columns("relations: ", &describe::relations(log.old), &describe::relations(log.new));
    log.levels();
    log.own_tables();
    log.spaces(old, new);
    log.lines
}

fn live_settings(settings: &Settings) -> Columns {
    view(settings.view)
        .with("first_space", settings.first_space.as_str())
        .with("player_unit", settings.player_unit.as_str())
        .with("grace_ms", settings.grace_ms)
}

fn view(view: View) -> Columns {
    Columns::default().with("view.cell_m", metres(view.cell_cm as u32)).with("view.reach_cells", view.reach_cells)
}

/// The parts in which two maps differ.
fn map_parts(old: &Map, new: &Map) -> Vec<&'static str> {
    let parts = [
        ("walls", !old.has_the_walls_of(new)),
        ("starts", old.starts != new.starts),
        ("camps", old.camps != new.camps),
        ("portals", old.portals != new.portals),
        ("gates", old.gates != new.gates),
        ("marks", old.marks != new.marks),
        ("properties", old.is_instanced != new.is_instanced),
    ];
    parts.into_iter().filter(|&(_, differs)| differs).map(|(part, _)| part).collect()
}

struct Log<'a> {
    old: &'a Tables,
    new: &'a Tables,
    lines: Vec<String>,
}

impl Log<'_> {
    fn table<R: Row + PartialEq>(&mut self, title: &str, of: fn(&Tables) -> &Table<R>, edited: fn(&mut Self, &R, &R)) {
        let old = of(self.old);
        let new = of(self.new);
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

    fn ai(&mut self, old: &AiRow, new: &AiRow) {
        // An ai often has the name of its unit.
        self.row(&format!("ai: {}", new.id), old, new);
        self.rows(("tactics", "skill"), &new.id, &old.tactics, &new.tactics);
    }

    /// The rows of a table that share a name, numbered from 1. One that comes or goes is known by one of its columns.
    fn rows<R: Described + PartialEq>(&mut self, (title, column): (&str, &str), name: &str, old: &[R], new: &[R]) {
        // Leaving out the rows that both end with shows an inserted row as that, and not as an edit of all below it.
        let same_end = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
        let [old, new] = [old, new].map(|rows| &rows[..rows.len() - same_end]);
        for index in 0..old.len().max(new.len()) {
            let label = format!("{name}[{}]", index + 1);
            let gist = |row: &R, tables| shown(row.columns(tables).0.get(column));
            match (old.get(index), new.get(index)) {
                (Some(old), Some(new)) => self.row(&label, old, new),
                (Some(old), None) => self.lines.push(format!("{title}: removed {label} ({})", gist(old, self.old))),
                (None, Some(new)) => self.lines.push(format!("{title}: added {label} ({})", gist(new, self.new))),
                (None, None) => {}
            }
        }
    }

    fn levels(&mut self) {
        let [old, new] = [self.old, self.new].map(describe::levels);
        for ((old, new), level) in old.iter().zip(&new).zip(1..) {
            self.columns(&format!("levels[{level}]."), old, new);
        }
        self.lines.extend((old.len()..new.len()).map(|index| format!("levels: added {}", index + 1)));
        self.lines.extend((new.len()..old.len()).map(|index| format!("levels: removed {}", index + 1)));
    }

    fn own_tables(&mut self) {
        for (title, table) in self.new.own.iter().filter(|(title, table)| self.old.own.get(*title) != Some(table)) {
            let mut old: BTreeMap<_, _> = self.old.own.get(title).into_iter().flat_map(describe::own_rows).collect();
            for (key, new) in describe::own_rows(table) {
                match old.remove(key) {
                    Some(old) => self.columns(&format!("{title}: {key}."), &old, &new),
                    None => self.lines.push(format!("{title}: added {key}")),
                }
            }
            self.lines.extend(old.keys().map(|key| format!("{title}: removed {key}")));
        }
    }

    fn spaces(&mut self, old: &Game, new: &Game) {
        for space in &new.spaces {
            let name = &space.name;
            let Some(before) = old.space(name) else {
                self.lines.push(format!("maps: added {name}"));
                continue;
            };
            if !Arc::ptr_eq(&before.map, &space.map) {
                self.lines.push(format!("maps: changed {name} ({})", map_parts(&before.map, &space.map).join(", ")));
            }
            // A space that only follows the game's view needs no line of its own.
            let has_own_view = before.view != old.settings.view || space.view != new.settings.view;
            let settings = |space: &SpaceDef| {
                let view = if has_own_view { view(space.view) } else { Columns::default() };
                view.with("instanced", space.is_instanced).with("pvp", space.is_pvp)
            };
            self.columns(&format!("spaces.{name}."), &settings(before), &settings(space));
        }
        let removed = old.spaces.iter().filter(|space| new.space(&space.name).is_none());
        self.lines.extend(removed.map(|space| format!("maps: removed {}", space.name)));
    }

    fn row<R: Described>(&mut self, label: &str, old: &R, new: &R) {
        self.columns(&format!("{label}."), &old.columns(self.old), &new.columns(self.new));
    }

    fn columns(&mut self, prefix: &str, Columns(old): &Columns, Columns(new): &Columns) {
        for column in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let old = old.get(column);
            let new = new.get(column);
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
