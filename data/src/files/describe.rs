//! Renders compiled rows back to a designer's column names and units.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::names::word;
use super::sheet::as_typed;
use super::tables::keywords::{
    AIMS, AREA_SHAPES, AreaShape, CONTROLS, ENDS_ON, MAX_MANA, ORIGINS, PARTIES, RELATIONS, RESOURCE, SKILL_NUMBERS,
    STACKS, STATS, TACTIC_TARGETS, TOUCHED_BY, VARIABLES, VERBS, WHO,
};
use crate::tables::Form;
use crate::tables::expression::Token;
use crate::{
    Action, AiRow, Area, AttributeId, BuffRow, EffectKind, EffectRow, Formula, Id, LevelRow, OwnTable, ProjectileShape,
    ResourceRow, Row, SkillRow, Stat, Table, Tables, Tactic, UnitRow, Variable,
};

impl Tables {
    /// The rows that are not retired, by name, with the columns and units of a designer's files.
    ///
    /// Defaults are filled in, and a column without a value is left out. Equal tables give equal values, however
    /// their files were saved and whatever their ids.
    pub fn describe(&self) -> Value {
        let tactics = |(_, ai): (_, &AiRow)| {
            (ai.id.clone(), ai.tactics.iter().map(|tactic| tactic.columns(self)).collect::<Value>())
        };
        let mut described = json!({
            "ai": by_name(&self.ais, |ai| ai.columns(self).into()),
            "attributes": self.attributes.iter().map(|(_, attribute)| &attribute.id).collect::<Vec<_>>(),
            "buffs": by_name(&self.buffs, |buff| buff.columns(self).into()),
            "effects": by_name(&self.groups, |group| group.rows.iter().map(|row| row.columns(self)).collect()),
            "levels": Value::from_iter(levels(self)),
            "points": Value::from(points(self)),
            "skills": by_name(&self.skills, |skill| skill.columns(self).into()),
            "tactics": self.ais.iter().filter(|(_, ai)| !ai.tactics.is_empty()).map(tactics).collect::<Value>(),
            "units": by_name(&self.units, |unit| unit.columns(self).into()),
        });
        if self.resources.iter().len() > 0 {
            described["resources"] = by_name(&self.resources, |resource| resource.columns(self).into());
        }
        if !self.relations.is_empty() {
            described["relations"] = relations(self).into();
        }
        for (name, table) in &self.own {
            described["own"][name] = own_rows(table).collect();
        }
        described
    }
}

/// The rows of one of a game's own tables, by key.
pub fn own_rows(table: &OwnTable) -> impl Iterator<Item = (&str, Columns)> {
    table.json_rows().map(|(key, json)| (key, Columns(serde_json::from_str(json).unwrap_or_default())))
}

fn by_name<R: Row>(table: &Table<R>, describe: impl Fn(&R) -> Value) -> Value {
    table.iter().map(|(_, row)| (row.name(), describe(row))).collect()
}

/// Each level as it is written: with what it gains over the one below.
pub fn levels(tables: &Tables) -> Vec<Columns> {
    let nothing = LevelRow::default();
    let total = |level: &LevelRow, id| level.attributes.iter().find(|it| it.0 == id).map_or(0.0, |it| as_typed(it.1));
    let row = |((level, below), number): ((&LevelRow, &LevelRow), u32)| {
        let gains = tables.attributes.iter().map(|(id, _)| (id, (total(level, id) - total(below, id)) as f32));
        Columns::default()
            .with("level", number)
            .with("experience", level.experience)
            .with("points", level.points.saturating_sub(below.points))
            .with_attributes("attr.", &Vec::from_iter(gains.filter(|&(_, gain)| gain != 0.0)), tables)
    };
    tables.levels.iter().zip([&nothing].into_iter().chain(&tables.levels)).zip(1..).map(row).collect()
}

/// What a point adds, by the attribute's name.
pub fn points(tables: &Tables) -> Columns {
    Columns::default().with_attributes("", &tables.point_values, tables)
}

/// Each relation, by its two teams.
pub fn relations(tables: &Tables) -> Columns {
    tables.relations.rows().fold(Columns::default(), |columns, row| {
        columns.with(&format!("{} and {}", row.team, row.other), word(RELATIONS, row.relation))
    })
}

/// The cells of a row that have a value, by column name.
#[derive(Default)]
pub struct Columns(pub BTreeMap<String, Value>);

