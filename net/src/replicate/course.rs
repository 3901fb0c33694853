//! Where clients are shown a unit, and when they have to be told. While it keeps to its stride, or stands, they know.

use glam::IVec2;
use tickwright_sim::{Cell, FINE_PER_CM, Position};

use crate::wire::{BitWriter, Places};

pub(super) struct Course {
    /// How far it went in each of the last ticks along either axis, from the newest. A full byte stands for any more.
    moves_cm: [u8; 8],
    /// What clients add to the place every tick, until told otherwise.
    velocity_fine: IVec2,
    shown: Position,
}

impl Course {
    pub fn new(shown: Position) -> Self {
        Self { moves_cm: [u8::MAX; 8], velocity_fine: IVec2::ZERO, shown }
    }

    /// Takes the next tick's place, and says whether that is news.
    #[inline]
    pub fn strays_to(&mut self, now: Position, stride_fine: impl Fn() -> IVec2) -> bool {
        let before = std::mem::replace(&mut self.shown, now);
        let (moved_cm, moved_fine) = (now.cm() - before.cm(), now.fine() - before.fine());
        let move_cm = moved_cm.abs().max_element().min(u8::MAX.into()) as u64;
        self.moves_cm = (u64::from_le_bytes(self.moves_cm) << 8 | move_cm).to_le_bytes();

        // With the remainder within half a centimetre, a client that starts from any tick stays within one.
        let is_rounded_plainly = now.carry_fine().abs().cmple(IVec2::splat(FINE_PER_CM / 2));
        let velocity_fine = match moved_fine {
            IVec2::ZERO => IVec2::ZERO,
            _ => IVec2::select(moved_fine.cmpeq(stride_fine()) & is_rounded_plainly, moved_fine, IVec2::ZERO),
        };
        let is_on_course = velocity_fine == self.velocity_fine
            && (velocity_fine.cmpne(IVec2::ZERO) | moved_cm.cmpeq(IVec2::ZERO)).all();
        self.velocity_fine = velocity_fine;
        !is_on_course
    }

    /// How far off a client can have it, if that heard of it within so many ticks.
    #[inline]
    pub fn doubt_cm(&self, age_ticks: u64) -> u32 {
        if age_ticks > self.moves_cm.len() as u64 {
            return u32::MAX;
        }
        // Masking and summing all bytes takes no branch, unlike a loop over some.
        let recent_cm = u64::from_le_bytes(self.moves_cm) & !u64::MAX.unbounded_shl(8 * age_ticks as u32);
        1 + recent_cm.to_le_bytes().into_iter().map(u32::from).sum::<u32>()
    }

    /// With an age, it is for a client that has heard of the unit within that.
    #[inline(always)]
    pub fn write(&self, (places, cell): (&Places, Cell), age_ticks: Option<u64>, writer: &mut BitWriter) {
        let (doubt_cm, striding) = (age_ticks.map(|age| self.doubt_cm(age)), self.velocity_fine.cmpne(IVec2::ZERO));
        places.write_course(cell, (self.shown.cm(), doubt_cm), striding, writer);
    }
}
