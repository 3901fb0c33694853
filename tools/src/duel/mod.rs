//! Two teams fight by their tactics, many times and faster than real time. docs/duel.md describes the rules.
//!
//! ```
//! use tickwright::{App, duel::{Arena, Plan}};
//!
//! let app = App::default();
//! let plan = Plan { fights: 20, ..Plan::new(["warrior".parse()?, "wolf:2".parse()?]) };
//! let report = Arena::new(&app, app.built_in_game(), plan)?.run()?;
//! assert_eq!(report.teams[0].wins, 20);
//! # anyhow::Ok(())
//! ```

mod arena;
mod fight;
mod lineup;
mod report;

pub use arena::{Arena, Plan};
pub use lineup::Lineup;
pub use report::{Estimate, Report, SkillReport, TeamReport};