impl Columns {
    pub fn with(mut self, column: &str, value: impl Into<Value>) -> Self {
        let value = value.into();
        if !(value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty)) {
            self.0.insert(column.to_owned(), value);
        }
        self
    }

    /// Leaves the column out if it has its default value.
    fn with_unless<T: Into<Value> + PartialEq>(self, column: &str, value: T, default: T) -> Self {
        if value == default { self } else { self.with(column, value) }
    }

    /// Replaces a column's number with its formula, if it has one.
    fn with_formula(self, column: &str, written: Option<&Formula>, tables: &Tables) -> Self {
        self.with(column, written.map(|written| formula(written, tables)))
    }

    fn with_attributes(self, prefix: &str, values: &[(AttributeId, f32)], tables: &Tables) -> Self {
        values.iter().fold(self, |columns, &(id, value)| {
            columns.with(&format!("{prefix}{}", name(&tables.attributes, id)), number(as_typed(value)))
        })
    }

    fn with_client(self, texts: &BTreeMap<String, String>) -> Self {
        texts.iter().fold(self, |columns, (name, text)| columns.with(&format!("client.{name}"), text.as_str()))
    }
}

impl From<Columns> for Value {
    fn from(columns: Columns) -> Self {
        columns.0.into_iter().collect()
    }
}

/// A row that can be shown as it would be written.
pub trait Described {
    fn columns(&self, tables: &Tables) -> Columns;
}

impl Described for UnitRow {
    fn columns(&self, tables: &Tables) -> Columns {
        let group = |id| name(&tables.groups, id);
        let with_resource = |columns: Columns, &(id, points): &(_, u32)| {
            columns.with(&format!("{RESOURCE}.{}", name(&tables.resources, id)), points)
        };
        (self.resources.iter().fold(Columns::default(), with_resource))
            .with("health", self.health)
            .with("mana", self.mana)
            .with("mana_per_s", self.mana_per_s)
            .with("speed_mps", metres(self.speed_cm_per_s.into()))
            .with("radius_m", metres(self.radius_cm.into()))
            .with("skills", Value::from_iter(self.skills.iter().map(|&id| name(&tables.skills, id))))
            .with("buffs", Value::from_iter(self.buffs.iter().map(|&id| name(&tables.buffs, id))))
            .with("ai", self.ai.map(|id| name(&tables.ais, id)))
            .with("level", self.level)
            .with("experience", self.experience)
            .with("respawn_ms", self.respawn_ms)
            .with_unless("solid", self.is_solid, true)
            .with("on_spawn", self.on_spawn.map(group))
            .with("on_death", self.on_death.map(group))
            .with("on_reset", self.on_reset.map(group))
            .with("on_touch", self.on_touch.map(group))
            .with("on_use", self.on_use.map(group))
            .with("touched_by", self.on_touch.map(|_| word(TOUCHED_BY, self.touched_by)))
            .with_attributes("attr.", &self.attributes, tables)
            .with_client(&self.client)
    }
}

impl Described for ResourceRow {
    fn columns(&self, _: &Tables) -> Columns {
        Columns::default()
            .with("start", multiplier(self.start_permille))
            .with("per_s", self.per_s)
            .with("idle_per_s", self.idle_per_s)
            .with_client(&self.client)
    }
}

impl Described for SkillRow {
    fn columns(&self, tables: &Tables) -> Columns {
        let columns = Columns::default()
            .with("aim", word(AIMS, self.aim))
            .with("range_m", metres(self.range_cm))
            .with("cast_ms", self.cast_ms)
            .with("recovery_ms", self.recovery_ms)
            .with("cooldown_ms", self.cooldown_ms)
            .with("gcd_ms", self.gcd_ms)
            .with("charges", self.charges)
            .with("cost", self.cost)
            .with("channel_ms", self.channel_ms)
            .with("every_ms", self.every_ms)
            .with("speed", multiplier(self.speed_permille))
            .with("level", self.level)
            .with("animation", self.animation.as_str())
            .with("resource", self.resource.map(|id| name(&tables.resources, id)))
            .with_formula("when", self.when.as_ref(), tables)
            .with_unless("hold_ms", self.hold_ms, 0)
            .with_client(&self.client);
        SKILL_NUMBERS.iter().fold(columns, |columns, &(word, it)| columns.with_formula(word, self.formula(it), tables))
    }
}

