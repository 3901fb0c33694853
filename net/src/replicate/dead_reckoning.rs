//! Clients extrapolate a unit that stands or walks straight. This tracks when they need a correction.

use glam::IVec2;
use tickwright_sim::{Cell, Position, Tick, covered_cm};

use crate::wire::{BitWriter, Places};

pub(super) struct DeadReckoning {
    /// The unit's move in each recent tick, along its longer axis, newest first. 255 stands for any more.
    moves_cm: [u8; 8],
    /// What clients add to the place every tick, until told otherwise.
    velocity_fine: IVec2,
    shown: Position,
}

impl DeadReckoning {
    pub fn new(shown: Position) -> Self {
        Self { moves_cm: [u8::MAX; 8], velocity_fine: IVec2::ZERO, shown }
    }

    /// Records the next tick's position, and returns whether clients have to be sent it.
    #[inline]
    pub fn advance(&mut self, now: Position, tick: Tick, stride_fine: IVec2) -> bool {
        let moved_cm = now.cm() - std::mem::replace(&mut self.shown, now).cm();
        let move_cm = moved_cm.abs().max_element().min(u8::MAX.into()) as u64;
        self.moves_cm = (u64::from_le_bytes(self.moves_cm) << 8 | move_cm).to_le_bytes();

        let is_striding = moved_cm.cmpeq(covered_cm(stride_fine, tick.wrapping_sub(1), 1).as_ivec2());
        let velocity_fine = IVec2::select(is_striding, stride_fine, IVec2::ZERO);
        let is_as_extrapolated =
            velocity_fine == self.velocity_fine && (is_striding | moved_cm.cmpeq(IVec2::ZERO)).all();
        self.velocity_fine = velocity_fine;
        !is_as_extrapolated
    }

    pub fn shown(&self) -> Position {
        self.shown
    }

    /// The most that a client's position can be off, if its baseline is `age_ticks` old.
    #[inline]
    pub fn error_cm_max(&self, age_ticks: u64) -> u32 {
        if age_ticks > self.moves_cm.len() as u64 {
            return u32::MAX;
        }
        // Masking and summing all bytes takes no branch, unlike a loop over some.
        let recent_cm = u64::from_le_bytes(self.moves_cm) & !u64::MAX.unbounded_shl(8 * age_ticks as u32);
        1 + recent_cm.to_le_bytes().into_iter().map(u32::from).sum::<u32>()
    }

    /// `age_ticks` is the age of the client's baseline, if it has one.
    #[inline(always)]
    pub fn write(&self, (places, cell): (&Places, Cell), age_ticks: Option<u64>, writer: &mut BitWriter) {
        let error_cm_max = age_ticks.map(|age| self.error_cm_max(age));
        let striding = self.velocity_fine.cmpne(IVec2::ZERO);
        places.write_motion(cell, (self.shown.cm(), error_cm_max), striding, writer);
    }
}
