//! Compiles the tables. Every name gets its id first, so that rows can refer to each other in any order.

mod action;
mod ai;
mod buffs;
mod cells;
mod effects;
mod formula;
mod ids;
pub mod keywords;
mod levels;
mod nesting;
mod own;
mod ranges;
mod relations;
mod resources;
mod skills;
mod tags;
mod targeting;
mod units;

use self::action::Verb;
use self::ids::Ids;
use self::own::OwnKeys;
pub use self::own::OwnTableReader;
use super::problem::Errors;
use super::sheet::{OpenTable, Schema, Sheets};
use crate::{AiRow, Attribute, AttributeId, BuffRow, Extensions, Game, Group, ResourceRow, SkillRow, Tables, UnitRow};

const SCHEMAS: [&Schema; 7] = [
    &units::SCHEMA,
    &skills::SCHEMA,
    &effects::SCHEMA,
    &buffs::SCHEMA,
    &ai::SCHEMA,
    &ai::TACTICS_SCHEMA,
    &levels::SCHEMA,
];

/// A game's own table may have one of these names, and is then read in its place.
const REPLACEABLE_SCHEMAS: [&Schema; 2] = [&resources::SCHEMA, &relations::SCHEMA];

/// All that a cell can refer to.
struct Scope<'a> {
    units: Ids<'a, UnitRow>,
    skills: Ids<'a, SkillRow>,
    groups: Ids<'a, Group>,
    buffs: Ids<'a, BuffRow>,
    attributes: Ids<'a, Attribute>,
    /// The tags that have a column `resist.TAG`.
    resisted_tags: Vec<String>,
    resources: Ids<'a, ResourceRow>,
    ais: Ids<'a, AiRow>,
    own: Vec<OwnKeys>,
    /// The words of the `do` column, the game's own too.
    verbs: Vec<(&'static str, Verb)>,
}

impl Scope<'_> {
    /// The attribute that resists a tag, if any does.
    fn resistance(&self, tag: &str) -> Option<AttributeId> {
        let tag = self.resisted_tags.iter().find(|resisted| *resisted == tag)?;
        self.attributes.get(&format!("{}.{tag}", keywords::RESIST))
    }
}

/// A game of the folder's tables and default settings, in which the names of `previous` keep their ids.
pub fn read(mut sheets: Sheets, extensions: &Extensions, previous: &Tables, errors: &mut Errors) -> Game {
    let [units, skills, effects, buffs, ais, tactics, levels] = SCHEMAS.map(|schema| sheets.open(schema, errors));
    let own: Vec<_> = extensions.tables.iter().map(|reader| (reader, sheets.open(&reader.schema, errors))).collect();
    let resisted_tags =
        Vec::from_iter([&units, &buffs].into_iter().flat_map(|it| it.members(keywords::RESIST)).flatten());
    let scope = Scope {
        units: Ids::of_keys("unit", &units, &previous.units, errors),
        skills: Ids::of_keys("skill", &skills, &previous.skills, errors),
        groups: Ids::of_keys("group", &effects, &previous.groups, errors),
        buffs: Ids::of_keys("buff", &buffs, &previous.buffs, errors),
        attributes: units::attribute_ids(&units, &resisted_tags, &previous.attributes, errors),
        resisted_tags,
        resources: resources::ids(&units, &previous.resources, errors),
        ais: Ids::of_keys("ai", &ais, &previous.ais, errors),
        own: own.iter().map(|(reader, table)| OwnKeys::new(reader, table)).collect(),
        verbs: Verb::all(extensions),
    };
    let is_own = |schema: &Schema| own.iter().any(|(reader, _)| reader.schema.name == schema.name);
    // A game without resources may have a file of that name about something else.
    let has_resources = scope.resources.names().next().is_some() && !is_own(&resources::SCHEMA);
    let resources = if has_resources { sheets.open(&resources::SCHEMA, errors) } else { OpenTable::Absent };
    let relations = if is_own(&relations::SCHEMA) {
        OpenTable::Absent
    } else {
        relations::open(&mut sheets, &previous.relations, errors)
    };

    let unit_rows = units::read(&units, &scope, errors);
    let player_unit = unit_rows.first().map(|unit| unit.id.clone()).unwrap_or_default();
    let groups = scope.groups.table(effects::read(&effects, &scope, errors));
    let skill_groups = matches!(effects, OpenTable::Found(_)).then_some(&groups);
    let skill_rows = scope.skills.table(skills::read(&skills, &scope, skill_groups, errors));
    let tactics = ai::read_tactics(&tactics, &scope, &skill_rows, errors);
    let tables = Tables {
        units: scope.units.table(unit_rows),
        buffs: scope.buffs.table(buffs::read(&buffs, &scope, errors)),
        attributes: scope.attributes.table(scope.attributes.names().map(|id| Attribute { id: id.clone() })),
        resources: scope.resources.table(resources::read(&resources, &scope.resources, errors)),
        relations: relations::read(&relations, errors),
        ais: scope.ais.table(ai::read(&ais, tactics, errors)),
        levels: levels::read(&levels, &scope, errors),
        // The settings have these.
        point_values: Vec::new(),
        own: own.iter().map(|(reader, table)| reader.read(table, &scope, errors)).collect(),
        skills: skill_rows,
        groups,
    };
    effects::warn_of_unused(&effects, &scope, errors);
    skills::warn_of_missing_target(&skills, &tables, errors);
    tags::warn_of_unknown(&tables, [&units, &buffs, &effects], errors);
    Game { extensions: extensions.clone(), ..Game::with_defaults(tables, player_unit) }
}
