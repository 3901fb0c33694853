//! A game with a system of its own that is slow on purpose. Nothing here mentions the profiler, and yet the console
//! shows `count_neighbours` at the top of it.
//!
//! ```sh
//! cargo run --release --example slow_system -- serve --bots 10
//! ```

use std::{hint::black_box, process::ExitCode};

use tickwright::{
    App,
    ecs::prelude::*,
    sim::{Phase, Position},
};

const SAMPLES_PER_SIDE: i32 = 300;
const SAMPLES_APART_CM: i32 = 50;

/// Measures the distance from every unit to every point of a fine grid, in every tick.
fn count_neighbours(units: Query<&Position>) {
    for row in 0..SAMPLES_PER_SIDE {
        for column in 0..SAMPLES_PER_SIDE {
            let point_m = (glam::ivec2(column, row) * SAMPLES_APART_CM).as_vec2() / 100.0;
            black_box(units.iter().filter(|unit| unit.metres().distance(point_m) < 10.0).count());
        }
    }
}

fn main() -> ExitCode {
    App::default().system(Phase::Think, count_neighbours).run()
}
