//! The wire forms of the world's own components and events, declared as a game would declare its own.

use glam::IVec2;
use tickwright_data::{Area, RADIUS_CM_RANGE, SPEED_CM_PER_S_MAX};
use tickwright_sim::*;

use crate::{
    packed,
    wire::{BitReader, BitWriter, Malformed, Named, Packed, Shape},
};

packed!(Gait(heading));
packed!(Facing(turn_256ths));
packed!(Health(points));
packed!(Goal(at_cm));
packed!(Kind(row));
packed!(Name(text));
packed!(Team(name));
packed!(Summoner(unit));
packed!(MaxHealth(points));
packed!(Mana(points));
packed!(MaxMana(points));
packed!(Loadout { skills, buffs });
packed!(Buffs(held));
packed!(Obstacle { from_cm, to_cm, radius_cm });
packed!(Barrier { obstacle, raised_at, grace_ticks, ends_at });
packed!(serde Actor);
packed!(Level(number));
packed!(Spent { attribute, points });
packed!(Progress { experience, spent });
packed!(Steering { unit, is_carried });

packed!(Arrived(unit));
packed!(CastEvent { unit, skill, phase, duration_ms, target });
packed!(CastRefused { skill, why });
packed!(Effect { kind, group, row, caster, target, place_cm, heading, area, end_cm, delay_ms, duration_ms, shot });
packed!(Hit { from, to, group, skill, is_heal, amount, absorbed });
packed!(Impact { shot, at_cm });
packed!(LevelledUp { unit, level });
packed!(Died { unit, killer, skill });

/// Packs a type under a name that no game's own type can have. Types that 0.1.0 lacks need that, or they might take
/// a name that a game uses.
macro_rules! packed_with_prefix {
    ($type:ident $pattern:tt: $($field:ident)*) => {
        packed!(@fields concat!("tickwright::", stringify!($type)), $type $pattern $($field)*);
    };
}

packed_with_prefix!(Bonuses(all): all);
packed_with_prefix!(Respawning { at }: at);
packed_with_prefix!(OfPlayer {}:);
packed_with_prefix!(Pools(all): all);
packed_with_prefix!(Forecast(upcoming): upcoming);
packed!(Upcoming { step_low_bits, pace });
packed!(Pace { speed, heading });
packed!(Pool { resource, points, max_points });

/// Packs a type by way of another that has a wire form.
macro_rules! packed_as {
    ($type:ty: $wire:ty, |$value:pat_param| $to_wire:expr, |$packed:pat_param| $from_wire:expr) => {
        impl Packed for $type {
            fn shape() -> Shape {
                <$wire>::shape()
            }

            fn write(&self, writer: &mut BitWriter) {
                let $value = *self;
                <$wire>::write(&$to_wire, writer);
            }

            fn read(reader: &mut BitReader) -> Result<Self, Malformed> {
                let $packed = <$wire>::read(reader)?;
                $from_wire
            }
        }
    };
}

/// Packs an enum without fields as its variant's place in the list, which has to be complete.
macro_rules! numbered {
    ($type:ty: $bits:literal bits, $($variant:ident),+) => {
        packed_as!($type: Narrow<$bits>,
            |value| Narrow(match value { $(Self::$variant => value as u32),+ }),
            |Narrow(number)| [$(Self::$variant),+].into_iter().find(|&it| it as u32 == number).ok_or(Malformed));
    };
}

/// A number of a fixed few bits.
struct Narrow<const BITS: u8>(u32);

impl<const BITS: u8> Packed for Narrow<BITS> {
    fn shape() -> Shape {
        Shape::Bits(BITS)
    }

    fn write(&self, writer: &mut BitWriter) {
        writer.bits(self.0, BITS.into());
    }

    fn read(reader: &mut BitReader) -> Result<Self, Malformed> {
        reader.bits(BITS.into()).map(Self)
    }
}

numbered!(CastPhase: 3 bits, WindUp, Release, Channel, Recovery, Stopped);
numbered!(Refusal: 4 bits,
    NotKnown, Dead, Disabled, Rooted, Busy, Cooldown, Mana, NoTarget, WrongTeam, OutOfRange, NoLineOfSight, Locked,
    Condition, Resource);
numbered!(EffectKind: 5 bits,
    Damage, Heal, Buff, Dispel, Interrupt, Projectile, Charge, Dash, Blink, Knockback, Pull, Wall, Summon, Possess, Mount,
    Custom, Mana, DrainMana, Cooldown, Threat, Taunt, Revive, Teleport, Kill, Use, Open, Close, Screen, Consume,
    Run);

