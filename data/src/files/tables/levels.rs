//! Reads the `levels` table, and sums what each level gains.

use std::collections::BTreeMap;

use super::Scope;
use super::cells::{attribute_values, check_attribute_columns};
use crate::files::problem::{Errors, Place};
use crate::files::sheet::{Cell, OpenTable, Schema, as_typed};
use crate::{AttributeId, EXPERIENCE_MAX, LEVEL_POINTS_MAX, LEVEL_RANGE, LevelRow};

pub const SCHEMA: Schema = Schema {
    name: "levels",
    key: "level",
    // `2` and `2.0` are one level, which is only known once they are read as numbers.
    unique_keys: false,
    required: false,
    columns: &["experience", "points"],
    families: &["attr"],
};

/// A row as it is written, with only what that level gains.
struct LevelGain {
    place: Place,
    /// Absent if the cell is wrong.
    experience: Option<u64>,
    points: u32,
    attributes: Vec<(AttributeId, f32)>,
}

pub fn read(table: &OpenTable, scope: &Scope<'_>, errors: &mut Errors) -> Vec<LevelRow> {
    check_attribute_columns(table, "attr", &scope.attributes, errors);
    let mut steps = BTreeMap::new();
    let mut are_all_numbered = true;
    table.read(errors, |key, row| {
        let level = if key.is_empty() { None } else { row.get("level", |cell| cell.whole(LEVEL_RANGE)) };
        let experience = row.get("experience", experience).or((level == Some(1)).then_some(0));
        if experience.is_none() && level.is_some() {
            row.report_missing("experience", "every level but the first needs the total that reaches it");
        }
        let step = LevelGain {
            place: row.place(),
            experience,
            points: row.get("points", |cell| cell.whole(0..=LEVEL_POINTS_MAX)).unwrap_or(0),
            attributes: attribute_values(row, "attr", &scope.attributes),
        };
        let is_repeat = level.is_some_and(|level| steps.insert(level, step).is_some());
        if is_repeat {
            row.report("level", format!("{key} has a row already"));
        }
        are_all_numbered &= level.is_some() && !is_repeat;
    });
    // A row with the wrong number is likely the one that would fill a gap.
    if are_all_numbered {
        check_gaps(&steps, errors);
    }
    check_experience(&steps, errors);
    summed(steps.into_values(), errors)
}

fn experience(cell: Cell<'_>) -> Result<u64, String> {
    cell.large_whole(EXPERIENCE_MAX)
}

fn check_gaps(steps: &BTreeMap<u32, LevelGain>, errors: &mut Errors) {
    let mut expected = 1;
    for (&level, step) in steps {
        if level != expected {
            let message = format!("there is no level {expected}; levels count from 1, without gaps");
            errors.push(step.place.part("level").problem(message));
        }
        expected = level + 1;
    }
}

fn check_experience(steps: &BTreeMap<u32, LevelGain>, errors: &mut Errors) {
    let mut below = None;
    for (&level, step) in steps {
        let Some(total) = step.experience else { continue };
        let place = step.place.part("experience");
        if level == 1 && total > 0 {
            errors.push(place.problem("must be 0 for level 1, since it is the total that reaches a level"));
        } else if let Some((lower, least)) = below.replace((level, total)).filter(|&(_, least)| total <= least) {
            errors.push(place.problem(format!("is a total, so it must be more than the {least} of level {lower}")));
        }
    }
}

fn summed(steps: impl Iterator<Item = LevelGain>, errors: &mut Errors) -> Vec<LevelRow> {
    let mut points = 0;
    let mut sums: BTreeMap<u32, f64> = BTreeMap::new();
    let row = |step: LevelGain| {
        points += step.points;
        for (id, gain) in step.attributes {
            let sum = sums.entry(id.0).or_default();
            *sum += as_typed(gain);
            if sum.abs() > f32::MAX.into() {
                errors.push(step.place.problem("the gains of an attribute add up to too large a number"));
                *sum = 0.0;
            }
        }
        let attributes = sums.iter().map(|(&index, &sum)| (AttributeId::new(index), sum as f32));
        let attributes = attributes.filter(|&(_, sum)| sum != 0.0).collect();
        LevelRow { experience: step.experience.unwrap_or(0), points, attributes }
    };
    steps.map(row).collect()
}
