//! Smooths corrections. A snapshot moves a unit at once, but it is drawn with an offset that fades.

use glam::Vec2;

/// An error fades from the screen by a factor of e in this time.
const BLEND_S: f64 = 0.08;
/// A longer step or correction is a jump to somewhere else, and sliding there would only confuse.
pub(crate) const GLIDE_M_MAX: f32 = 12.0;

/// The error that keeps a unit still on the screen when its place moves, or none if that was a jump.
pub(crate) fn absorb(error_m: Vec2, moved_m: Vec2) -> Vec2 {
    Some(error_m - moved_m).filter(|m| m.length() <= GLIDE_M_MAX).unwrap_or_default()
}

/// The share of an error that is left after so many ticks.
pub(crate) fn share_left(elapsed_ticks: f64, tick_hz: f64) -> f32 {
    (-elapsed_ticks / (BLEND_S * tick_hz)).exp() as f32
}

/// Unlike `Vec2::lerp`, this leaves a unit that stands exactly where it is.
pub(crate) fn between(from_m: Vec2, to_m: Vec2, share: f32) -> Vec2 {
    from_m + (to_m - from_m) * share
}

#[test]
fn between_a_place_and_itself_is_that_place_to_the_bit() {
    let at_m = Vec2::new(6.08, 7.86);
    assert!((0..=1000u16).all(|share| between(at_m, at_m, f32::from(share) / 1000.0) == at_m));
}
