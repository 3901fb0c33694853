//! Turns Tiled's figures into lines of points on the ground.

use std::f64::consts::FRAC_PI_2;

use glam::{DAffine2, DVec2, IVec2};

use super::canvas::whole_cm;
use super::document::{Figure, Object};

/// How far the sides of a polygon may fall short of the curve that it stands for.
const CURVE_TOLERANCE_CM: f64 = 1.0;
const QUARTER_SIDES_MIN: f64 = 2.0;
const QUARTER_SIDES_MAX: f64 = 32.0;

/// A shape that is not yet rounded to whole centimetres, nor checked against the limits.
pub struct Outline {
    pub points_cm: Vec<DVec2>,
    pub closed: bool,
}

impl Outline {
    pub fn rectangle(size: DVec2, to_cm: DAffine2) -> Self {
        Self::new([DVec2::ZERO, size.with_y(0.0), size, size.with_x(0.0)], true, to_cm)
    }

    /// The outline of an object, given the way from its layer's pixels to the ground. Points and text have none.
    pub fn of(object: &Object, layer_to_cm: DAffine2) -> Option<Self> {
        let to_cm = layer_to_cm * placement(object);
        let size_px = object.size_px();
        match &object.figure {
            Some(Figure::Point | Figure::Text) => None,
            Some(Figure::Path { points_px, closed }) => Some(Self::new(points_px.iter().copied(), *closed, to_cm)),
            _ if size_px == DVec2::ZERO => None,
            Some(Figure::Ellipse) => Some(Self::rounded(size_px, size_px / 2.0, to_cm)),
            Some(Figure::Capsule) => Some(Self::rounded(size_px, DVec2::splat(size_px.min_element() / 2.0), to_cm)),
            None => Some(Self::rectangle(size_px, to_cm)),
        }
    }

    /// A rectangle with a quarter of an ellipse at each corner.
    fn rounded(size_px: DVec2, radii_px: DVec2, to_cm: DAffine2) -> Self {
        let reach_cm = |axis: DVec2| to_cm.transform_vector2(radii_px * axis).length();
        let radius_cm = reach_cm(DVec2::X).max(reach_cm(DVec2::Y)).max(CURVE_TOLERANCE_CM);
        let side_angle = 2.0 * (1.0 - CURVE_TOLERANCE_CM / radius_cm).acos();
        let sides = (FRAC_PI_2 / side_angle).ceil().clamp(QUARTER_SIDES_MIN, QUARTER_SIDES_MAX);

        let near = radii_px;
        let far = size_px - radii_px;
        let centres = [far, far.with_x(near.x), near, near.with_x(far.x)];
        let points = (0..).zip(centres).flat_map(|(quarter, centre)| {
            let angles = (0..=sides as u32).map(move |side| (f64::from(quarter) + f64::from(side) / sides) * FRAC_PI_2);
            angles.map(move |angle| centre + radii_px * DVec2::from_angle(angle))
        });
        Self::new(points, true, to_cm)
    }

    fn new(points: impl IntoIterator<Item = DVec2>, closed: bool, to_cm: DAffine2) -> Self {
        Self { points_cm: points.into_iter().map(|point| to_cm.transform_point2(point)).collect(), closed }
    }

    /// The points, shifted and rounded, without any that then repeats its neighbour.
    pub fn corners_cm(&self, shift_cm: DVec2) -> Result<Vec<IVec2>, String> {
        let mut corners_cm: Vec<IVec2> =
            self.points_cm.iter().map(|&point| whole_cm(point + shift_cm)).collect::<Result<_, _>>()?;
        corners_cm.dedup();
        if self.closed && corners_cm.first() == corners_cm.last() {
            corners_cm.pop();
        }
        Ok(corners_cm)
    }

    /// The corners of an upright rectangle, to the centimetre, if this is one.
    pub fn as_rectangle(&self) -> Option<(DVec2, DVec2)> {
        let [a, b, c, d] = <[DVec2; 4]>::try_from(self.points_cm.as_slice()).ok()?.map(DVec2::round);
        let others = [a.with_x(c.x), a.with_y(c.y)];
        (self.closed && ([b, d] == others || [d, b] == others)).then(|| (a.min(c), a.max(c)))
    }
}

/// From an object's own pixels to its layer's.
pub fn placement(object: &Object) -> DAffine2 {
    DAffine2::from_angle_translation(object.rotation_degrees.unwrap_or(0.0).to_radians(), object.at_px)
}
