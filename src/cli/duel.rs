//! `tickwright duel`

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::value_parser;
use serde::Serialize;
use tickwright_data::Game;
use tickwright_server::GameCode;

use super::{Output, between};
use crate::duel::{Arena, Estimate, Lineup, Plan, Report, SkillReport, TeamReport};

const FIGHTS_MAX: i64 = 100_000;
/// Stands for what a birth buff or a unit's trigger does.
const NO_SKILL: &str = "(no skill)";

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A unit, or a team such as warrior,healer or wolf:3
    a: Lineup,
    /// Its opponent
    b: Lineup,
    /// The game's folder, instead of the built-in game
    #[arg(long, value_name = "GAME")]
    game: Option<PathBuf>,
    /// An earlier version of the game, in which to play the same fights
    #[arg(long, value_name = "GAME")]
    compare: Option<PathBuf>,
    /// How many fights to play
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u32).range(1..=FIGHTS_MAX))]
    fights: u32,
    /// The level of the units that have no ai
    #[arg(long, value_name = "N", default_value_t = 1)]
    level: u32,
    /// How far apart the teams start, on average
    #[arg(long, value_name = "METRES", default_value_t = 10.0, value_parser = between(0.0, 40.0))]
    distance: f64,
    /// A fight that lasts this long is a draw
    #[arg(long, value_name = "S", default_value_t = 120.0, value_parser = between(1.0, 3600.0))]
    seconds: f64,
    /// The number of the first fight. The same number gives the same fight
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

#[derive(Serialize)]
struct Outcome {
    #[serde(flatten)]
    report: Report,
    #[serde(skip_serializing_if = "Option::is_none")]
    compared: Option<Comparison>,
}

#[derive(Serialize)]
struct Comparison {
    #[serde(flatten)]
    earlier: Report,
    win_rate_changes: [Estimate; 2],
}

pub(super) fn run(code: &GameCode, arguments: Arguments, output: Output) -> Result<()> {
    let Arguments { a, b, game, compare, fights, level, distance, seconds, seed } = arguments;
    let plan = Plan { teams: [a, b], fights, level, distance_m: distance, limit_s: seconds, seed };
    let prepare = |game: Game| {
        game.warnings().iter().for_each(|warning| tracing::warn!("{warning}"));
        Arena::new(code, game, plan.clone())
    };
    let arena = prepare(super::load_game(code, code.choose_folder(game).as_deref())?)?;
    let earlier =
        compare.map(|folder| prepare(super::load_game(code, Some(&folder))?).context("--compare")).transpose()?;

    let report = arena.run()?;
    let compared = earlier.map(|arena| arena.run()).transpose()?.map(|earlier| {
        let win_rate_changes = [0, 1].map(|team| report.teams[team].win_rate.minus(earlier.teams[team].win_rate));
        Comparison { earlier, win_rate_changes }
    });
    let outcome = Outcome { report, compared };
    output.print(&outcome, || describe(&outcome))
}

fn describe(Outcome { report, compared }: &Outcome) -> Vec<String> {
    let was_drawn = compared.as_ref().map(|it| format!(" (was {})", it.earlier.draws)).unwrap_or_default();
    let mut lines = vec![format!("{} fights, {} drawn{was_drawn}", report.fights, report.draws)];
    for (index, team) in report.teams.iter().enumerate() {
        lines.extend([String::new(), format!("{}: {}", team.name, summary(team))]);
        if let Some(Comparison { earlier, win_rate_changes }) = compared {
            let change = win_rate_changes[index];
            let verdict = if change.low > 0.0 || change.high < 0.0 { "more than chance" } else { "may be chance" };
            lines.push(format!("  before: {}", summary(&earlier.teams[index])));
            lines.push(format!(
                "  change: {:+.1} ± {:.1} points, {verdict}",
                100.0 * change.value,
                100.0 * change.margin()
            ));
        }
        lines.extend(skill_table(&team.skills, compared.as_ref().map(|it| &it.earlier.teams[index].skills[..])));
    }
    lines
}

fn summary(TeamReport { win_rate, time_to_kill_s, health_left, .. }: &TeamReport) -> String {
    let victory = time_to_kill_s.zip(*health_left).map(|(time, health)| {
        format!(", in {:.1} s at the median, with {:.0}% of its health left", time.p50, 100.0 * health)
    });
    format!("wins {:.1}% ± {:.1}{}", 100.0 * win_rate.value, 100.0 * win_rate.margin(), victory.unwrap_or_default())
}

fn skill_table(skills: &[SkillReport], earlier: Option<&[SkillReport]>) -> Vec<String> {
    let is_gone = |old: &&SkillReport| skills.iter().all(|new| new.skill != old.skill);
    let unused = |old: &SkillReport| SkillReport { skill: old.skill.clone(), casts: 0.0, damage: 0.0, healing: 0.0 };
    let skills: Vec<_> =
        skills.iter().cloned().chain(earlier.into_iter().flatten().filter(is_gone).map(unused)).collect();
    let name_of = |it: &SkillReport| it.skill.clone().unwrap_or(NO_SKILL.into());
    let width = skills.iter().map(|it| name_of(it).chars().count()).fold("a fight".len(), usize::max);
    let heading = earlier.map_or("", |_| "  damage before");
    let row = |it: &SkillReport| {
        let before = earlier.map(|all| all.iter().find(|old| old.skill == it.skill).map_or(0.0, |old| old.damage));
        let before = before.map(|damage| format!(" {damage:14.0}")).unwrap_or_default();
        format!("  {:width$} {:7.1} {:8.0} {:8.0}{before}", name_of(it), it.casts, it.damage, it.healing)
    };
    let header = format!("  {:width$} {:>7} {:>8} {:>8}{heading}", "a fight", "casts", "damage", "healing");
    [header].into_iter().filter(|_| !skills.is_empty()).chain(skills.iter().map(row)).collect()
}
