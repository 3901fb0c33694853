//! What is too large to send.

use std::fmt;

use tickwright_sim::UnitId;

use super::{EVENT_BYTES_MAX, UNIT_BYTES_MAX};

/// A component, resource or event that no client is sent, because it is too large. It displays as a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Withheld {
    /// The name of its type.
    pub name: &'static str,
    /// The unit that has the component, or whose player was to get the resource. An event has none.
    pub unit: Option<UnitId>,
    /// What it takes, packed.
    pub bytes: usize,
}

impl fmt::Display for Withheld {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { name, unit, bytes } = self;
        match unit {
            Some(UnitId(unit)) => write!(
                formatter,
                "`{name}` is too large to send: it takes {bytes} bytes on unit {unit}, and the limit is \
                 {UNIT_BYTES_MAX} for all of a unit's replicated components and resources together. Private data can be larger"
            ),
            None => write!(
                formatter,
                "the event `{name}` is too large to send: it takes {bytes} bytes, and the limit is {EVENT_BYTES_MAX}"
            ),
        }
    }
}
