//! Reads what an effect does and where: the columns whose use depends on its `do`.

use super::Scope;
use super::cells::resource;
use super::formula::{AMOUNT_RANGE, ANY_RANGE, Formulas};
use super::keywords::{AREA_SHAPES, AreaShape, VERBS};
use crate::files::sheet::{Cell, Row};
use crate::{
    Action, Area, DISTANCE_CM_MAX, EFFECT_SPEED_CM_PER_S_RANGE, EffectKind, Extensions, WALL_LENGTH_CM_MAX,
    WALL_WIDTH_CM_RANGE,
};

/// How fast a body flies, unless its row says.
const FLIGHT_SPEED_CM_PER_S: u32 = 2_000;

/// The numbers that follow the first word of an area.
const SIZES_MAX: usize = 2;

const COLUMNS: &[&str] = &[
    "area",
    "amount",
    "buff",
    "unit",
    "distance_m",
    "speed_mps",
    "skill",
    "resource",
    "gate",
    "count",
    "pierce",
    "spread_deg",
    "width_m",
    "returns",
];

/// A word of the `do` column.
#[derive(Clone, Copy)]
pub struct Verb {
    pub word: &'static str,
    pub kind: EffectKind,
}

impl Verb {
    pub fn all(extensions: &Extensions) -> Vec<(&'static str, Self)> {
        let own = extensions.verbs.iter().map(|&word| (word, EffectKind::Custom));
        let built_in = VERBS.iter().copied().filter(|(word, _)| !extensions.verbs.contains(word));
        built_in.chain(own).map(|(word, kind)| (word, Self { word, kind })).collect()
    }
}

pub struct ParsedAction {
    pub action: Action,
    pub area: Option<Area>,
}

/// The columns that a verb needs, and those that it may have besides.
fn columns_of(verb: EffectKind) -> (&'static [&'static str], &'static [&'static str]) {
    match verb {
        EffectKind::Damage | EffectKind::Heal => (&["amount"], &["area"]),
        EffectKind::Buff => (&["buff"], &["area"]),
        EffectKind::Dispel => (&[], &["area", "buff"]),
        EffectKind::Interrupt => (&[], &["area"]),
        EffectKind::Projectile => {
            (&["speed_mps"], &["area", "distance_m", "count", "pierce", "spread_deg", "width_m", "returns"])
        }
        EffectKind::Charge | EffectKind::Dash => (&[], &["distance_m", "speed_mps"]),
        EffectKind::Blink => (&[], &["distance_m"]),
        EffectKind::Knockback => (&["distance_m"], &["area", "speed_mps"]),
        EffectKind::Pull => (&[], &["area", "distance_m", "speed_mps"]),
        EffectKind::Wall | EffectKind::Screen => (&["area"], &[]),
        EffectKind::Summon => (&["unit"], &["count"]),
        EffectKind::Possess | EffectKind::Mount => (&[], &[]),
        EffectKind::Custom => (&[], &["area", "amount", "buff", "unit", "distance_m"]),
        EffectKind::Mana | EffectKind::DrainMana => (&["amount"], &["area", "resource"]),
        EffectKind::Cooldown => (&[], &["area", "amount", "skill"]),
        EffectKind::Threat => (&["amount"], &["area"]),
        EffectKind::Taunt | EffectKind::Revive => (&[], &["area", "amount"]),
        EffectKind::Teleport => (&[], &["area", "unit"]),
        EffectKind::Kill | EffectKind::Use | EffectKind::Consume | EffectKind::Run => (&[], &["area"]),
        EffectKind::Open | EffectKind::Close => (&["gate"], &[]),
    }
}

