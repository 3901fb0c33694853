//! The client's half of replication: from datagrams to a copy of what is in view.

mod replica;
mod stream;
mod units;

use std::sync::Arc;

use glam::BVec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tickwright_sim::{Cell, Clock, InterestGrid, Position, Tick, UnitId};

pub use replica::{Happening, PrivateValues, Replica};

use crate::{Content, Schema, wire::*};
use {stream::Stream, units::Units};

/// Something that a game is told once.
#[derive(Clone, Debug)]
pub enum Event {
    /// A unit came into view. The player's own is the first.
    Entered(UnitId),
    /// A unit went out of view, or out of the world.
    Left(UnitId),
    /// The player is in another space, or on a changed map. Every unit has left, and their ids mean nothing here.
    ChangedSpace,
    /// The player's own unit is now this one: they ride or possess it, or have their own back.
    TookOver(UnitId),
    /// Something that the server had to say to this player.
    Notice(Notice),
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
    /// The parts of each cell in view.
    cells: FxHashMap<Cell, Parts>,
    /// The same, for the cells that have hidden allies.
    hidden_cells: FxHashMap<Cell, Parts>,
    units: Units,
    own: Option<Own>,
    private: Option<PrivateValues>,
    is_private_changed: bool,
    stream: Stream,
}

/// A cell's chunks. One that has yet to come is absent.
type Parts = Vec<Option<KnownChunk>>;

#[derive(Default)]
struct KnownChunk {
    tick: Tick,
    slots: Vec<Option<UnitId>>,
}

impl Mirror {
    /// An empty view of a space, if the content has that space.
    pub fn new(content: &Content, space_index: usize) -> Option<Self> {
        Some(Self {
            schema: content.schema.clone(),
            places: Places::new(InterestGrid::new(content.game.spaces.get(space_index)?)),
            tick_hz: content.game.settings.tick_hz,
            tick: 0,
            centre: None,
            cells: FxHashMap::default(),
            hidden_cells: FxHashMap::default(),
            units: Units::default(),
            own: None,
            private: None,
            is_private_changed: false,
            stream: Stream::default(),
        })
    }

    /// The player's own unit.
    pub fn own(&self) -> Option<&Own> {
        self.own.as_ref()
    }

