//! Square buckets laid over a map.

use glam::IVec2;

/// However large the map, an index of it stays within about a million buckets.
const SIDE_BUCKETS_MAX: i32 = 1024;

/// Maps places to bucket numbers. A bucket's side is a power of two, so that this takes no division.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    origin_cm: IVec2,
    side_log2: u32,
    size: IVec2,
}

impl Grid {
    pub fn new((min_cm, max_cm): (IVec2, IVec2), side_cm_min: i32) -> Self {
        let extent_cm = max_cm - min_cm;
        let side_cm = side_cm_min.max(extent_cm.max_element() / SIDE_BUCKETS_MAX);
        let side_log2 = side_cm.unsigned_abs().next_power_of_two().ilog2();
        Self { origin_cm: min_cm, side_log2, size: (extent_cm >> side_log2) + 1 }
    }

    pub fn len(&self) -> usize {
        self.size.element_product() as usize
    }

    /// A place off the map counts as being in the nearest bucket.
    pub fn bucket(&self, at_cm: IVec2) -> usize {
        let square = self.square(at_cm);
        (square.y * self.size.x + square.x) as usize
    }

    /// Calls `each` with every bucket that the box touches.
    #[inline]
    pub fn cover(&self, min_cm: IVec2, max_cm: IVec2, mut each: impl FnMut(usize)) {
        let (first, last) = (self.square(min_cm), self.square(max_cm));
        for y in first.y..last.y + 1 {
            for x in first.x..last.x + 1 {
                each((y * self.size.x + x) as usize);
            }
        }
    }

    #[inline]
    fn square(&self, at_cm: IVec2) -> IVec2 {
        ((at_cm - self.origin_cm) >> self.side_log2).max(IVec2::ZERO).min(self.size - 1)
    }
}
