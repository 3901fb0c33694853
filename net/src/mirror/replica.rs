//! A client's copy of one unit, and of one event.

use std::sync::Arc;

use glam::{BVec2, I64Vec2, IVec2, Vec2};
use tickwright_sim::{Actor, Cell, Clock, FINE_PER_CM, Gait, Speed, Tick, UnitId, covered_cm};

use crate::{
    Layout, Schema,
    wire::{
        BitReader, Bits, MASK_GROUP_BITS, Malformed, Named, PLACE_BIT, Places, Shape, SlotNews, Value, components_in,
    },
};

const PLACE_CM_MAX: i32 = Actor::PLACE_CM_MAX;

/// The components of an ally that are for its team, or the owner-only ones of the player's character, by index.
pub(super) type TeamValues = Arc<[(usize, Bits)]>;

/// The packed private components of the player's character, by index.
pub type PrivateValues = Arc<[Option<Arc<[u8]>>]>;

/// A unit as the server last showed it.
#[derive(Clone, Debug)]
pub struct Replica {
    id: UnitId,
    schema: Arc<Schema>,
    values: Box<[Option<Bits>]>,
    pub(super) team_values: Option<TeamValues>,
    /// Only the unit that the player steers has them.
    pub(super) private: Option<PrivateValues>,
    pub(super) tick: Tick,
    pub(super) changed_at: Tick,
    /// The unit was here at this tick, and has added the velocity in every tick since.
    anchor: (IVec2, Tick),
    velocity_fine: IVec2,
    /// How many chunks list it: two or none for a moment, when it changes chunk and only one of them has come.
    pub(super) listing_count: u32,
}

impl Replica {
    pub(super) fn new(id: UnitId, schema: Arc<Schema>) -> Self {
        let values = vec![None; schema.components.len()].into();
        Self {
            id,
            schema,
            values,
            team_values: None,
            private: None,
            tick: 0,
            changed_at: 0,
            anchor: (IVec2::ZERO, 0),
            velocity_fine: IVec2::ZERO,
            listing_count: 0,
        }
    }

    /// Which unit this is.
    pub fn id(&self) -> UnitId {
        self.id
    }

    /// The tick that this shows. Over the byte budget, that can be a few before the newest snapshot's.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The last tick that brought news of any component. Until it changes, there is no need to read them again.
    pub fn changed_at(&self) -> Tick {
        self.changed_at
    }

    /// Where the unit was at that tick, exactly.
    pub fn at_cm(&self) -> IVec2 {
        self.at_cm_by(self.tick)
    }

    /// Where the unit will be at a later tick, if it carries on as it is going.
    pub fn at_cm_by(&self, tick: Tick) -> IVec2 {
        let (anchor_cm, anchor_tick) = self.anchor;
        let at_cm =
            anchor_cm.as_i64vec2() + covered_cm(self.velocity_fine, anchor_tick, tick.saturating_sub(anchor_tick));
        // Only a faulty server lets a unit walk off every map, where prediction's sums would overflow.
        at_cm.clamp(I64Vec2::splat((-PLACE_CM_MAX).into()), I64Vec2::splat(PLACE_CM_MAX.into())).as_ivec2()
    }

    /// How it is going. Along an axis on which something holds it back, this is zero.
    pub fn velocity_m_per_tick(&self) -> Vec2 {
        self.velocity_fine.as_vec2() / (100 * FINE_PER_CM) as f32
    }

    /// One of its components, if it has it and this client may know it.
    pub fn get<T: Named>(&self) -> Option<T> {
        T::read(&mut self.packed(T::NAME)?.1).ok()
    }

    /// A component by name, for a client that lacks its type.
    pub fn value(&self, name: &str) -> Option<Value> {
        let (shape, mut reader) = self.packed(name)?;
        shape.read(&mut reader).ok()
    }

    /// The same, still packed, for reading a part of it.
    pub fn packed(&self, name: &str) -> Option<(&Shape, BitReader<'_>)> {
        self.find(name).map(|(layout, bits)| (&layout.shape, bits.reader())).or_else(|| self.find_private(name))
    }

    fn find_private(&self, name: &str) -> Option<(&Shape, BitReader<'_>)> {
        let mut all = self.schema.private.iter().zip(self.private.as_deref()?);
        let (layout, value) = all.find(|(layout, _)| layout.name == name)?;
        Some((&layout.shape, BitReader::new(value.as_deref()?)))
    }

