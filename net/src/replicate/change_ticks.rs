//! When each of eight things last changed, packed so that a few integer operations compare them all.

use tickwright_sim::Tick;

const LANE_BITS: usize = 16;
/// The part of a tick that a lane keeps. After it wraps, an old change can look new, which only sends it again.
const TICK_MASK: u64 = 0x7fff;
/// The lowest bit of each lane.
const ONES: u64 = 0x0001_0001_0001_0001;
/// The spare top bit of each lane, which keeps a subtraction from borrowing from the next lane.
const GUARDS: u64 = ONES << (LANE_BITS - 1);

/// Two words of four lanes. The first word has the even indexes, and the second the odd ones.
#[derive(Clone, Copy, Default)]
pub(super) struct ChangeTicks([u64; 2]);

impl ChangeTicks {
    pub const COUNT: usize = 8;

    #[inline]
    pub fn set(&mut self, index: usize, tick: Tick) {
        let word = &mut self.0[index % 2];
        let shift = index / 2 * LANE_BITS;
        *word = *word & !(TICK_MASK << shift) | (tick & TICK_MASK) << shift;
    }

    /// A bit for each tick that is after `baseline`. Neither the ticks nor `baseline` may be after `now`.
    #[inline]
    pub fn after(&self, baseline: Tick, now: Tick) -> u64 {
        let baseline_age = (now - baseline).min(TICK_MASK + 1);
        let [even, odd] = self.0.map(|ticks| {
            let ages = ((((now & TICK_MASK) * ONES) | GUARDS) - ticks) & !GUARDS;
            // A guard bit is borrowed exactly where the age is less than the baseline's.
            (!((ages | GUARDS) - baseline_age * ONES) & GUARDS) >> (LANE_BITS - 1)
        });
        // The product moves the two bits of each lane next to each other, from bit 42 up.
        (even | odd << 1).wrapping_mul(1 << 42 | 1 << 28 | 1 << 14 | 1) >> 42 & 0xff
    }
}

#[test]
fn finds_the_ticks_after_a_baseline_across_a_wrap() {
    let now = 2 * (TICK_MASK + 1) + 3;
    let ages = [0, 5, 1, 300, 3, TICK_MASK, 4, 2];
    let mut ticks = ChangeTicks::default();
    for (index, age) in ages.into_iter().enumerate() {
        ticks.set(index, now);
        ticks.set(index, now - age);
    }
    for baseline in 0..=now {
        let expected = ages.iter().rfold(0, |mask, age| mask << 1 | u64::from(now - age > baseline));
        assert_eq!(ticks.after(baseline, now), expected, "baseline {baseline}");
    }
}