impl Described for BuffRow {
    fn columns(&self, tables: &Tables) -> Columns {
        let controls = CONTROLS.iter().filter(|&&(_, control)| self.controls.has_any(control)).map(|&(word, _)| word);
        let swap = |&(from, to): &_| format!("{}>{}", name(&tables.skills, from), name(&tables.skills, to));
        let group = |id| name(&tables.groups, id);
        Columns::default()
            .with("duration_ms", self.duration_ms)
            .with_formula("duration_ms", self.duration_formula.as_ref(), tables)
            .with("tags", self.tags.names.clone())
            .with("ends_on", Value::from_iter(self.ends_on.iter().map(|&cause| word(ENDS_ON, cause))))
            .with("control", Value::from_iter(controls))
            .with("speed", multiplier(self.speed_permille))
            .with("stacks", self.stacks)
            .with_formula("shield", self.shield.as_ref(), tables)
            .with("grace_ms", self.grace_ms)
            .with("swaps", Value::from_iter(self.swaps.iter().map(swap)))
            .with("every_ms", self.every_ms)
            .with("on_tick", self.on_tick.map(group))
            .with("on_end", self.on_end.map(group))
            .with("on_cast", self.on_cast.map(group))
            .with("on_hit", self.on_hit.map(group))
            .with("on_hurt", self.on_hurt.map(group))
            .with("on_start", self.on_start.map(group))
            .with("on_death", self.on_death.map(group))
            .with("on_kill", self.on_kill.map(group))
            .with_attributes("attr.", &self.adds, tables)
            .with_attributes("times.", &self.times, tables)
            .with_client(&self.client)
    }
}

impl Described for AiRow {
    fn columns(&self, _: &Tables) -> Columns {
        Columns::default()
            .with("aggro_m", metres(self.aggro_cm))
            .with("assist_m", metres(self.assist_cm))
            .with("leash_m", metres(self.leash_cm))
            .with("wander_m", metres(self.wander_cm))
            .with("rest_ms", self.rest_ms)
            .with("flee_health", multiplier(self.flee_permille))
            .with("flee_ms", self.flee_ms)
            .with("keep_m", self.keep_cm.map(metres))
            .with("follow_m", metres(self.follow_cm))
    }
}

impl Described for Tactic {
    fn columns(&self, tables: &Tables) -> Columns {
        Columns::default()
            .with("skill", name(&tables.skills, self.skill))
            .with("on", word(TACTIC_TARGETS, self.on))
            .with("min_range_m", metres(self.min_range_cm))
            .with("max_range_m", self.max_range_cm.map(metres))
            .with_formula("when", self.when.as_ref(), tables)
    }
}

impl Described for EffectRow {
    fn columns(&self, tables: &Tables) -> Columns {
        let chance = self.chance.as_ref();
        let ProjectileShape { pierce, spread_degrees, width_cm, returns } = self.shape;
        let group = |id| name(&tables.groups, id);
        self.action
            .columns(tables)
            .with("who", word(WHO, self.who))
            .with("area", self.area.map(area))
            .with("chance", chance.map(|chance| formula(&chance.share, tables)))
            .with("even", chance.map(|chance| chance.is_even))
            .with("else", chance.and_then(|chance| chance.otherwise).map(group))
            .with("delay_ms", self.delay_ms)
            .with("every_ms", self.every_ms)
            .with("duration_ms", self.duration_ms)
            .with_formula("duration_ms", self.duration_formula.as_ref(), tables)
            .with("max_targets", self.max_targets)
            .with_unless("once", self.is_once, false)
            .with("from", self.from.map(|origin| word(ORIGINS, origin)))
            .with_unless("count", self.count, 1)
            .with_unless("pierce", pierce, 0)
            .with_unless("spread_deg", spread_degrees, 0)
            .with("width_m", width_cm.map(|cm| metres(cm.into())))
            .with_unless("returns", returns, false)
            .with("tags", self.tags.names.clone())
            .with("then", self.then.map(group))
            .with_client(&self.client)
    }
}

