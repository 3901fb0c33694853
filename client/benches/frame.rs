//! Times a frame of a game loop: set the input, update, and read every unit and event. benches/frame.sh runs it.

use std::{
    hint::black_box,
    thread,
    time::{Duration, Instant},
};

use tickwright_client::{Connection, Error, Event, Health, Hit, Vec2};

const FRAMES_PER_S: u32 = 60;
const WARM_UP_FRAMES: i32 = 180;
const FRAMES: i32 = 600;
const FRAMES_PER_TURN: i32 = 90;

fn main() -> Result<(), Error> {
    // Cargo adds `--bench` at the end.
    let Ok([_, server, waiting, _]) = <[String; 4]>::try_from(std::env::args().collect::<Vec<_>>()) else {
        eprintln!("this needs a server's address and `spin` or `sleep`, which benches/frame.sh gives it");
        return Ok(());
    };
    let mut game = Connection::guest(&server, "rust", "a stopwatch")?;
    let (mut frames_us, mut units_seen) = (Vec::new(), 0);
    for frame in -WARM_UP_FRAMES..FRAMES {
        let due = Instant::now() + Duration::from_secs(1) / FRAMES_PER_S;
        while waiting == "spin" && Instant::now() < due {}
        thread::sleep(due.saturating_duration_since(Instant::now()));
        let started = Instant::now();
        game.walk(if frame / FRAMES_PER_TURN % 2 == 0 { Vec2::NEG_X } else { Vec2::X });
        game.update()?;
        let drawn = game.units().map(|unit| (unit.at_m, unit.facing_radians, unit.get::<Health>()));
        let unit_count = drawn.map(black_box).fold(0, |count, _| count + 1);
        for event in game.events() {
            if let Event::Happened(happening) = event {
                black_box(happening.get::<Hit>());
            }
        }
        if frame >= 0 {
            frames_us.push(started.elapsed().as_secs_f64() * 1e6);
            units_seen += unit_count;
        }
    }
    frames_us.sort_by(f64::total_cmp);
    let mean_us = frames_us.iter().sum::<f64>() / f64::from(FRAMES);
    let [median_us, p99_us] = [50, 99].map(|percent| frames_us[frames_us.len() * percent / 100]);
    println!("Rust {waiting} {} {mean_us:.1} {median_us:.1} {p99_us:.1}", units_seen / FRAMES);
    Ok(())
}
