//! Tries a skill: joins, walks up to the nearest other unit, casts at it, and prints what happens.
//!
//! Start a server with `--bots 10`, and then: `cargo run --release --example cast -- SKILL [127.0.0.1:7777]`

use std::time::{Duration, Instant};

use anyhow::Context;
use tickwright_client::{
    CastEvent, CastRefused, Connection, Died, Effect, Event, Happening, Health, Hit, Name, Target, UnitId, Vec2,
    data::AimKind,
};

fn main() -> anyhow::Result<()> {
    let name =
        std::env::args().nth(1).filter(|name| !name.starts_with('-')).context("usage: cast SKILL [HOST:PORT]")?;
    let server = std::env::args().nth(2).unwrap_or("127.0.0.1:7777".into());
    let mut game = Connection::guest(&server, "designer", "a real game makes this up once, and keeps it")?;
    let skill = game.skill(&name).with_context(|| format!("the game has no skill `{name}`"))?;
    let row = game.tables().context("no tables")?.skills[skill].clone();

    let (started, mut cast_at) = (Instant::now(), None);
    while cast_at.is_none_or(|at: Instant| at.elapsed() < Duration::from_secs(4)) {
        let own = game.own().context("no unit")?;
        let others = game.units().filter(|unit| !unit.is_own && unit.get() != Some(Health(0)));
        let nearest =
            others.map(|unit| (unit.at_m.distance(own.at_m), unit.id(), unit.at_m)).min_by(|a, b| a.0.total_cmp(&b.0));
        let near_enough_m = (row.range_cm as f32 / 200.0).clamp(1.5, 6.0);
        match nearest {
            _ if cast_at.is_some() => {}
            Some((away_m, _, at_m)) if away_m > near_enough_m && started.elapsed().as_secs() < 15 => game.walk_to(at_m),
            _ => {
                let other = nearest.filter(|_| row.aim != AimKind::Ally).map(|(_, id, _)| Target::Unit(id));
                game.walk(Vec2::ZERO);
                game.cast(skill, other.unwrap_or(Target::Own));
                cast_at = Some(Instant::now());
            }
        }
        game.update()?;
        for event in game.events() {
            if let Event::Happened(happening) = event {
                describe(&game, happening).inspect(|line| println!("{line}"));
            }
        }
        std::thread::sleep(Duration::from_millis(16));
    }
    Ok(())
}

/// Words for an event, if the player caused it.
fn describe(game: &Connection, happening: &Happening) -> Option<String> {
    let (own, tables) = (game.own()?.id(), game.tables()?);
    let name =
        |id: UnitId| game.unit(id).and_then(|unit| unit.get()).map_or(format!("unit {}", id.0), |Name(name)| name);
    if let Some(CastRefused { why, .. }) = happening.get() {
        Some(format!("refused: {why}"))
    } else if let Some(cast @ CastEvent { unit, phase, duration_ms, .. }) = happening.get() {
        Some(format!("{phase:?} for {duration_ms} ms, playing `{}`", cast.animation(tables)?)).filter(|_| unit == own)
    } else if let Some(Effect { kind, group, caster, target, .. }) = happening.get() {
        let on = target.map_or(String::new(), |target| format!(" on {}", name(target)));
        Some(format!("{}: {kind:?}{on}", tables.groups.get(group)?.id)).filter(|_| caster == own)
    } else if let Some(Hit { from, to, group, is_heal, amount, .. }) = happening.get() {
        let verb = if is_heal { "gains" } else { "loses" };
        Some(format!("{}: {} {verb} {amount} health", tables.groups.get(group?)?.id, name(to))).filter(|_| from == own)
    } else {
        happening.get().filter(|died: &Died| died.killer == own).map(|died| format!("{} dies", name(died.unit)))
    }
}
