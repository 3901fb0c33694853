//! The kinds of cell that several tables have.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::Scope;
use super::ids::{Ids, check_distinct};
use super::keywords::RESIST;
use crate::files::problem::Errors;
use crate::files::sheet::{Cell, OpenTable, Row, normalised};
use crate::{
    Attribute, AttributeId, DURATION_MS_MAX, LEVEL_RANGE, PERIOD_MS_MIN, ResourceId, SPEED_PERMILLE_MAX, TAGS_MAX, Tags,
};

/// From eleven times the effect to none of it.
const RESISTANCE_RANGE: RangeInclusive<f64> = -10.0..=1.0;

/// A time, which is 0 if the cell is empty.
pub fn time_ms(row: &mut Row<'_>, column: &str) -> u32 {
    row.get(column, |cell| cell.whole(0..=DURATION_MS_MAX)).unwrap_or(0)
}

/// The `every_ms` column, which is 0 for what does not repeat.
pub fn period_ms(row: &mut Row<'_>) -> u32 {
    let period = |cell: Cell<'_>| cell.whole(0..=0).or_else(|_| cell.whole(PERIOD_MS_MIN..=DURATION_MS_MAX));
    row.get("every_ms", period).unwrap_or(0)
}

/// Checks that a period comes with a time to repeat for, in which it pulses at least once.
pub fn check_pulses(row: &mut Row<'_>, every_ms: u32, time_column: &str, time_ms: u32) {
    if every_ms > 0 && time_ms == 0 {
        row.report_missing(time_column, "`every_ms` needs a time to repeat for");
    } else if every_ms > time_ms {
        row.report("every_ms", format!("is longer than `{time_column}`, so nothing would ever happen"));
    }
}

/// The `speed` column.
pub fn speed_permille(row: &mut Row<'_>) -> u16 {
    row.get("speed", |cell| cell.thousandths(0..=SPEED_PERMILLE_MAX)).unwrap_or(1_000)
}

/// The `level` column of a unit or a skill.
pub fn level(row: &mut Row<'_>) -> u32 {
    row.get("level", |cell| cell.whole(LEVEL_RANGE)).unwrap_or(1)
}

/// Checks that the NAME of every column `family.NAME` is an attribute.
pub fn check_attribute_columns(table: &OpenTable, family: &str, attributes: &Ids<'_, Attribute>, errors: &mut Errors) {
    for name in table.members(family).unwrap_or_default() {
        if let Err(message) = attributes.resolve(&name) {
            let message = format!("attributes are the `attr.NAME` columns of `units`, and {message}");
            table.report(&format!("{family}.{name}"), message, errors);
        }
    }
}

/// The filled columns `family.NAME`. A NAME that is no attribute is a problem of the header, not of each row.
pub fn attribute_values(row: &mut Row<'_>, family: &str, attributes: &Ids<'_, Attribute>) -> Vec<(AttributeId, f32)> {
    row.family(family, |name, cell| cell.real().map(|value| Some((attributes.get(name)?, value)))).flatten().collect()
}

/// What a unit or a buff adds to attributes: the filled columns `attr.NAME` and `resist.TAG`.
pub fn added_values(row: &mut Row<'_>, scope: &Scope<'_>) -> Vec<(AttributeId, f32)> {
    let mut values = attribute_values(row, "attr", &scope.attributes);
    let share = |tag: &str, cell: Cell<'_>| {
        let hint = |message| format!("{message}; write a share, such as 25%");
        let share = cell.number_within(RESISTANCE_RANGE).map_err(hint)?;
        Ok(scope.resistance(tag).map(|attribute| (attribute, share as f32 + 0.0)))
    };
    values.extend(row.family(RESIST, share).flatten());
    values
}

/// The `tags` column. `implied` is a tag that the row has without naming it.
pub fn tags(row: &mut Row<'_>, implied: Option<&str>, scope: &Scope<'_>) -> Tags {
    let names = row.get("tags", |cell| {
        let names = cell.list(|item| Ok(normalised(&item.id()?)))?;
        check_distinct(names.iter())?;
        if names.len() > TAGS_MAX { Err(format!("is over the limit of {TAGS_MAX} tags")) } else { Ok(names) }
    });
    let names = names.unwrap_or_default();
    let implied = implied.filter(|&implied| names.iter().all(|name| name != implied));
    let resistances = names.iter().map(String::as_str).chain(implied).filter_map(|tag| scope.resistance(tag)).collect();
    Tags { names, resistances }
}

/// The `resource` column. Mana is no row of `resources`, so it has no id.
pub fn resource(row: &mut Row<'_>, scope: &Scope<'_>) -> Option<ResourceId> {
    let find = |cell: Cell<'_>| match normalised(&cell.id()?) {
        name if name == "mana" => Ok(None),
        name => scope.resources.resolve(&name).map(Some),
    };
    row.get("resource", find).flatten()
}

/// The filled columns `client.NAME`.
pub fn client_texts(row: &mut Row<'_>) -> BTreeMap<String, String> {
    row.family("client", |name, cell| Ok((name.to_owned(), cell.text()?))).collect()
}
