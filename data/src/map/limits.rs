//! The limits on what a map may ask of a server, beyond the size of its file and its counts of objects.

use std::collections::HashMap;

use glam::IVec2;

use super::{Map, Shape};
use crate::{
    MAP_GATE_AREA_M2_MAX, MAP_SHAPE_LENGTH_M_MAX, MAP_TRIGGERS_MAX, MAP_WALL_FACES_MAX, SQUARE_SHAPE_SIDES_MAX,
};

const SQUARE_CM: i32 = 400;

impl Map {
    /// Says which limit the map is over, if any.
    pub(crate) fn check_limits(&self) -> Result<(), String> {
        let length_cm: f64 = self.shape_sides().map(|[from, to]| from.as_dvec2().distance(to.as_dvec2())).sum();
        check((length_cm / 100.0) as u64, MAP_SHAPE_LENGTH_M_MAX, "metres of walls that are shapes")?;
        self.check_squares()?;
        let face_count = self.tiles.borders().len() + self.shape_sides().count();
        check(face_count as u64, MAP_WALL_FACES_MAX as u64, "straight faces of walls")?;

        let trigger_count: usize = self.gates.iter().map(|gate| gate.triggers.len()).sum();
        check(trigger_count as u64, MAP_TRIGGERS_MAX as u64, "triggers, counted for each gate that uses them")?;
        let gate_sides_cm = self.gates.iter().map(|gate| gate.bounds.size_cm().max_element() as u64);
        let gate_area_m2 = gate_sides_cm.map(|side_cm| side_cm.pow(2)).sum::<u64>() / 10_000;
        check(gate_area_m2, MAP_GATE_AREA_M2_MAX, "square metres of gates, each counted as a square of its longer side")
    }

    fn shape_sides(&self) -> impl Iterator<Item = [IVec2; 2]> {
        self.shapes.iter().flat_map(Shape::edges)
    }

    /// Follows each side in steps of half a square. What lies off the map counts at its edge, as it does in play.
    fn check_squares(&self) -> Result<(), String> {
        let (min_cm, max_cm) = self.bounds_cm();
        let mut counts = HashMap::<IVec2, u32>::new();
        for [from_cm, to_cm] in self.shape_sides() {
            let steps = (to_cm - from_cm).abs().max_element() / (SQUARE_CM / 2) + 1;
            let mut last_square = None;
            for step in 0..=steps {
                let at_cm = from_cm.as_dvec2().lerp(to_cm.as_dvec2(), f64::from(step) / f64::from(steps));
                let square = (at_cm.as_ivec2().clamp(min_cm, max_cm) - min_cm) / SQUARE_CM;
                if last_square.replace(square) == Some(square) {
                    continue;
                }
                let count = counts.entry(square).or_default();
                *count += 1;
                if *count > SQUARE_SHAPE_SIDES_MAX {
                    let [x_m, y_m] = ((min_cm + square * SQUARE_CM + SQUARE_CM / 2) / 100).to_array();
                    return Err(format!(
                        "the shapes around {x_m}, {y_m} m are over the limit of {SQUARE_SHAPE_SIDES_MAX} sides in 4 x 4 m"
                    ));
                }
            }
        }
        Ok(())
    }
}

fn check(amount: u64, limit: u64, what: &str) -> Result<(), String> {
    if amount > limit { Err(format!("has {amount} {what}, which is over the limit of {limit}")) } else { Ok(()) }
}
