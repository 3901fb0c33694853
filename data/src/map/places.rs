//! The objects of a map that have a meaning: starts, camps, portals and gates.

use glam::IVec2;
use serde::{Deserialize, Serialize};

use super::Map;

/// An upright rectangle, edges included. A point is one of no size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Bounds {
    /// The top left corner.
    pub min_cm: IVec2,
    /// The bottom right corner.
    pub max_cm: IVec2,
}

impl Bounds {
    /// The rectangle of no size at a point.
    pub const fn point(at_cm: IVec2) -> Self {
        Self { min_cm: at_cm, max_cm: at_cm }
    }

    /// Whether a point lies inside, or on an edge.
    pub fn contains(self, at_cm: IVec2) -> bool {
        at_cm.cmpge(self.min_cm).all() && at_cm.cmple(self.max_cm).all()
    }

    /// Whether all of another lies inside, or on an edge.
    pub fn encloses(self, other: Self) -> bool {
        self.contains(other.min_cm) && self.contains(other.max_cm)
    }

    /// The middle, rounded towards the top left.
    pub fn centre_cm(self) -> IVec2 {
        self.min_cm + self.size_cm() / 2
    }

    /// The width and the height.
    pub fn size_cm(self) -> IVec2 {
        self.max_cm - self.min_cm
    }
}

/// Where players appear.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Start {
    /// Where it is.
    pub bounds: Bounds,
    /// The team that starts here, if the place is not for everyone.
    pub team: Option<String>,
}

/// Where monsters of one kind live.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Camp {
    /// The object's name, which other camps may share.
    pub name: Option<String>,
    /// Where they appear. For a camp that is drawn as its own patrol, that is the first corner.
    pub bounds: Bounds,
    /// The id of their row of `units`.
    pub unit: String,
    /// How many there are, at least 1.
    pub count: u32,
    /// Their team, which is [`DEFAULT_TEAM`](Self::DEFAULT_TEAM) unless the map says.
    pub team: String,
    /// The corners that they walk along: none, or at least two.
    pub patrol_cm: Vec<IVec2>,
    /// Whether the last corner leads on to the first. If not, they walk there and back.
    pub is_patrol_a_loop: bool,
}

impl Camp {
    /// The team of a camp that names none.
    pub const DEFAULT_TEAM: &str = "monsters";
}

/// Takes a player who steps into it to another place.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Portal {
    /// Where it is.
    pub bounds: Bounds,
    /// The name of the space that it leads to, which may be its own.
    pub to: String,
    /// Where in that space. If absent, the player appears at a start.
    pub at: Option<Destination>,
}

/// Where a portal comes out.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Destination {
    /// One of that map's [`marks`](Map::marks).
    Mark(String),
    /// A point, in centimetres.
    Place(IVec2),
}

impl Portal {
    /// Where the player appears in the map that this leads to; or nothing, for one of its starts.
    pub fn destination(&self, map_led_to: &Map) -> Option<Bounds> {
        match self.at.as_ref()? {
            Destination::Mark(name) => map_led_to.marks.get(name).copied(),
            Destination::Place(at_cm) => Some(Bounds::point(*at_cm)),
        }
    }
}

/// A wall that opens and closes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Gate {
    /// The name by which it is opened and closed from outside, which other gates may share.
    pub name: Option<String>,
    /// What is solid while it is closed. It has both a width and a height.
    pub bounds: Bounds,
    /// The `open` property.
    pub starts_open: bool,
    /// It closes after this long open; or, with triggers, this long after the last player has left them.
    pub open_ms: Option<u32>,
    /// It opens after this long closed.
    pub closed_ms: Option<u32>,
    /// The places in which a living player holds it open.
    pub triggers: Vec<Bounds>,
    /// The only team whose players work the triggers.
    pub team: Option<String>,
    /// Indexes into [`camps`](Map::camps), rising. It is open while all their monsters are dead.
    pub guards: Vec<usize>,
}