struct WireBonus {
    attribute: tickwright_data::AttributeId,
    adds: f32,
    times: f32,
}
packed!(WireBonus { attribute, adds, times });
packed_as!(Bonus: WireBonus,
    |Bonus { attribute, adds, times }| WireBonus { attribute, adds: adds as f32, times: times as f32 },
    |WireBonus { attribute, adds, times }| Ok(Self { attribute, adds: adds.into(), times: times.into() }));

struct WireStance {
    is_dead: bool,
    is_carried: bool,
    flying_to_cm: Option<IVec2>,
}
packed!(WireStance { is_dead, is_carried, flying_to_cm });
packed_as!(Stance: WireStance,
|stance| WireStance {
    is_dead: stance == Self::Dead,
    is_carried: stance == Self::Carried,
    flying_to_cm: if let Self::Flying(to_cm) = stance { Some(to_cm) } else { None },
},
|wire| Ok(match wire {
    WireStance { is_dead: true, .. } => Self::Dead,
    WireStance { is_carried: true, .. } => Self::Carried,
    WireStance { flying_to_cm, .. } => flying_to_cm.map_or(Self::Standing, Self::Flying),
}));

impl Named for Stance {
    const NAME: &'static str = "Stance";
}

/// Packs a struct of one number that prediction computes with. One that no table allows cannot be read.
macro_rules! bounded {
    ($type:ident { $field:ident: $range:expr }, $wire:ident) => {
        struct $wire {
            $field: u16,
        }
        packed!($wire { $field });
        packed_as!($type: $wire, |$type { $field }| $wire { $field },
            |$wire { $field }| $range.contains(&$field).then_some($type { $field }).ok_or(Malformed));

        impl Named for $type {
            const NAME: &'static str = stringify!($type);
        }
    };
}

bounded!(Speed { cm_per_s: 0..=SPEED_CM_PER_S_MAX }, WireSpeed);
bounded!(Body { radius_cm: RADIUS_CM_RANGE }, WireBody);

/// A cone has an angle, a line a width, and a circle neither.
struct WireArea {
    reach_cm: u32,
    degrees: Option<u32>,
    width_cm: Option<u32>,
}
packed!(WireArea { reach_cm, degrees, width_cm });
packed_as!(Area: WireArea,
|area| match area {
    Self::Circle { radius_cm } => WireArea { reach_cm: radius_cm, degrees: None, width_cm: None },
    Self::Cone { radius_cm, degrees } => WireArea { reach_cm: radius_cm, degrees: Some(degrees), width_cm: None },
    Self::Line { length_cm, width_cm } => WireArea { reach_cm: length_cm, degrees: None, width_cm: Some(width_cm) },
},
|wire| Ok(match (wire.degrees, wire.width_cm) {
    (Some(degrees), _) => Self::Cone { radius_cm: wire.reach_cm, degrees },
    (_, Some(width_cm)) => Self::Line { length_cm: wire.reach_cm, width_cm },
    _ => Self::Circle { radius_cm: wire.reach_cm },
}));

impl Packed for Ending {
    fn shape() -> Shape {
        Shape::Either(Box::new([true, false].map(|is_soon| Shape::Bits(Self::bits(is_soon) as u8))))
    }

    fn write(&self, writer: &mut BitWriter) {
        writer.flag(self.is_soon);
        writer.bits(self.low_bits, Self::bits(self.is_soon));
    }

    fn read(reader: &mut BitReader) -> Result<Self, Malformed> {
        let is_soon = reader.flag()?;
        Ok(Self { is_soon, low_bits: reader.bits(Self::bits(is_soon))? })
    }
}

struct WireBuff {
    buff: tickwright_data::BuffId,
    /// Absent for one.
    stacks: Option<u8>,
    ending: Option<Ending>,
    shield: Option<u32>,
}
packed!(WireBuff { buff, stacks, ending, shield });
packed_as!(Buff: WireBuff,
    |Buff { buff, stacks, ending, shield }| WireBuff { buff, stacks: (stacks != 1).then_some(stacks), ending, shield },
    |WireBuff { buff, stacks, ending, shield }| Ok(Self { buff, stacks: stacks.unwrap_or(1), ending, shield }));

#[test]
fn a_size_or_speed_that_no_table_allows_cannot_be_read() {
    fn is_read<T: Packed>(value: T) -> bool {
        T::read(&mut crate::wire::Bits::pack(|writer| value.write(writer)).reader()).is_ok()
    }
    assert_eq!([4, 5, 1000, 1001].map(|radius_cm| is_read(Body { radius_cm })), [false, true, true, false]);
    assert_eq!([0, 10_000, 10_001].map(|cm_per_s| is_read(Speed { cm_per_s })), [true, true, false]);
}
