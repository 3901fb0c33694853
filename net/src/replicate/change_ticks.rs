//! When each of a few things last changed, stored so that one instruction compares them all.

use tickwright_sim::Tick;

/// The low bits of eight ticks. After those wrap, an old change can look new, which only sends it again.
#[derive(Clone, Copy, Default)]
pub(super) struct ChangeTicks([u16; Self::COUNT]);

impl ChangeTicks {
    pub const COUNT: usize = 8;

    #[inline]
    pub fn set(&mut self, index: usize, tick: Tick) {
        self.0[index] = tick as u16;
    }

    /// A bit for each tick that is after `baseline`. Neither they nor `baseline` may be after `now`.
    #[inline]
    pub fn after(&self, baseline: Tick, now: Tick) -> u64 {
        let Ok(age_ticks) = u16::try_from(now - baseline) else { return u8::MAX.into() };
        let is_new = self.0.map(|tick| u8::from((now as u16).wrapping_sub(tick) < age_ticks));
        // The product gathers the lowest bit of each byte in the top byte.
        u64::from_le_bytes(is_new).wrapping_mul(0x0102_0408_1020_4080) >> 56
    }
}