    fn find(&self, name: &str) -> Option<(&Layout, &Bits)> {
        let index = self.schema.components.iter().position(|layout| layout.name == name)?;
        let for_team = || self.team_values.as_ref()?.iter().find(|it| it.0 == index).map(|(_, bits)| bits);
        Some((&self.schema.components[index], self.values[index].as_ref().or_else(for_team)?))
    }

    pub(super) fn set_team_values(&mut self, team_values: Option<TeamValues>, tick: Tick) {
        (self.team_values, self.changed_at) = (team_values, tick);
    }

    /// Reads what everyone is told of a unit: components, and perhaps a place in a cell.
    pub(super) fn read_news(
        &mut self,
        reader: &mut BitReader,
        news: SlotNews,
        (cell, places): (Cell, &Places),
        clock: Clock,
    ) -> Result<(), Malformed> {
        let is_whole = news == SlotNews::Filled;
        let last_cm = (!is_whole).then(|| self.at_cm());
        self.tick = clock.tick;
        if news == SlotNews::Moved || self.read_values(reader, is_whole)? {
            let (at_cm, striding) = places.read_motion(cell, last_cm, reader)?;
            self.set_course(at_cm, striding, clock.hz);
        }
        Ok(())
    }

    /// Reads a mask and its components as of `self.tick`, and says whether a place follows.
    pub(super) fn read_values(&mut self, reader: &mut BitReader, is_whole: bool) -> Result<bool, Malformed> {
        if is_whole {
            self.values.fill(None);
        }
        let mask = read_components(reader, &self.schema, |index, bits| self.values[index] = Some(bits))?;
        if is_whole || mask & !PLACE_BIT != 0 {
            self.changed_at = self.tick;
        }
        Ok(mask & PLACE_BIT != 0)
    }

    pub(super) fn set_course(&mut self, at_cm: IVec2, striding: BVec2, tick_hz: u32) {
        let stride_fine = || Some(self.get::<Gait>()?.0?.stride_fine(self.get::<Speed>()?, tick_hz));
        let stride_fine = striding.any().then(stride_fine).flatten().unwrap_or_default();
        self.velocity_fine = IVec2::select(striding, stride_fine, IVec2::ZERO);
        self.anchor = (at_cm, self.tick);
    }
}

/// Reads a mask and its components, and gives the mask.
#[inline]
pub(super) fn read_components(
    reader: &mut BitReader,
    schema: &Schema,
    mut keep: impl FnMut(usize, Bits),
) -> Result<u64, Malformed> {
    let mask = reader.varint(MASK_GROUP_BITS)?;
    for index in components_in(mask) {
        let shape = &schema.components.get(index).ok_or(Malformed)?.shape;
        keep(index, reader.capture(|reader| shape.skip(reader))?);
    }
    Ok(mask)
}

/// Something that happened once, near the player or to them.
#[derive(Clone, Debug)]
pub struct Happening {
    /// When it happened.
    pub tick: Tick,
    pub(super) schema: Arc<Schema>,
    pub(super) kind: usize,
    pub(super) bits: Bits,
}

impl Happening {
    /// An event that came outside snapshots, if the bytes are one of that kind.
    pub fn from_bytes(schema: Arc<Schema>, kind: u16, bytes: &[u8], tick: Tick) -> Result<Self, Malformed> {
        let kind = usize::from(kind);
        let shape = &schema.events.get(kind).ok_or(Malformed)?.shape;
        let bits = BitReader::new(bytes).capture(|reader| shape.skip(reader))?;
        Ok(Self { tick, schema, kind, bits })
    }

    /// The name of its type.
    pub fn name(&self) -> &str {
        &self.schema.events[self.kind].name
    }

    /// The event, if it is of this type.
    pub fn get<E: Named>(&self) -> Option<E> {
        (self.name() == E::NAME).then(|| E::read(&mut self.bits.reader()).ok())?
    }

    /// The event, for a client that lacks its type.
    pub fn value(&self) -> Value {
        self.schema.events[self.kind].shape.read(&mut self.bits.reader()).expect("it was read by this shape on arrival")
    }

    /// The same, still packed, for reading a part of it.
    pub fn packed(&self) -> (&Shape, BitReader<'_>) {
        (&self.schema.events[self.kind].shape, self.bits.reader())
    }
}
