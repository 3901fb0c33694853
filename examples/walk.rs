//! A whole game client, short of graphics: it joins, walks in a circle for five seconds and says what it sees.
//!
//! Start a server, and then: `cargo run --release --example walk -- 127.0.0.1:7777 ada`

use std::time::{Duration, Instant};

use tickwright_client::{Connection, Event, Health, Name, Vec2};

fn main() -> anyhow::Result<()> {
    let server = std::env::args().nth(1).unwrap_or("127.0.0.1:7777".into());
    let name = std::env::args().nth(2).unwrap_or("ada".into());
    let mut game = Connection::guest(&server, &name, "a real game makes this up once, and keeps it")?;

    let started = Instant::now();
    for frame in 0..300 {
        let radians = started.elapsed().as_secs_f32();
        game.walk(Vec2::from_angle(radians));
        game.face(radians);

        game.update()?;

        for event in game.events() {
            match event {
                Event::Entered(id) => {
                    let name = game.unit(*id).and_then(|unit| unit.get::<Name>());
                    println!("unit {} is in view: {}", id.0, name.map_or("nameless".into(), |name| name.0));
                }
                Event::Left(id) => println!("unit {} is out of view", id.0),
                Event::Happened(happening) => println!("{}: {:?}", happening.name(), happening.value()),
                Event::Notice(notice) => println!("{notice:?}"),
                Event::TookOver(id) => println!("the player now steers unit {}", id.0),
                Event::ChangedSpace => println!("this is another space"),
                Event::Resynchronised => println!("some events were missed"),
            }
        }
        // A game would draw every unit, in every frame.
        for unit in game.units().filter(|unit| unit.is_own && frame % 60 == 0) {
            println!("at {:.2} with {:?}, among {} units", unit.at_m, unit.get::<Health>(), game.units().count());
        }
        std::thread::sleep(Duration::from_millis(16));
    }
    Ok(())
}
