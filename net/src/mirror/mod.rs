//! The client's half of replication: from datagrams to a copy of what is in view.

mod replica;
mod units;

use std::sync::Arc;

use glam::BVec2;
use rustc_hash::FxHashMap;
use tickwright_sim::{Cell, InterestGrid, Position, Tick, UnitId};

pub use replica::{Happening, Replica};

use crate::{Content, Schema, wire::*};
use units::Units;

/// Something that a game is told once.
#[derive(Clone, Debug)]
pub enum Event {
    /// A unit came into view. The player's own is the first.
    Entered(UnitId),
    /// A unit went out of view, or out of the world.
    Left(UnitId),
    /// One of the server's events.
    Happened(Happening),
    /// The client fell too far behind, and missed some of the server's events. The state of units is still right.
    Resynchronised,
}

/// The player's own unit, exactly as the server had it.
#[derive(Clone, Debug)]
pub struct Own {
    /// Its components, the owner's too.
    pub replica: Replica,
    /// Its place with the remainder.
    pub position: Position,
    /// The step that this is the result of.
    pub last_step: Tick,
}

/// What one client knows of one space.
pub struct Mirror {
    schema: Arc<Schema>,
    places: Places,
    tick_hz: u32,
    tick: Tick,
    centre: Option<Cell>,
    cells: FxHashMap<Cell, KnownCell>,
    units: Units,
    own: Option<Own>,
    hidden_allies: Vec<UnitId>,
    next_own_event: Option<u64>,
}

#[derive(Default)]
struct KnownCell {
    parts: Vec<Option<KnownChunk>>,
    next_event: Option<u64>,
}

#[derive(Default)]
struct KnownChunk {
    tick: Tick,
    slots: Vec<Option<UnitId>>,
}

impl Mirror {
    /// An empty view of a space, if the content has that space.
    pub fn new(content: &Content, space: SpaceId) -> Option<Self> {
        Some(Self {
            schema: content.schema.clone(),
            places: Places::new(InterestGrid::new(content.game.spaces.get(space.0 as usize)?)),
            tick_hz: content.game.settings.tick_hz,
            tick: 0,
            centre: None,
            cells: FxHashMap::default(),
            units: Units::default(),
            own: None,
            hidden_allies: Vec::new(),
            next_own_event: None,
        })
    }

    /// The player's own unit.
    pub fn own(&self) -> Option<&Own> {
        self.own.as_ref()
    }

    /// Every other unit in view, in no order.
    pub fn others(&self) -> impl Iterator<Item = &Replica> {
        let own = self.own_id();
        self.units.by_id.values().filter(move |replica| Some(replica.id()) != own)
    }

    /// Another unit in view.
    pub fn other(&self, unit: UnitId) -> Option<&Replica> {
        self.units.by_id.get(&unit).filter(|_| Some(unit) != self.own_id())
    }

    /// Applies the rest of a datagram. It may be confirmed only if this succeeds.
    ///
    /// A datagram of an earlier tick than the last is refused: what it says is either outdated or will be sent again.
    pub fn apply(
        &mut self,
        header: &SnapshotHeader,
        reader: &mut BitReader,
        events: &mut Vec<Event>,
    ) -> Result<(), Malformed> {
        let is_usable = header.tick >= self.tick.max(1) && (header.is_first || self.own.is_some());
        if !is_usable || !self.places.grid.sees(header.centre, header.centre) {
            return Err(Malformed);
        }
        self.tick = header.tick;
        self.follow(header.centre);
        if header.is_first {
            self.read_own(header, reader, events)?;
            self.read_hidden_allies(header.centre, reader, events)?;
        }
        let first_new_event = events.len();
        reader.align();
        while reader.bits_left() > 0 {
            match Section::read(reader, header.centre)? {
                (Section::OwnerEvents, _) => self.read_events(None, reader, events)?,
                (Section::CellEvents, cell) => self.read_events(Some(cell), reader, events)?,
                (Section::Chunk, cell) => self.read_chunk(cell, Some(reader), events)?,
                (Section::Quiet, cell) => self.read_chunk(cell, None, events)?,
            }
            reader.align();
        }
        // Whoever an event is about has entered before it, and leaves after it.
        events[first_new_event..].sort_by_key(|event| !matches!(event, Event::Entered(_)));
        if self.units.are_any_missing() {
            self.units.give_up_missing(self.oldest_tick_in_view(), self.tick, events);
        }
        Ok(())
    }

