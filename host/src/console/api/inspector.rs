//! The details of one unit.

use axum::{Json, Router, extract::State, routing::get};
use bevy_ecs::world::EntityRef;
use serde_json::{Map, Value, json};
use tickwright_data::{Id, Tables};
use tickwright_server::{Zone, ZoneId};
use tickwright_sim::{
    Actor, Buffs, Clock, Editions, InputQueue, Kind, Level, Loadout, Mana, MaxHealth, MaxMana, Space, Steering, UnitId,
};

use super::{
    players::controller_of,
    reply::not_found,
    world::{UnitReport, name_of, open_zone},
};
use crate::{
    console::state::Console,
    http::{error::HttpError, extract::PathParams},
};

/// The built-in components that refer to rows of the tables. In any other, a field named `skill` may mean anything.
const COMPONENTS_WITH_ROWS: [&str; 10] =
    ["actor", "buffs", "fighter", "input_queue", "intent", "kind", "loadout", "mind", "progress", "unrecognised"];
/// JavaScript rounds any whole number above this.
const SAFE_INTEGER_MAX: u64 = (1 << 53) - 1;

pub(super) fn routes() -> Router<Console> {
    Router::new().route("/api/spaces/{id}/units/{unit}", get(unit))
}

async fn unit(
    State(console): State<Console>,
    PathParams((id, unit)): PathParams<(ZoneId, u64)>,
) -> Result<Json<Value>, HttpError> {
    let found = console.ask(move |server| Ok(describe(open_zone(server, id)?, UnitId(unit)))).await?;
    let (mut report, components) = found.ok_or_else(|| not_found("there is no such unit"))?;
    let game = console.live_content.game();
    let mut readable = components.clone();
    for (name, value) in &mut readable {
        make_readable(name, value, COMPONENTS_WITH_ROWS.contains(&&**name).then_some(&*game.tables));
    }
    report["components"] = components.into();
    report["readable_components"] = readable.into();
    Ok(Json(report))
}

/// The summary, and the components.
fn describe(zone: &Zone, id: UnitId) -> Option<(Value, Map<String, Value>)> {
    let space = &zone.space;
    let unit = space.world().entity(space.entity(id).ok()?);
    let tables = space.world().resource::<Editions>().tables();
    let clock = space.clock();
    let buffs = unit.get::<Buffs>()?.0.iter().map(|held| {
        let left_ms = held.ticks_left(clock.tick).map(|ticks| clock.ms_in(ticks));
        json!({ "id": tables.buffs[held.buff].id, "stacks": held.stacks, "left_ms": left_ms })
    });
    let mut report = json!(UnitReport::new(zone, unit)?);
    report["max_health"] = unit.get::<MaxHealth>()?.0.into();
    report["mana"] = unit.get::<Mana>()?.0.into();
    report["max_mana"] = unit.get::<MaxMana>()?.0.into();
    report["level"] = Level::of(unit.get().copied()).into();
    report["buffs"] = buffs.collect();
    report["skills"] = describe_skills(unit, tables, clock)?;
    report["casting"] = json!(unit.get::<Actor>()?.cast().map(|cast| &tables.skills[cast.skill].id));
    report["steering"] = json!(describe_steering(space, unit));
    Some((report, space.describe(unit.id())))
}

fn describe_skills(unit: EntityRef, tables: &Tables, clock: Clock) -> Option<Value> {
    let actor = unit.get::<Actor>()?;
    // A player's cooldowns are counted in their own steps.
    let clock = Clock { tick: unit.get::<InputQueue>().map_or(clock.tick, InputQueue::last_step), ..clock };
    let known = Loadout::skills_of(unit.get(), tables.units.get(unit.get::<Kind>()?.0)?);
    let skills = known.iter().map(|&skill| {
        let row = &tables.skills[skill];
        json!({ "id": row.id, "wait_ms": clock.ms_in(actor.readiness(skill, row, clock).wait_steps) })
    });
    Some(skills.collect())
}

/// Describes a player and the unit that they ride or possess. `unit` may be either of the two.
fn describe_steering(space: &Space, unit: EntityRef) -> Option<Value> {
    let character = controller_of(space, unit).unwrap_or(unit);
    let steering = character.get::<Steering>()?;
    let steered = space.world().entity(space.entity(steering.unit).ok()?);
    Some(json!({
        "player": name_of(space, character),
        "unit": steering.unit,
        "name": name_of(space, steered),
        "is_riding": steering.is_carried,
    }))
}

/// Puts words in place of the numbers that mean nothing to a reader. `key` is the name of the field that holds `value`.
fn make_readable(key: &str, value: &mut Value, tables: Option<&Tables>) {
    match value {
        Value::Object(fields) => fields.iter_mut().for_each(|(key, field)| make_readable(key, field, tables)),
        Value::Array(items) => items.iter_mut().for_each(|item| make_readable(key, item, tables)),
        _ => match value.as_u64() {
            Some(u64::MAX) => *value = "never".into(),
            Some(number) if number > SAFE_INTEGER_MAX => *value = format!("{number:#x}").into(),
            Some(number) => {
                if let Some(name) = tables.and_then(|tables| row_name(tables, key, number.try_into().ok()?)) {
                    *value = name.into();
                }
            }
            None => {}
        },
    }
}

fn row_name<'a>(tables: &'a Tables, key: &str, index: u32) -> Option<&'a str> {
    Some(match key {
        "kind" => &tables.units.get(Id::new(index))?.id,
        "skill" | "skills" | "pressed" | "Cast" => &tables.skills.get(Id::new(index))?.id,
        "buff" | "buffs" => &tables.buffs.get(Id::new(index))?.id,
        "attribute" => &tables.attributes.get(Id::new(index))?.id,
        _ => return None,
    })
}
