//! Reads the `resources` table. The columns `resource.NAME` of `units` say which resources there are.

use std::collections::BTreeMap;

use super::cells::client_texts;
use super::ids::Ids;
use super::keywords::{MAX_MANA, RESOURCE, STATS};
use crate::files::names::quoted;
use crate::files::problem::Errors;
use crate::files::sheet::{Cell, OpenTable, Schema, normalised};
use crate::{RESOURCES_MAX, ResourceRow, Table};

pub const SCHEMA: Schema = Schema {
    name: "resources",
    key: "id",
    unique_keys: true,
    required: false,
    columns: &["start", "per_s", "idle_per_s"],
    families: &["client"],
};

pub fn ids<'a>(units: &OpenTable, previous: &'a Table<ResourceRow>, errors: &mut Errors) -> Ids<'a, ResourceRow> {
    let ids = Ids::new("resource", units.members(RESOURCE), previous);
    if ids.get("mana").is_some() {
        units.report("resource.mana", "mana has a column of its own; name this one `mana`", errors);
    }
    let attributes = Vec::from_iter(units.members("attr").into_iter().flatten());
    let stats = STATS.iter().map(|&(word, _)| word).filter(|&word| word != "mana").chain([MAX_MANA]);
    for name in stats.chain(attributes.iter().map(|it| &**it)).filter(|name| ids.get(name).is_some()) {
        let message = format!("in formulas, `caster.{name}` means something else already; rename the resource");
        units.report(&format!("{RESOURCE}.{name}"), message, errors);
    }
    if let Err(message) = ids.check_count(RESOURCES_MAX) {
        units.report("resource.NAME", message, errors);
    }
    ids
}

/// A row for every resource, listed in the table or not.
pub fn read(table: &OpenTable, ids: &Ids<'_, ResourceRow>, errors: &mut Errors) -> Vec<ResourceRow> {
    let mut listed = BTreeMap::new();
    table.read(errors, |id, row| {
        let default = ResourceRow::new(&normalised(id));
        let share = |cell: Cell<'_>| {
            cell.thousandths(0..=1_000).map_err(|message| format!("{message}; write a share, such as 50%"))
        };
        let points = |cell: Cell<'_>| Ok(cell.whole_within(f64::from(i32::MIN)..=f64::from(i32::MAX))? as i32);
        let per_s = row.get("per_s", points).unwrap_or(default.per_s);
        let resource = ResourceRow {
            start_permille: row.get("start", share).unwrap_or(default.start_permille),
            per_s,
            idle_per_s: row.get("idle_per_s", points).unwrap_or(per_s),
            client: client_texts(row),
            id: default.id,
        };
        if id.is_empty() {
            return;
        }
        if let Err(message) = ids.resolve(&resource.id) {
            row.report("id", format!("resources are the `resource.NAME` columns of `units`, and {message}"));
        } else if let Some(earlier) = listed.insert(resource.id.clone(), (id.to_owned(), resource))
            && earlier.0 != id
        {
            row.report("id", format!("is the same resource as {}", quoted(&earlier.0)));
        }
    });
    ids.names().map(|name| listed.remove(name).map_or_else(|| ResourceRow::new(name), |(_, row)| row)).collect()
}
