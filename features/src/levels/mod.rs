//! Levels: kills give experience, experience gives levels, and levels and spent points add to attributes.

use bevy_ecs::{prelude::*, system::SystemParam};
use tickwright_server::App;
use tickwright_sim::{
    Editions, Health, Herald, Hidden, Joined, Killed, Kind, Level, LevelledUp, Modifier, Orders, Position, Progress,
    Progressed, Reach, Side, Summoner, TablesChanged, Team, UnitId, Units,
};

/// Allies this near a kill share its experience.
const SHARING_CM: u32 = 3000;
/// The source of the modifier that holds what levels and points add.
const SOURCE: &str = "tickwright/levels";

/// Gives characters experience for kills, and the levels and attributes that follow from it.
pub fn levels<D>(app: App<D>) -> App<D> {
    app.on(share_experience).on(level_up).on(level_joiner).on(level_all)
}

type Allegiance = (Option<&'static Team>, Option<&'static Summoner>);

/// Splits what a kill gives evenly between the killer and its living allies nearby.
fn share_experience(
    In(kill): In<Killed>,
    sides: Units<Allegiance>,
    characters: Units<&Health, With<Progress>>,
    editions: Res<Editions>,
    mut orders: Orders,
) {
    let experience = u64::from(editions.tables().units[kill.kind].experience);
    let side_of = |unit| sides.get(unit).map(|(team, summoner)| Side::of(unit, team, summoner));
    let side = side_of(kill.killer).unwrap_or(kill.blow_side);
    if experience == 0 || side == kill.side {
        return;
    }
    let near = characters.near(kill.at_cm, SHARING_CM);
    let allies = near.filter(|&(unit, health)| unit != kill.killer && health.0 > 0 && side_of(unit) == Some(side));
    let killer = characters.get(kill.killer).map(|_| kill.killer);
    let sharers: Vec<_> = allies.map(|(unit, _)| unit).chain(killer).collect();
    for &unit in &sharers {
        orders.give_experience(unit, experience.div_ceil(sharers.len() as u64));
    }
}

#[derive(SystemParam)]
struct Levels<'w, 's> {
    characters: Units<'w, 's, (&'static Progress, &'static Kind, Option<&'static Level>)>,
    editions: Res<'w, Editions>,
    orders: Orders<'w, 's>,
}

impl Levels<'_, '_> {
    /// Gives a character the level and the attributes that its progress comes to. Returns the level, if it has risen.
    fn update(&mut self, unit: UnitId) -> Option<u32> {
        let (progress, &Kind(kind), present) = self.characters.get(unit)?;
        let tables = self.editions.tables();
        let bonuses = tables.attributes.iter().map(|(id, attribute)| (&attribute.id, progress.bonus(id, tables)));
        let bonuses = bonuses.filter(|&(_, amount)| amount != 0.0);
        let modifier = bonuses.fold(Modifier::default(), |modifier, (name, amount)| modifier.add(name, amount));
        self.orders.modify(unit, SOURCE, modifier);

        let before = Level::of(present.copied());
        let level = tables.level_at(progress.experience).max(tables.units[kind].level);
        if level != before {
            self.orders.insert(unit, Level(level));
        }
        (level > before).then_some(level)
    }
}

fn level_up(
    In(Progressed { unit }): In<Progressed>,
    mut levels: Levels,
    looks: Units<(&Position, Has<Hidden>, Allegiance)>,
    mut herald: Herald<LevelledUp>,
) {
    let Some(level) = levels.update(unit) else { return };
    let Some((position, is_hidden, (team, summoner))) = looks.get(unit) else { return };
    let reach = if is_hidden {
        Reach::SideNear(Side::of(unit, team, summoner), position.cm())
    } else {
        Reach::Near(position.cm())
    };
    herald.tell(reach, LevelledUp { unit, level });
}

fn level_joiner(In(Joined { unit, .. }): In<Joined>, mut levels: Levels) {
    levels.update(unit);
}

fn level_all(_: In<TablesChanged>, mut levels: Levels) {
    for unit in levels.characters.iter().map(|(unit, _)| unit).collect::<Vec<_>>() {
        levels.update(unit);
    }
}
