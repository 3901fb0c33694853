//! The packet that a playing client sends: its acks, and every input that the server has not yet confirmed.

use glam::IVec2;
use tickwright_data::SkillId;
use tickwright_sim::{Aim, Heading, Input, Order, Tick, UnitId, Walk};

use super::{Acks, BitReader, BitWriter, Malformed, PAYLOAD_BYTES_MAX, Packed, Visit, sequence::read_counter};

/// A repeated input takes three bits, so only a long outage ever gets here.
pub const INPUTS_PER_PACKET_MAX: usize = 128;
const INPUT_BYTES_MAX: usize = 48;

/// What comes before the inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InputHeader {
    /// The client's visit to a space that the inputs belong to.
    pub visit: Visit,
    /// Counts the client's packets. The server echoes it, for the clock.
    pub stamp: u16,
    /// The round trip that the client measures, in [`ROUND_TRIP_UNIT`](Self::ROUND_TRIP_UNIT)s. It is only shown.
    pub round_trip: u16,
    /// The snapshots that the client has applied.
    pub acks: Acks,
    /// The number of the first input.
    pub first_step: Tick,
}

impl InputHeader {
    /// With this unit, one byte holds half a second, and two bytes hold a minute.
    pub const ROUND_TRIP_UNIT: std::time::Duration = std::time::Duration::from_millis(4);

    /// Appends the packet, with as many of `inputs` as it can hold.
    pub fn write(&self, inputs: impl Iterator<Item = Input>, payload: &mut Vec<u8>) {
        let end_max = payload.len() + PAYLOAD_BYTES_MAX - INPUT_BYTES_MAX;
        let writer = &mut BitWriter::new(payload);
        self.visit.write_opening(writer);
        writer.bits(self.stamp.into(), 16);
        self.round_trip.write(writer);
        self.acks.write(writer);
        writer.bits(self.first_step as u32, 16);
        let mut previous = Input::default();
        for input in inputs.take(INPUTS_PER_PACKET_MAX) {
            if writer.byte_count() > end_max {
                break;
            }
            writer.flag(true);
            write_input(&input, &previous, writer);
            previous = input;
        }
        writer.flag(false);
    }

    /// Reads a packet, replacing the contents of `inputs`. Counters are taken to be near the given ones.
    #[inline]
    pub fn read(payload: &[u8], tick: Tick, sequence: u64, inputs: &mut Vec<Input>) -> Result<Self, Malformed> {
        let reader = &mut BitReader::new(payload);
        let header = Self {
            visit: Visit::read_opening(reader)?,
            stamp: reader.bits(16)? as u16,
            round_trip: u16::read(reader)?,
            acks: Acks::read(reader, sequence)?,
            first_step: read_counter(reader, tick)?,
        };
        inputs.clear();
        let mut input = Input::default();
        while reader.flag()? {
            if inputs.len() == INPUTS_PER_PACKET_MAX {
                return Err(Malformed);
            }
            read_input(&mut input, reader)?;
            inputs.push(input);
        }
        Ok(header)
    }
}

/// The inputs of many units, as the journal keeps them. Each is for its unit's next step, and starts on a byte.
#[derive(Default)]
pub struct InputLog {
    bytes: Vec<u8>,
    last: (u64, Input),
}

impl InputLog {
    /// Adds an input.
    #[inline]
    pub fn push(&mut self, unit: UnitId, input: &Input) {
        let writer = &mut BitWriter::new(&mut self.bytes);
        writer.signed_varint(unit.0.wrapping_sub(self.last.0).cast_signed(), 3);
        write_input(input, &self.last.1, writer);
        self.last = (unit.0, *input);
    }

    /// Empties the log, and returns its bytes if it had any.
    pub fn take(&mut self) -> Option<Vec<u8>> {
        let bytes = (!self.bytes.is_empty()).then(|| self.bytes.clone());
        self.bytes.clear();
        self.last = Default::default();
        bytes
    }

    /// Calls `each` with every input in a log's bytes. `each` returns `None` to reject the log.
    pub fn read(bytes: &[u8], mut each: impl FnMut(UnitId, Input) -> Option<()>) -> Result<(), Malformed> {
        let reader = &mut BitReader::new(bytes);
        let (mut unit, mut input) = Self::default().last;
        while reader.bits_left() > 0 {
            unit = unit.wrapping_add_signed(reader.signed_varint(3)?);
            read_input(&mut input, reader)?;
            reader.align();
            each(UnitId(unit), input).ok_or(Malformed)?;
        }
        Ok(())
    }
}

/// `heard_lag` changes most often, so it comes first. One bit then says whether anything else changed.
fn write_input(input: &Input, previous: &Input, writer: &mut BitWriter) {
    let if_changed = |is_changed: bool, writer: &mut BitWriter, write: &dyn Fn(&mut BitWriter)| {
        writer.flag(is_changed);
        is_changed.then(|| write(writer));
    };
    if_changed(input.heard_lag != previous.heard_lag, writer, &|writer| writer.varint(input.heard_lag.into(), 4));
    if_changed(*input != Input { heard_lag: input.heard_lag, order: None, ..*previous }, writer, &|writer| {
        if_changed(input.walk != previous.walk, writer, &|writer| write_walk(input.walk, writer));
        if_changed(input.facing != previous.facing, writer, &|writer| input.facing.write(writer));
        if_changed(input.aim != previous.aim, writer, &|writer| write_aim(input.aim, writer));
        (input.view_lag_quarters != previous.view_lag_quarters).then_some(input.view_lag_quarters).write(writer);
        write_order(input.order, writer);
    });
}

