//! Warns of tags that nothing has, which are mostly misspelt.

use std::collections::BTreeSet;

use super::keywords::{DAMAGE_TAG, RESIST};
use crate::files::names::{hint, quoted};
use crate::files::problem::Errors;
use crate::files::sheet::OpenTable;
use crate::{Action, EffectRow, Tables};

pub fn warn_of_unknown(tables: &Tables, [units, buffs, effects]: [&OpenTable; 3], errors: &mut Errors) {
    let is_dispel = |row: &&EffectRow| matches!(row.action, Action::Dispel { .. });
    let of_buffs: BTreeSet<&str> = tables.buffs.iter().flat_map(|(_, row)| &row.tags.names).map(|it| &**it).collect();
    let rows = tables.groups.iter().flat_map(|(_, group)| &group.rows).filter(|row| !is_dispel(row));
    let mut all = of_buffs.clone();
    all.extend(rows.flat_map(|row| &row.tags.names).map(|it| &**it).chain([DAMAGE_TAG]));

    for table in [units, buffs] {
        for tag in table.members(RESIST).into_iter().flatten().filter(|tag| !all.contains(&**tag)) {
            let message = format!("no effect or buff has the tag {}{}", quoted(&tag), hint(&tag, all.iter().copied()));
            table.warn(&format!("{RESIST}.{tag}"), message, errors);
        }
    }
    effects.warn_of_keys(errors, |group| {
        let dispels = tables.groups[tables.groups.find(group)?].rows.iter().filter(is_dispel);
        let tag = dispels.flat_map(|row| &row.tags.names).find(|tag| !of_buffs.contains(tag.as_str()))?;
        Some(format!("dispels the tag {}, which no buff has", quoted(tag)))
    });
}
