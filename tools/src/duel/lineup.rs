//! The units of one team, as they are written on the command line.

use std::{fmt, str::FromStr};

use anyhow::{Error, Result, ensure};

const UNITS_MAX: u32 = 100;

/// The units of one team, written as `warrior`, `wolf:3` or `warrior,healer,wolf:2`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lineup(Vec<(String, u32)>);

impl Lineup {
    /// The row's name for each unit.
    pub(super) fn units(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|(name, count)| (0..*count).map(|_| name.as_str()))
    }
}

impl FromStr for Lineup {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut entries = Vec::new();
        for entry in text.split(',').map(str::trim) {
            // An id may hold a colon, so only a number after it is a count.
            let counted =
                entry.rsplit_once(':').and_then(|(name, count)| Some((name.trim(), count.trim().parse::<i64>().ok()?)));
            let (name, count) = counted.unwrap_or((entry, 1));
            ensure!(!name.is_empty(), "a unit's name is missing; write a team like `warrior,wolf:3`");
            ensure!((1..=UNITS_MAX.into()).contains(&count), "the count of `{name}` must be from 1 to {UNITS_MAX}");
            entries.push((name.to_owned(), count as u32));
        }
        let total: u32 = entries.iter().map(|(_, count)| count).sum();
        ensure!(total <= UNITS_MAX, "a team can have {UNITS_MAX} units, and this one has {total}");
        Ok(Self(entries))
    }
}

impl fmt::Display for Lineup {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let entry = |(name, count): &(String, u32)| if *count == 1 { name.clone() } else { format!("{name}:{count}") };
        formatter.write_str(&self.0.iter().map(entry).collect::<Vec<_>>().join(","))
    }
}
