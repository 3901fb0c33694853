//! What a tab says. It tells of keys and the cursor, and knows no rule of the game.

use glam::Vec2;
use serde::Deserialize;
use tickwright_net::{Conditions, Ticket};

/// A longer round trip is past what a session survives.
const DELAY_MS_MAX: f64 = 2000.0;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Request {
    /// The first message, and only that.
    Join(Join),
    /// The tab has taken one more frame.
    Seen,
    Play(Intent),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Join {
    pub name: String,
    /// Without a class or a space, the character is as it was saved.
    unit: Option<String>,
    team: Option<String>,
    space: Option<String>,
}

/// Places are in metres.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Intent {
    /// The way that a vector points. Zero stops.
    Walk(Vec2),
    WalkTo(Vec2),
    Cursor(Vec2),
    /// A place on the skill bar, from 0. Its aim follows the cursor until the release.
    Cast(usize),
    /// The same, with an aim that stays where it was clicked.
    CastAt(usize, Vec2),
    /// Ends a cast or, without one, gives back the reins of another unit.
    Cancel,
    /// A line from the chat box.
    Say(String),
    /// The name of an attribute.
    Spend(String),
    Link(Link),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Link {
    rtt_ms: f64,
    jitter_ms: f64,
    loss_percent: f64,
}

impl From<Join> for Ticket {
    fn from(Join { name, unit, team, space }: Join) -> Self {
        Self { unit, team, space, ..Self::named(name) }
    }
}

impl From<Link> for Conditions {
    fn from(link: Link) -> Self {
        Self {
            rtt_ms: link.rtt_ms.clamp(0.0, DELAY_MS_MAX),
            jitter_ms: link.jitter_ms.clamp(0.0, DELAY_MS_MAX),
            loss_percent: link.loss_percent.clamp(0.0, 100.0),
            ..Self::default()
        }
    }
}