    /// Shows the character's private components on the player's own unit.
    pub fn set_private(&mut self, values: PrivateValues) {
        (self.private, self.is_private_changed) = (Some(values), true);
        if let Some(own) = &mut self.own {
            own.replica.private.clone_from(&self.private);
        }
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
            self.read_hidden_cells(header.centre, reader)?;
            self.read_team_values(reader)?;
            self.stream.read(reader, events)?;
        }
        reader.align();
        while reader.bits_left() > 0 {
            match Section::read(&self.places, header.centre, reader)? {
                Section { content: SectionContent::CloseUps, part_index: count, .. } => {
                    (0..count).try_for_each(|_| self.read_close_up(header.centre, reader))?
                }
                section @ Section { content: SectionContent::Condition, .. } => {
                    let condition = Condition::read(section, reader)?;
                    if !self.meets(condition, header.centre, reader.clone())? {
                        reader.aligned_bytes(condition.section_bytes)?;
                    }
                }
                section => self.read_chunk(section, reader, events)?,
            }
            reader.align();
        }
        // Whoever an event is about has entered before it, and leaves after it.
        self.stream.unpack(&self.schema, self.tick, events)?;
        if self.units.are_any_missing() {
            self.units.give_up_missing(self.oldest_tick_in_view(), self.tick, events);
        }
        Ok(())
    }

    fn own_id(&self) -> Option<UnitId> {
        self.own.as_ref().map(|own| own.replica.id())
    }

    fn clock(&self) -> Clock {
        Clock { tick: self.tick, hz: self.tick_hz }
    }

    fn follow(&mut self, centre: Cell) {
        if self.centre.replace(centre) == Some(centre) {
            return;
        }
        let grid = self.places.grid;
        for (_, mut parts) in self.cells.extract_if(|&cell, _| !grid.sees(centre, cell)) {
            resize(&mut parts, 0, &mut self.units, self.tick);
        }
        for cell in grid.view(centre) {
            self.cells.entry(cell).or_insert_with(|| vec![None]);
        }
    }

    fn oldest_tick_in_view(&self) -> Tick {
        let own_tick = self.own.as_ref().map_or(0, |own| own.replica.tick());
        let chunks = self.cells.values().chain(self.hidden_cells.values()).flatten();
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
            && self.own_id() != Some(id)
        {
            let mut replica = Replica::new(id, self.schema.clone());
            replica.private.clone_from(&self.private);
            let earlier = self.own.replace(Own { replica, position: Position::default(), last_step: 0 });
            // The player's unit never leaves, even while it is between chunks.
            if self.units.list(id, &self.schema) {
                events.push(Event::Entered(id));
            }
            if let Some(earlier) = earlier {
                self.units.unlist(earlier.replica.id(), self.tick);
                events.push(Event::TookOver(id));
            }
        }
        let own = self.own.as_mut().ok_or(Malformed)?;
        own.replica.tick = self.tick;
        own.replica.read_values(reader, is_whole)?;
        if std::mem::take(&mut self.is_private_changed) {
            own.replica.changed_at = self.tick;
        }
        (own.position, own.last_step) = (self.places.read_own(header.centre, reader)?, header.last_step);
        own.replica.set_course(own.position.cm(), BVec2::FALSE, self.tick_hz);
        Ok(())
    }

    /// The list is complete. Until the chunks that it adds have come, a unit that has left its chunk may be in one.
    fn read_hidden_cells(&mut self, centre: Cell, reader: &mut BitReader) -> Result<(), Malformed> {
        let mut listed = SmallVec::<[Cell; 9]>::new();
        while let Some(HiddenCell { cell, part_count }) = HiddenCell::read_next(&self.places, centre, reader)? {
            resize(self.hidden_cells.entry(cell).or_default(), part_count.into(), &mut self.units, self.tick);
            listed.push(cell);
        }
        for (_, mut parts) in self.hidden_cells.extract_if(|cell, _| !listed.contains(cell)) {
            resize(&mut parts, 0, &mut self.units, self.tick);
        }
        Ok(())
    }

    /// A steered unit shows the owner-only components of the character, where it has none of its own.
    fn read_team_values(&mut self, reader: &mut BitReader) -> Result<(), Malformed> {
        self.units.read_team_values(reader, &self.schema, self.tick)?;
        let own = &mut self.own.as_mut().ok_or(Malformed)?.replica;
        let of_character = self.units.values_of_character(own.id());
        if own.team_values.as_ref() != of_character {
            own.set_team_values(of_character.cloned(), self.tick);
        }
        Ok(())
    }

    /// Whether the chunk of the next section is known, and as new as the condition asks.
    fn meets(&self, condition: Condition, centre: Cell, mut ahead: BitReader) -> Result<bool, Malformed> {
        ahead.align();
        let Section { cell, part_index, .. } = Section::read(&self.places, centre, &mut ahead)?;
        let chunk = self.cells.get(&cell).and_then(|parts| parts.get(usize::from(part_index))?.as_ref());
        Ok(chunk.is_some_and(|chunk| chunk.tick + u64::from(condition.age_ticks) >= self.tick))
    }

    /// One of a unit that is not known, or was last heard of too long ago, is passed over.
    fn read_close_up(&mut self, centre: Cell, reader: &mut BitReader) -> Result<(), Malformed> {
        reader.align();
        let (cell, unit, clock) = (self.places.read_cell(centre, reader)?, UnitId::read(reader)?, self.clock());
        let replica = match self.units.by_id.get_mut(&unit) {
            Some(replica) if replica.tick > 0 && replica.tick + CLOSE_UP_TICKS >= self.tick => replica,
            _ => &mut Replica::new(unit, self.schema.clone()),
        };
        replica.read_news(reader, SlotNews::Changed, (cell, &self.places), clock)
    }

    fn read_chunk(
        &mut self,
        section: Section,
        reader: &mut BitReader,
        events: &mut Vec<Event>,
    ) -> Result<(), Malformed> {
        let (clock @ Clock { tick, .. }, own, part_index) =
            (self.clock(), self.own_id(), usize::from(section.part_index));
        let mut parts = self.cells.get_mut(&section.cell).ok_or(Malformed)?;
        let mut part_count = usize::from(section.part_count);
        if section.part_count == Section::HIDDEN {
            // The first datagram, which lists the hidden cells, may be lost or late.
            parts = self.hidden_cells.entry(section.cell).or_default();
            part_count = parts.len().max(part_index + 1);
        }
        if section.content != SectionContent::Whole && parts.get(part_index).is_none_or(Option::is_none) {
            return Err(Malformed);
        }
        resize(parts, part_count, &mut self.units, tick);
        let chunk = parts[part_index].get_or_insert_default();
        chunk.tick = tick;
        let is_quiet = section.content == SectionContent::Quiet;
        let is_resized = !is_quiet && reader.flag()?;
        let slot_count = if is_resized { reader.bits(SLOT_COUNT_BITS)? as usize } else { chunk.slots.len() };
        chunk.slots.drain(slot_count.min(chunk.slots.len())..).flatten().for_each(|unit| self.units.unlist(unit, tick));
        chunk.slots.resize(slot_count, None);

        for slot in &mut chunk.slots {
            let news = if is_quiet { SlotNews::Same } else { SlotNews::read(reader)? };
            if !matches!(news, SlotNews::Same | SlotNews::Changed | SlotNews::Moved) {
                let newcomer = (news != SlotNews::Emptied).then(|| UnitId::read(reader)).transpose()?;
                if news == SlotNews::Taken && !newcomer.is_some_and(|unit| self.units.by_id.contains_key(&unit)) {
                    return Err(Malformed);
                }
                let is_new = newcomer.is_some_and(|unit| self.units.list(unit, &self.schema)) && newcomer != own;
                events.extend(newcomer.filter(|_| is_new).map(Event::Entered));
                std::mem::replace(slot, newcomer).inspect(|&unit| self.units.unlist(unit, tick));
            }
            let replica = slot.and_then(|unit| self.units.by_id.get_mut(&unit));
            if matches!(news, SlotNews::Same | SlotNews::Emptied) {
                replica.into_iter().for_each(|replica| replica.tick = tick);
            } else {
                let place = (section.cell, &self.places);
                replica.ok_or(Malformed)?.read_news(reader, news, place, clock)?;
            }
        }
        Ok(())
    }
}

/// Gives a cell this many parts. The units of those that it loses are no longer listed by them.
fn resize(parts: &mut Parts, count: usize, units: &mut Units, tick: Tick) {
    let dropped = parts.drain(count.min(parts.len())..).flatten();
    dropped.flat_map(|chunk| chunk.slots).flatten().for_each(|unit| units.unlist(unit, tick));
    parts.resize_with(count, || None);
}