/// Without a verb there is no plan, but the cells are still checked.
pub fn read(
    verb: Option<Verb>,
    row: &mut Row<'_>,
    scope: &Scope<'_>,
    formulas: &mut Formulas<'_>,
) -> Option<ParsedAction> {
    let area = row.get("area", if verb.is_some_and(|verb| verb.kind.raises_line()) { wall } else { area });
    // What a negative amount means to a game's own word is the game's to say.
    let may_be_negative = verb.is_some_and(|verb| matches!(verb.kind, EffectKind::Custom | EffectKind::Threat));
    let range = if may_be_negative { ANY_RANGE } else { AMOUNT_RANGE };
    let amount = row.get("amount", |cell| formulas.read(cell, range));
    let buff = row.get("buff", |cell| scope.buffs.read(cell));
    let unit = row.get("unit", |cell| scope.units.read(cell));
    let skill = row.get("skill", |cell| scope.skills.read(cell));
    let resource = resource(row, scope);
    let gate = row.get("gate", |cell| cell.id());
    let distance_cm = row.get("distance_m", size_cm);
    let speed = row.get("speed_mps", |cell| cell.hundredths(EFFECT_SPEED_CM_PER_S_RANGE));
    let speed_cm_per_s = speed.unwrap_or(FLIGHT_SPEED_CM_PER_S);

    let verb = verb?;
    check_columns(verb, row);
    // A distance that could not be read must not pass for one that was left to the skill's range.
    if row.is_in_doubt("distance_m") {
        return None;
    }
    let line = if let Some(Area::Line { length_cm, width_cm }) = area { Some((length_cm, width_cm)) } else { None };
    let action = match verb.kind {
        EffectKind::Damage => Action::Damage { amount: amount? },
        EffectKind::Heal => Action::Heal { amount: amount? },
        EffectKind::Buff => Action::Buff { buff: buff? },
        EffectKind::Dispel => Action::Dispel { buff },
        EffectKind::Interrupt => Action::Interrupt,
        EffectKind::Projectile => Action::Projectile { speed_cm_per_s, distance_cm },
        EffectKind::Charge => Action::Charge { speed_cm_per_s, distance_cm },
        EffectKind::Dash => Action::Dash { speed_cm_per_s, distance_cm },
        EffectKind::Blink => Action::Blink { distance_cm },
        EffectKind::Knockback => Action::Knockback { speed_cm_per_s, distance_cm: distance_cm? },
        EffectKind::Pull => Action::Pull { speed_cm_per_s, distance_cm },
        EffectKind::Summon => Action::Summon { unit: unit? },
        EffectKind::Possess => Action::Possess,
        EffectKind::Mount => Action::Mount,
        EffectKind::Custom => Action::Custom { verb: verb.word.into(), amount, buff, unit, distance_cm },
        EffectKind::Mana => Action::Mana { amount: amount?, resource },
        EffectKind::DrainMana => Action::DrainMana { amount: amount?, resource },
        EffectKind::Cooldown => Action::Cooldown { skill, amount },
        EffectKind::Threat => Action::Threat { amount: amount? },
        EffectKind::Taunt => Action::Taunt { amount },
        EffectKind::Revive => Action::Revive { amount },
        EffectKind::Teleport => Action::Teleport { unit },
        EffectKind::Kill => Action::Kill,
        EffectKind::Use => Action::Use,
        EffectKind::Open => Action::Open { gate: gate? },
        EffectKind::Close => Action::Close { gate: gate? },
        EffectKind::Consume => Action::Consume,
        EffectKind::Run => Action::Run,
        EffectKind::Wall => line.map(|(length_cm, width_cm)| Action::Wall { length_cm, width_cm })?,
        EffectKind::Screen => line.map(|(length_cm, width_cm)| Action::Screen { length_cm, width_cm })?,
    };
    Some(ParsedAction { action, area: area.filter(|_| !verb.kind.raises_line()) })
}

fn check_columns(Verb { word: verb, kind }: Verb, row: &mut Row<'_>) {
    let (needed, optional) = columns_of(kind);
    for &column in COLUMNS {
        match (needed.contains(&column), row.is_filled(column)) {
            (true, false) => row.report_missing(column, format_args!("`{verb}` needs it")),
            (false, true) if !optional.contains(&column) => {
                row.report(column, format!("is not used by `{verb}`; clear the cell, or give it a row of its own"));
            }
            _ => {}
        }
    }
}

fn size_cm(cell: Cell<'_>) -> Result<u32, String> {
    cell.hundredths(1..=DISTANCE_CM_MAX)
}

fn area(cell: Cell<'_>) -> Result<Area, String> {
    let (figure, sizes) = figure(cell)?;
    match (figure, sizes.as_slice()) {
        (AreaShape::Circle, [radius]) => Ok(Area::Circle { radius_cm: measure(cell, "radius", radius, size_cm)? }),
        (AreaShape::Cone, [radius, angle]) => Ok(Area::Cone {
            radius_cm: measure(cell, "radius", radius, size_cm)?,
            degrees: measure(cell, "angle", angle, |angle| angle.whole(1..=360))?,
        }),
        (AreaShape::Line, [length, width]) => Ok(Area::Line {
            length_cm: measure(cell, "length", length, size_cm)?,
            width_cm: measure(cell, "width", width, size_cm)?,
        }),
        _ => Err("must be `circle RADIUS`, `cone RADIUS DEGREES` or `line LENGTH WIDTH`".into()),
    }
}

fn wall(cell: Cell<'_>) -> Result<Area, String> {
    let (figure, sizes) = figure(cell)?;
    let (AreaShape::Line, [length, width]) = (figure, sizes.as_slice()) else {
        return Err("must be `line LENGTH WIDTH` for a wall".into());
    };
    Ok(Area::Line {
        length_cm: measure(cell, "wall's length", length, |length| length.hundredths(1..=WALL_LENGTH_CM_MAX))?,
        width_cm: measure(cell, "wall's width", width, |width| width.hundredths(WALL_WIDTH_CM_RANGE))?,
    })
}

/// The first word of an area, and the rest. Only spaces separate them, since a comma may be a decimal mark.
fn figure(cell: Cell<'_>) -> Result<(AreaShape, Vec<String>), String> {
    let text = cell.text()?;
    let mut words = text.split_whitespace().map(|word| word.trim_end_matches(','));
    let figure = cell.part(words.next().unwrap_or_default(), |word| word.keyword(AREA_SHAPES))?;
    Ok((figure, words.take(SIZES_MAX + 1).map(str::to_owned).collect()))
}

fn measure(cell: Cell<'_>, name: &str, text: &str, parse: fn(Cell<'_>) -> Result<u32, String>) -> Result<u32, String> {
    cell.part(text, parse).map_err(|message| format!("the {name} {message}"))
}
