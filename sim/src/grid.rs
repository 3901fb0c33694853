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
        let first = self.square(min_cm);
        let last = self.square(max_cm);
        for y in first.y..last.y + 1 {
            for x in first.x..last.x + 1 {
                each((y * self.size.x + x) as usize);
            }
        }
    }

    /// Whether `test` holds for any bucket within `margin_cm` of a line. Rows are tried from the line's start.
    #[inline]
    pub fn any_along(&self, from_cm: IVec2, to_cm: IVec2, margin_cm: i32, mut test: impl FnMut(usize) -> bool) -> bool {
        let min_cm = from_cm.min(to_cm);
        let max_cm = from_cm.max(to_cm);
        let line_cm = (to_cm - from_cm).as_dvec2();
        let first = self.square(min_cm - margin_cm).y;
        let last = self.square(max_cm + margin_cm).y;
        let slope = line_cm.x / line_cm.y;
        let x_at = |y_cm: i32| from_cm.x + (f64::from(y_cm.clamp(min_cm.y, max_cm.y) - from_cm.y) * slope) as i32;
        (first..last + 1).any(|nth| {
            let row = if line_cm.y < 0.0 { first + last - nth } else { nth };
            let top_cm = self.origin_cm.y + (row << self.side_log2);
            let [a, b] = if line_cm.y == 0.0 {
                [from_cm.x, to_cm.x]
            } else {
                [top_cm - margin_cm, top_cm + (1 << self.side_log2) + margin_cm].map(x_at)
            };
            let [left, right] =
                [a.min(b) - margin_cm - 1, a.max(b) + margin_cm + 1].map(|x| self.square(IVec2::splat(x)).x);
            (left..right + 1).any(|column| test((row * self.size.x + column) as usize))
        })
    }

    #[inline]
    fn square(&self, at_cm: IVec2) -> IVec2 {
        ((at_cm - self.origin_cm) >> self.side_log2).max(IVec2::ZERO).min(self.size - 1)
    }
}
