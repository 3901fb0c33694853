//! The messages from a tab. They describe keys and the cursor; the tab knows no rule of the game.

use glam::Vec2;
use serde::Deserialize;
use tickwright_net::{Conditions, Ticket};

/// A session cannot survive a longer round trip.
const DELAY_MS_MAX: f64 = 2000.0;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum TabMessage {
    /// Must be the first message, and cannot be repeated.
    Join(Join),
    /// Confirms one frame.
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
    /// Walks in the vector's direction. Zero stops.
    Walk(Vec2),
    WalkTo(Vec2),
    Cursor(Vec2),
    /// A place on the skill bar, from 0. Its aim follows the cursor until the release.
    Cast(usize),
    /// The same, with an aim that stays where it was clicked.
    CastAt(usize, Vec2),
    /// The key of a place on the bar has come up.
    Release(usize),
    /// Ends a cast or, without one, gives up control of another unit.
    Cancel,
    /// A line from the chat box.
    Say(String),
    /// The name of an attribute.
    Spend(String),
    Link(LinkSettings),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LinkSettings {
    rtt_ms: f64,
    jitter_ms: f64,
    loss_percent: f64,
}

impl From<Join> for Ticket {
    fn from(Join { name, unit, team, space }: Join) -> Self {
        Self { unit, team, space, ..Self::named(name) }
    }
}

impl From<LinkSettings> for Conditions {
    fn from(link: LinkSettings) -> Self {
        Self {
            rtt_ms: link.rtt_ms.clamp(0.0, DELAY_MS_MAX),
            jitter_ms: link.jitter_ms.clamp(0.0, DELAY_MS_MAX),
            loss_percent: link.loss_percent.clamp(0.0, 100.0),
            ..Self::default()
        }
    }
}