    fn own_id(&self) -> Option<UnitId> {
        self.own.as_ref().map(|own| own.replica.id())
    }

    fn follow(&mut self, centre: Cell) {
        if self.centre.replace(centre) == Some(centre) {
            return;
        }
        let grid = self.places.grid;
        for (_, cell) in self.cells.extract_if(|&cell, _| !grid.sees(centre, cell)) {
            let listed = cell.parts.into_iter().flatten().flat_map(|chunk| chunk.slots).flatten();
            listed.for_each(|unit| self.units.unseat(unit, self.tick));
        }
        for cell in grid.view(centre) {
            self.cells.entry(cell).or_insert_with(|| KnownCell { parts: vec![None], next_event: None });
        }
    }

    fn oldest_tick_in_view(&self) -> Tick {
        let own_tick = self.own.as_ref().map_or(0, |own| own.replica.tick());
        let chunks = self.cells.values().flat_map(|cell| &cell.parts);
        chunks.map(|chunk| chunk.as_ref().map_or(0, |chunk| chunk.tick)).fold(own_tick, Tick::min)
    }

    fn read_own(
        &mut self,
        header: &SnapshotHeader,
        reader: &mut BitReader,
        events: &mut Vec<Event>,
    ) -> Result<(), Malformed> {
        let is_whole = reader.flag()?;
        if let Some(id) = is_whole.then(|| UnitId::read(reader)).transpose()?
            && self.own.is_none()
        {
            let replica = Replica::new(id, self.schema.clone());
            self.own = Some(Own { replica, position: Position::default(), last_step: 0 });
            // The player's unit never leaves, even while it is between chunks.
            self.units.seat(id, &self.schema);
            events.push(Event::Entered(id));
        }
        let own = self.own.as_mut().ok_or(Malformed)?;
        own.replica.tick = self.tick;
        own.replica.read_values(reader, is_whole)?;
        (own.position, own.last_step) = (self.places.read_exact(header.centre, reader)?, header.last_step);
        own.replica.set_course(own.position.cm(), BVec2::FALSE, self.tick_hz);
        Ok(())
    }

    /// The list is complete, and is as a chunk of its own.
    fn read_hidden_allies(
        &mut self,
        centre: Cell,
        reader: &mut BitReader,
        events: &mut Vec<Event>,
    ) -> Result<(), Malformed> {
        let (earlier_count, own) = (self.hidden_allies.len(), self.own_id());
        while reader.flag()? {
            let (cell, known) = (read_cell(reader, centre)?, Option::<UnitId>::read(reader)?);
            let unit = known.map_or_else(|| UnitId::read(reader), Ok)?;
            if known.is_some() && !self.hidden_allies.contains(&unit) {
                return Err(Malformed);
            }
            if self.units.seat(unit, &self.schema) && Some(unit) != own {
                events.push(Event::Entered(unit));
            }
            self.hidden_allies.push(unit);
            let replica = self.units.by_id.get_mut(&unit).expect("it was just seated");
            replica.tick = self.tick;
            replica.read_news(reader, known.is_none(), (cell, &self.places), self.tick_hz)?;
        }
        self.hidden_allies.drain(..earlier_count).for_each(|unit| self.units.unseat(unit, self.tick));
        Ok(())
    }

