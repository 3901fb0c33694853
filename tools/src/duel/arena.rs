//! A game, set up so that two teams fight to the end on open ground.

use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use rayon::prelude::*;
use tickwright_data::{AiRow, AimKind, BuffRow, Controls, Game, Map, Relations, Tables, UnitRow, View};
use tickwright_server::GameCode;
use tickwright_sim::{Character, NewUnit, Rules, Stage};

use super::{Lineup, Report, fight};

/// Monsters think only while a player sees them, so each fight has a player that nothing can touch.
pub(super) const WATCHER: &str = "tickwright/watcher";
pub(super) const SIDE_M: u32 = 60;
/// Further than any two places of the arena are apart.
const ANYWHERE_CM: u32 = 2 * SIDE_M * 100;

/// Who fights, and how often.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The two teams.
    pub teams: [Lineup; 2],
    /// How many fights there are.
    pub fights: u32,
    /// The level of the units that have no `ai`, which fight as players' characters.
    pub level: u32,
    /// How far apart the teams start, on average.
    pub distance_m: f64,
    /// A fight that lasts this long is a draw.
    pub limit_s: f64,
    /// Fights are numbered from this. The same number gives the same fight.
    pub seed: u64,
}

impl Plan {
    /// The defaults of the command line.
    pub fn new(teams: [Lineup; 2]) -> Self {
        Self { teams, fights: 1000, level: 1, distance_m: 10.0, limit_s: 120.0, seed: 1 }
    }
}

/// A plan that is ready to [`run`](Self::run).
pub struct Arena {
    pub(super) plan: Plan,
    pub(super) rules: Rules,
    pub(super) stage: Stage,
    /// The units of each team, without their places.
    pub(super) teams: [Vec<NewUnit>; 2],
}

impl Arena {
    /// Fails if the game lacks one of the plan's units, or its level.
    pub fn new(code: &GameCode, mut game: Game, plan: Plan) -> Result<Self> {
        let level_row = game.tables.levels.get(plan.level.saturating_sub(1) as usize);
        let level_count = game.tables.levels.len().max(1);
        ensure!(plan.level == 1 || plan.level > 1 && level_row.is_some(), "the level must be from 1 to {level_count}");
        let character = Character { experience: level_row.map_or(0, |row| row.experience), ..Character::default() };
        let new_unit = |team: &str, kind: &str| {
            let id = game.tables.units.find(kind).ok_or_else(|| unknown_unit(kind, &game.tables))?;
            let character = game.tables.units[id].ai.is_none().then(|| character.clone());
            anyhow::Ok(NewUnit { kind: kind.into(), team: Some(team.into()), character, ..NewUnit::default() })
        };
        let team = |index: usize| plan.teams[index].units().map(|kind| new_unit(["a", "b"][index], kind)).collect();
        let teams: [Result<Vec<_>>; 2] = [0, 1].map(team);
        let [first, second] = teams;
        let teams = [first?, second?];

        prepare_tables(Arc::make_mut(&mut game.tables), &plan);
        game.settings.view = View { cell_cm: SIDE_M.cast_signed() * 100, reach_cells: 1 };
        let stage = Stage::new(Arc::new(game.with_map("duel", Map::open(SIDE_M, SIDE_M))), 0);
        Ok(Self { plan, rules: code.rules.clone(), stage, teams })
    }

    /// Plays every fight, on all cores. It fails if the arena has no room for the units.
    pub fn run(&self) -> Result<Report> {
        let fights = (0..self.plan.fights).into_par_iter().map(|number| fight::play(self, number));
        Ok(Report::of(&self.plan, &self.stage.game.tables, &fights.collect::<Result<Vec<_>>>()?))
    }
}

fn unknown_unit(name: &str, tables: &Tables) -> anyhow::Error {
    let hint = tickwright_data::hint(name, tables.units.iter().map(|(_, row)| row.id.as_str()));
    anyhow!("the units table has no `{name}`{hint}")
}

/// The gap at which a unit can use all of the skills that it aims at its enemies.
fn shortest_range_cm(unit: &UnitRow, tables: &Tables) -> u32 {
    let skills = unit.skills.iter().map(|&skill| &tables.skills[skill]);
    let aimed =
        skills.filter(|it| matches!(it.aim, AimKind::Enemy | AimKind::Unit | AimKind::Point | AimKind::Direction));
    aimed.map(|skill| skill.range_cm).min().unwrap_or(0)
}

/// Makes every fighter seek its enemies and stay dead, and adds the watcher.
fn prepare_tables(tables: &mut Tables, plan: &Plan) {
    let kinds: std::collections::BTreeSet<&str> = plan.teams.iter().flat_map(Lineup::units).collect();
    for row in tables.units.iter().map(|(_, row)| row.clone()).collect::<Vec<_>>() {
        let mut ai = row.ai;
        if kinds.contains(row.id.as_str()) {
            let own = ai.or(tables.ais.find(&row.id)).map(|id| tables.ais[id].clone());
            let own = own.unwrap_or(AiRow { keep_cm: Some(shortest_range_cm(&row, tables)), ..AiRow::new("") });
            let id = format!("tickwright/duel/{}", row.id);
            ai = Some(tables.ais.insert(AiRow { id, aggro_cm: ANYWHERE_CM, leash_cm: ANYWHERE_CM, ..own }));
        }
        tables.units.insert(UnitRow { ai, respawn_ms: None, experience: 0, ..row });
    }
    tables.relations = Relations::default();
    let controls = Controls::UNTARGETABLE | Controls::INVULNERABLE;
    let buffs = vec![tables.buffs.insert(BuffRow { controls, ..BuffRow::new(WATCHER) })];
    tables.units.insert(UnitRow { buffs, is_solid: false, ..UnitRow::new(WATCHER) });
}