/// Turns the previous input into the next.
#[inline]
fn read_input(input: &mut Input, reader: &mut BitReader) -> Result<(), Malformed> {
    input.order = None;
    if reader.flag()? {
        input.heard_lag = reader.varint_as(4)?;
    }
    if reader.flag()? {
        input.walk = if reader.flag()? { read_walk(reader)? } else { input.walk };
        input.facing = Option::read(reader)?.unwrap_or(input.facing);
        input.aim = if reader.flag()? { read_aim(reader)? } else { input.aim };
        input.view_lag_quarters = Option::read(reader)?.unwrap_or(input.view_lag_quarters);
        input.order = read_order(reader)?;
    }
    Ok(())
}

/// Writes an optional order as an optional skill. Without a skill, a flag says which of the other two it is.
fn write_order(order: Option<Order>, writer: &mut BitWriter) {
    order.map(|order| if let Order::Cast(skill) = order { Some(skill) } else { None }).write(writer);
    if let Some(order @ (Order::Cancel | Order::Release)) = order {
        writer.flag(order == Order::Release);
    }
}

#[inline]
fn read_order(reader: &mut BitReader) -> Result<Option<Order>, Malformed> {
    Ok(match Option::<Option<SkillId>>::read(reader)? {
        Some(None) => Some(if reader.flag()? { Order::Release } else { Order::Cancel }),
        skill => skill.flatten().map(Order::Cast),
    })
}

/// Writes an optional place. An optional unit follows a place, and an optional heading follows none.
fn write_aim(aim: Aim, writer: &mut BitWriter) {
    aim.place_cm().write(writer);
    match aim {
        Aim::Unit(..) | Aim::Point(_) => aim.unit().write(writer),
        Aim::Direction(heading) => Some(heading).write(writer),
        Aim::Nothing => None::<Heading>.write(writer),
    }
}

fn read_aim(reader: &mut BitReader) -> Result<Aim, Malformed> {
    Ok(match Option::<IVec2>::read(reader)? {
        Some(at_cm) => Option::<UnitId>::read(reader)?.map_or(Aim::Point(at_cm), |unit| Aim::Unit(unit, at_cm)),
        None => Option::<Heading>::read(reader)?.map_or(Aim::Nothing, Aim::Direction),
    })
}

/// Writes an optional heading and, if there is none, an optional goal.
fn write_walk(walk: Walk, writer: &mut BitWriter) {
    if let Walk::Along(heading) = walk {
        Some(heading).write(writer);
    } else {
        None::<Heading>.write(writer);
        walk.goal_cm().write(writer);
    }
}

#[inline]
fn read_walk(reader: &mut BitReader) -> Result<Walk, Malformed> {
    Ok(match Option::<Heading>::read(reader)? {
        Some(heading) => Walk::Along(heading),
        None => Option::<IVec2>::read(reader)?.map_or(Walk::Stay, Walk::To),
    })
}

#[cfg(test)]
mod tests {
    use tickwright_sim::Facing;

    use super::*;

    fn round_trip(sent: &[Input]) -> Vec<Input> {
        let visit = Visit(u32::MAX);
        let acks = Acks::default();
        let header = InputHeader { visit, stamp: 7, round_trip: 900, acks, first_step: 1 << 32 };
        let mut payload = Vec::new();
        let mut received = Vec::new();
        header.write(sent.iter().copied(), &mut payload);
        assert!(payload.len() <= PAYLOAD_BYTES_MAX);
        assert_eq!(InputHeader::read(&payload, (1 << 32) - 9, acks.newest + 5, &mut received), Ok(header));
        received
    }

    #[test]
    fn the_largest_inputs_fill_a_packet_and_no_more() {
        let input = |at: u8| Input {
            walk: Walk::To(IVec2::MIN + i32::from(at)),
            facing: Facing(at + 1),
            order: Some(Order::Cast(SkillId::new(u32::MAX))),
            aim: Aim::Unit(UnitId(u64::MAX), IVec2::MAX - i32::from(at)),
            heard_lag: 255 - at,
            view_lag_quarters: at + 1,
        };
        let sent: Vec<Input> = (0..200).map(input).collect();
        let received = round_trip(&sent);
        assert!(received.len() > 25 && sent.starts_with(&received));
    }

    #[test]
    fn an_order_is_never_taken_as_repeated() {
        let cast =
            Input { order: Some(Order::Cast(SkillId::new(3))), aim: Aim::Direction(Heading::new(9)), ..<_>::default() };
        let cancel = Input { order: Some(Order::Cancel), aim: Aim::Point(IVec2::NEG_ONE), ..cast };
        let release = Input { order: Some(Order::Release), ..cast };
        let sent = [cast, cast, Input { order: None, ..cast }, cancel, release, Input::default(), Input::default()];
        assert_eq!(round_trip(&sent), sent);
    }
}