    /// Without a reader, the section only says that nothing changed.
    fn read_chunk(
        &mut self,
        cell: Cell,
        mut reader: Option<&mut BitReader>,
        events: &mut Vec<Event>,
    ) -> Result<(), Malformed> {
        let (tick, own) = (self.tick, self.own_id());
        let parts = &mut self.cells.get_mut(&cell).ok_or(Malformed)?.parts;
        let (part, is_delta) = match &mut reader {
            Some(reader) => (Part::read(reader)?, reader.flag()?),
            None => (Part::ONLY, true),
        };
        if is_delta && parts.get(usize::from(part.index)).is_none_or(Option::is_none) {
            return Err(Malformed);
        }
        let dropped_parts = parts.drain(usize::from(part.count).min(parts.len())..).flatten();
        dropped_parts.flat_map(|chunk| chunk.slots).flatten().for_each(|unit| self.units.unseat(unit, tick));
        parts.resize_with(part.count.into(), || None);
        let chunk = parts[usize::from(part.index)].get_or_insert_default();
        chunk.tick = tick;
        if let Some(reader) = &mut reader {
            let slot_count = reader.bits(SLOT_COUNT_BITS)? as usize;
            let dropped_slots = chunk.slots.drain(slot_count.min(chunk.slots.len())..);
            dropped_slots.flatten().for_each(|unit| self.units.unseat(unit, tick));
            chunk.slots.resize(slot_count, None);
        }

        for slot in &mut chunk.slots {
            let news = reader.as_deref_mut().map_or(Ok(SlotNews::Same), SlotNews::read)?;
            if let (SlotNews::Filled | SlotNews::Emptied, Some(reader)) = (news, &mut reader) {
                let newcomer = (news == SlotNews::Filled).then(|| UnitId::read(reader)).transpose()?;
                if let Some(unit) = newcomer
                    && self.units.seat(unit, &self.schema)
                    && newcomer != own
                {
                    events.push(Event::Entered(unit));
                }
                std::mem::replace(slot, newcomer).inspect(|&unit| self.units.unseat(unit, tick));
            }
            let Some(replica) = slot.and_then(|unit| self.units.by_id.get_mut(&unit)) else {
                if news == SlotNews::Changed {
                    return Err(Malformed);
                }
                continue;
            };
            replica.tick = tick;
            if let (SlotNews::Filled | SlotNews::Changed, Some(reader)) = (news, &mut reader) {
                replica.read_news(reader, news == SlotNews::Filled, (cell, &self.places), self.tick_hz)?;
            }
        }
        Ok(())
    }

    fn read_events(
        &mut self,
        cell: Option<Cell>,
        reader: &mut BitReader,
        events: &mut Vec<Event>,
    ) -> Result<(), Malformed> {
        let next = match cell {
            Some(cell) => &mut self.cells.get_mut(&cell).ok_or(Malformed)?.next_event,
            None => &mut self.next_own_event,
        };
        let (opening, from, count) = (Opening::read(reader)?, reader.varint(8)?, reader.varint(3)?);
        if opening != Opening::Continues && *next < Some(from) {
            *next = Some(from);
            events.extend((opening == Opening::Resynchronises).then_some(Event::Resynchronised));
        }
        for number in from..from.checked_add(count).ok_or(Malformed)? {
            reader.align();
            let kind: usize = reader.varint_as(EVENT_KIND_GROUP_BITS)?;
            let age_ticks = self.tick.wrapping_sub(reader.bits(EVENT_TICK_BITS)?.into()) % (1 << EVENT_TICK_BITS);
            let shape = &self.schema.events.get(kind).ok_or(Malformed)?.shape;
            let bits = reader.capture(|reader| shape.skip(reader))?;
            if *next == Some(number) {
                *next = Some(number + 1);
                let tick = self.tick.saturating_sub(age_ticks);
                events.push(Event::Happened(Happening { tick, schema: self.schema.clone(), kind, bits }));
            }
        }
        Ok(())
    }
}
