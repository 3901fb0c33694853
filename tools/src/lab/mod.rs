//! Scripted scenes, played by real clients on simulated links. docs/lab.md describes their files.
//!
//! ```
//! use tickwright::{App, lab::{Sampling, Scene}, net::Conditions};
//!
//! let scene = Scene::load(&tickwright::App::default(), "../assets/lab/frozen.toml".as_ref(), None)?;
//! let link = Conditions { rtt_ms: 150.0, ..Conditions::default() };
//! let take = scene.play(&App::default(), link, 1, Sampling::EveryTick)?;
//! assert_eq!(take.largest_correction_m("runner"), 0.0);
//! # anyhow::Ok(())
//! ```

mod cheats;
mod events;
mod file;
mod names;
mod page;
mod play;
mod report;
mod scene;
mod script;
mod trace;

pub use events::{Event, EventKind};
pub use play::Sampling;
pub use report::{ActorReport, Percentiles, Report};
pub use scene::Scene;
pub use trace::{Figure, Line, SERVER_VIEW, Take};
