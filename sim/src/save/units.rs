//! One unit as bytes: a bit for each saved component, and then the values of those that it has.

use bevy_ecs::{archetype::ArchetypeId, prelude::*};
use bincode::error::DecodeError;
use rustc_hash::FxHashMap;

use super::{ComponentCodec, LoadError};

pub(super) struct UnitEncoder<'a> {
    codecs: &'a [ComponentCodec],
    world: &'a World,
    /// Units of one archetype have the same components, so each is looked for once.
    layouts: FxHashMap<ArchetypeId, Layout<'a>>,
}

struct Layout<'a> {
    mask: Vec<u8>,
    present: Vec<&'a ComponentCodec>,
}

impl<'a> UnitEncoder<'a> {
    pub fn new(codecs: &'a [ComponentCodec], world: &'a World) -> Self {
        Self { codecs, world, layouts: FxHashMap::default() }
    }

    pub fn encode(&mut self, entity: Entity, bytes: &mut Vec<u8>) {
        let unit = self.world.entity(entity);
        let layout = self.layouts.entry(unit.location().archetype_id).or_insert_with(|| Layout::of(unit, self.codecs));
        bytes.extend_from_slice(&layout.mask);
        layout.present.iter().for_each(|codec| (codec.save)(unit, bytes));
    }
}

impl<'a> Layout<'a> {
    fn of(unit: EntityRef, codecs: &'a [ComponentCodec]) -> Self {
        let is_present = |codec: &ComponentCodec| unit.contains_type_id(codec.type_id);
        let byte_of = |eight: &[ComponentCodec]| eight.iter().rfold(0, |byte, it| byte << 1 | u8::from(is_present(it)));
        Self {
            mask: codecs.chunks(8).map(byte_of).collect(),
            present: codecs.iter().filter(|it| is_present(it)).collect(),
        }
    }
}

/// Spawns the unit that `bytes` begins with.
pub(super) fn decode(codecs: &[ComponentCodec], world: &mut World, bytes: &mut &[u8]) -> Result<Entity, LoadError> {
    let mask = bytes.split_off(..codecs.len().div_ceil(8)).ok_or(DecodeError::Other("a unit is missing"))?;
    let mut unit = world.spawn_empty();
    for (_, codec) in codecs.iter().enumerate().filter(|(index, _)| mask[index / 8] >> (index % 8) & 1 == 1) {
        (codec.load)(&mut unit, bytes)?;
    }
    Ok(unit.id())
}
