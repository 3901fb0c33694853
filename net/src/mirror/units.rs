//! The units that a client knows, and when one has left.
//!
//! Changing chunk is a move, not a leave, yet the two chunks may come in different datagrams. So a unit that no
//! chunk lists is only missing, until the rest of the view has had its chance to list it.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tickwright_sim::{Tick, UnitId};

use super::{
    Event, Replica,
    replica::{TeamValues, read_components},
};
use crate::{
    Schema,
    wire::{BitReader, Malformed, Packed},
};

/// When chunks take turns, a unit may move on from each just before it is sent. It cannot keep that up for two turns.
const MISSING_ROUNDS_MAX: u8 = 2;

#[derive(Default)]
pub(super) struct Units {
    pub by_id: FxHashMap<UnitId, Replica>,
    /// Components for the team, which may come before their unit does.
    team_values: FxHashMap<UnitId, TeamValues>,
    /// The player's character, while they steer another unit. Its team values are its owner-only components.
    character: Option<UnitId>,
    missing: Vec<Missing>,
}

struct Missing {
    unit: UnitId,
    since: Tick,
    rounds: u8,
}

impl Units {
    /// Counts a chunk as listing the unit, and says whether the unit is new.
    pub fn list(&mut self, unit: UnitId, schema: &Arc<Schema>) -> bool {
        let replica = self.by_id.entry(unit).or_insert_with(|| {
            let mut replica = Replica::new(unit, schema.clone());
            replica.team_values = self.team_values.get(&unit).cloned();
            replica
        });
        replica.listing_count += 1;
        replica.tick == 0
    }

    /// Reads a list of units, each with all of its components for the team or, of the player's character, for them.
    pub fn read_team_values(&mut self, reader: &mut BitReader, schema: &Schema, tick: Tick) -> Result<(), Malformed> {
        while reader.flag()? {
            let (unit, mut values) = (UnitId::read(reader)?, Vec::new());
            if reader.flag()? {
                self.character = Some(unit);
            } else if self.character == Some(unit) {
                self.character = None;
            }
            read_components(reader, schema, |index, bits| values.push((index, bits)))?;
            let team_values = (!values.is_empty()).then(|| TeamValues::from(values));
            match team_values.clone() {
                Some(team_values) => self.team_values.insert(unit, team_values),
                None => self.team_values.remove(&unit),
            };
            self.by_id
                .get_mut(&unit)
                .into_iter()
                .for_each(|replica| replica.set_team_values(team_values.clone(), tick));
        }
        Ok(())
    }

    /// The owner-only components of the character, unless that is the unit which they steer.
    pub fn values_of_character(&self, steered: UnitId) -> Option<&TeamValues> {
        self.team_values.get(&self.character.filter(|&character| character != steered)?)
    }

    pub fn unlist(&mut self, unit: UnitId, tick: Tick) {
        let replica = self.by_id.get_mut(&unit).expect("a listed unit is known");
        replica.listing_count -= 1;
        if replica.listing_count == 0 {
            self.missing.retain(|missing| missing.unit != unit);
            self.missing.push(Missing { unit, since: tick, rounds: 0 });
        }
    }

    pub fn are_any_missing(&self) -> bool {
        !self.missing.is_empty()
    }

    /// Lets go of the units that are surely gone, now that every chunk in view is of `oldest_tick` or later.
    pub fn give_up_missing(&mut self, oldest_tick: Tick, tick: Tick, events: &mut Vec<Event>) {
        self.missing.retain_mut(|missing| {
            if self.by_id[&missing.unit].listing_count > 0 {
                return false;
            }
            if oldest_tick >= missing.since {
                (missing.since, missing.rounds) = (tick, missing.rounds + 1);
            }
            let is_gone = oldest_tick == tick || missing.rounds == MISSING_ROUNDS_MAX;
            if is_gone {
                self.by_id.remove(&missing.unit);
                events.push(Event::Left(missing.unit));
            }
            !is_gone
        });
    }
}