impl Described for Action {
    fn columns(&self, tables: &Tables) -> Columns {
        let verb =
            if let Self::Custom { verb, .. } = self { verb.as_str() } else { word(VERBS, EffectKind::from(self)) };
        let columns = Columns::default().with("do", verb).with_formula("amount", self.amount(), tables);
        let buff_name = |id| name(&tables.buffs, id);
        match *self {
            Self::Damage { .. } | Self::Heal { .. } | Self::Threat { .. } | Self::Taunt { .. } => columns,
            Self::Mana { resource, .. } | Self::DrainMana { resource, .. } => {
                columns.with("resource", resource.map(|id| name(&tables.resources, id)))
            }
            Self::Cooldown { skill, .. } => columns.with("skill", skill.map(|id| name(&tables.skills, id))),
            Self::Teleport { unit } => columns.with("unit", unit.map(|id| name(&tables.units, id))),
            Self::Open { ref gate } | Self::Close { ref gate } => columns.with("gate", gate.as_str()),
            Self::Buff { buff } => columns.with("buff", buff_name(buff)),
            Self::Dispel { buff } => columns.with("buff", buff.map(buff_name)),
            Self::Interrupt
            | Self::Possess
            | Self::Mount
            | Self::Revive { .. }
            | Self::Kill
            | Self::Use
            | Self::Consume
            | Self::Run => columns,
            Self::Projectile { speed_cm_per_s, distance_cm }
            | Self::Charge { speed_cm_per_s, distance_cm }
            | Self::Dash { speed_cm_per_s, distance_cm }
            | Self::Pull { speed_cm_per_s, distance_cm } => {
                columns.with("distance_m", distance_cm.map(metres)).with("speed_mps", metres(speed_cm_per_s))
            }
            Self::Knockback { speed_cm_per_s, distance_cm } => {
                columns.with("distance_m", metres(distance_cm)).with("speed_mps", metres(speed_cm_per_s))
            }
            Self::Blink { distance_cm } => columns.with("distance_m", distance_cm.map(metres)),
            Self::Wall { length_cm, width_cm } | Self::Screen { length_cm, width_cm } => {
                columns.with("area", area(Area::Line { length_cm, width_cm }))
            }
            Self::Summon { unit } => columns.with("unit", name(&tables.units, unit)),
            Self::Custom { buff, unit, distance_cm, .. } => columns
                .with("distance_m", distance_cm.map(metres))
                .with("buff", buff.map(buff_name))
                .with("unit", unit.map(|unit| name(&tables.units, unit))),
        }
    }
}

fn area(area: Area) -> String {
    let (figure, sizes) = match area {
        Area::Circle { radius_cm } => (AreaShape::Circle, metres(radius_cm).to_string()),
        Area::Cone { radius_cm, degrees } => (AreaShape::Cone, format!("{} {degrees}", metres(radius_cm))),
        Area::Line { length_cm, width_cm } => (AreaShape::Line, format!("{} {}", metres(length_cm), metres(width_cm))),
    };
    format!("{} {sizes}", word(AREA_SHAPES, figure))
}

impl Formula {
    /// The formula as a designer writes it.
    pub fn text(&self, tables: &Tables) -> String {
        match formula(self, tables) {
            Value::String(text) => text,
            number => number.to_string(),
        }
    }
}

fn formula(formula: &Formula, tables: &Tables) -> Value {
    let tokens = match &formula.0 {
        Form::Number(plain) => return number(*plain),
        Form::Expression(expression) => &expression.tokens,
    };
    let mut text = String::new();
    let mut follows_value = false;
    for token in tokens {
        text += &match *token {
            Token::Number(number) => number.to_string(),
            Token::Variable(read) => variable(read, tables),
            Token::Operator(binary) if follows_value => format!(" {} ", binary.symbol()),
            Token::Operator(unary) => unary.symbol().into(),
            Token::Call(function) => format!("{}(", function.name()),
            Token::Open => "(".into(),
            Token::Separator => ", ".into(),
            Token::Close => ")".into(),
        };
        follows_value = matches!(token, Token::Number(_) | Token::Variable(_) | Token::Close);
    }
    text.into()
}

fn variable(variable: Variable, tables: &Tables) -> String {
    let Variable::Of(party, stat) = variable else { return word(VARIABLES, variable).into() };
    let party = word(PARTIES, party);
    match stat {
        Stat::Attribute(id) => format!("{party}.{}", name(&tables.attributes, id)),
        Stat::Stacks(id) => format!("{party}.{STACKS}.{}", name(&tables.buffs, id)),
        Stat::Resource(id) => format!("{party}.{RESOURCE}.{}", name(&tables.resources, id)),
        Stat::MaxMana => format!("{party}.{MAX_MANA}"),
        fixed => format!("{party}.{}", word(STATS, fixed)),
    }
}

fn name<R: Row>(table: &Table<R>, id: Id<R>) -> &str {
    table[id].name()
}

pub fn metres(cm: u32) -> Value {
    number(f64::from(cm) / 100.0)
}

fn multiplier(permille: u16) -> Value {
    number(f64::from(permille) / 1_000.0)
}

/// A whole number is written without `.0`.
fn number(number: f64) -> Value {
    let whole = number as i64;
    if whole as f64 == number { whole.into() } else { number.into() }
}
