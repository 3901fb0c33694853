//! What many fights add up to.

use std::collections::BTreeMap;

use serde::Serialize;
use tickwright_data::Tables;

use super::{Lineup, Plan, fight::Fight};
use crate::{Spread, rounded};

/// The standard deviations on either side that hold 95% of a normal distribution.
const Z_95: f64 = 1.96;

/// The result of `duel`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    /// How many fights there were.
    pub fights: u32,
    /// Those in which both teams died, or time ran out.
    pub draws: u32,
    /// In the plan's order.
    pub teams: [TeamReport; 2],
}

/// How one team fared.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TeamReport {
    /// Its units.
    pub name: String,
    /// The fights that it won.
    pub wins: u32,
    /// Its share of all fights.
    pub win_rate: Estimate,
    /// The length of the fights that it won, if there were any.
    pub time_to_kill_s: Option<Spread>,
    /// The mean share of its health that it had left in those.
    pub health_left: Option<f64>,
    /// The most damaging first.
    pub skills: Vec<SkillReport>,
}

/// What one skill did in the average fight.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SkillReport {
    /// What a birth buff or a unit's trigger does has no skill.
    pub skill: Option<String>,
    /// How often it was released.
    pub casts: f64,
    /// To health and to shields.
    pub damage: f64,
    /// The health that it gave.
    pub healing: f64,
}

/// A share that was measured, and the range that holds the true one with 95% confidence.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// What was measured.
    pub value: f64,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Estimate {
    /// Wilson's score interval, which stays meaningful when nearly every fight ends in the same way.
    fn of_share(count: u32, total: u32) -> Self {
        let (total, z_squared) = (f64::from(total.max(1)), Z_95 * Z_95);
        let share = f64::from(count) / total;
        let centre = share + z_squared / (2.0 * total);
        let half_width = Z_95 * (share * (1.0 - share) / total + z_squared / (4.0 * total * total)).sqrt();
        let [low, high] =
            [-half_width, half_width].map(|offset| rounded((centre + offset) / (1.0 + z_squared / total)));
        Self { value: rounded(share), low, high }
    }

    /// The change from an earlier estimate, by Newcombe's method.
    #[must_use]
    pub fn minus(self, earlier: Self) -> Self {
        let value = self.value - earlier.value;
        let low = value - (self.value - self.low).hypot(earlier.high - earlier.value);
        let high = value + (self.high - self.value).hypot(earlier.value - earlier.low);
        Self { value: rounded(value), low: rounded(low), high: rounded(high) }
    }

    /// The distance to the further end.
    pub fn margin(self) -> f64 {
        (self.value - self.low).max(self.high - self.value)
    }
}

impl Report {
    pub(super) fn of(plan: &Plan, tables: &Tables, fights: &[Fight]) -> Self {
        let teams = [0, 1].map(|team| {
            let won: Vec<&Fight> = fights.iter().filter(|fight| fight.winner == Some(team)).collect();
            let wins = won.len() as u32;
            let health_left = won.iter().map(|fight| fight.health_left[team]).sum::<f64>() / f64::from(wins);
            TeamReport {
                name: plan.teams[team].to_string(),
                wins,
                win_rate: Estimate::of_share(wins, plan.fights),
                time_to_kill_s: (wins > 0).then(|| Spread::of(won.iter().map(|fight| fight.length_ms as f32 / 1000.0))),
                health_left: (wins > 0).then(|| rounded(health_left)),
                skills: skills_of(team, &plan.teams[team], tables, fights),
            }
        });
        Self { fights: plan.fights, draws: plan.fights - teams[0].wins - teams[1].wins, teams }
    }
}

fn skills_of(team: usize, lineup: &Lineup, tables: &Tables, fights: &[Fight]) -> Vec<SkillReport> {
    // A skill that is never cast is listed too, since that is often what a designer needs to see.
    let known = lineup.units().filter_map(|unit| tables.units.find(unit)).flat_map(|unit| &tables.units[unit].skills);
    let mut totals = BTreeMap::from_iter(known.map(|&skill| (Some(&*tables.skills[skill].id), [0u64; 3])));
    for (skill, tally) in fights.iter().flat_map(|fight| &fight.tallies[team]) {
        let [casts, damage, healing] = totals.entry(skill.map(|id| &*tables.skills[id].id)).or_default();
        (*casts, *damage, *healing) = (*casts + tally.casts, *damage + tally.damage, *healing + tally.healing);
    }
    let report = |(skill, totals): (Option<&str>, [u64; 3])| {
        let [casts, damage, healing] = totals.map(|total| rounded(total as f64 / fights.len() as f64));
        SkillReport { skill: skill.map(String::from), casts, damage, healing }
    };
    let mut skills: Vec<_> = totals.into_iter().map(report).collect();
    skills.sort_by(|a, b| b.damage.total_cmp(&a.damage).then(b.healing.total_cmp(&a.healing)));
    skills
}

#[test]
fn intervals_match_the_examples_in_newcombe_1998() {
    let ends = |estimate: Estimate| [estimate.low, estimate.high].map(|end| (end * 1000.0).round());
    assert_eq!(ends(Estimate::of_share(81, 263)), [255.0, 366.0]);
    assert_eq!(ends(Estimate::of_share(0, 20)), [0.0, 161.0]);
    assert_eq!(ends(Estimate::of_share(56, 70).minus(Estimate::of_share(48, 80))), [52.0, 334.0]);
}
