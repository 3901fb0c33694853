//! Runs natively what a page asked of the WebAssembly client, to show that both predict alike, bit for bit.
//!
//! Its input is the JSON list of calls that `web/pages/recorder.js` makes. For each update it prints a line of JSON.

use std::{collections::HashMap, error::Error, io, time::Duration};

use serde_json::{Value, from_value, json};
use tickwright_client::{ConnectionDriver, IoRequest, Login, Target, Transport, UnitId, Vec2, data::SkillId};

fn main() -> Result<(), Box<dyn Error>> {
    let calls: Vec<Value> = serde_json::from_reader(io::stdin().lock())?;
    let [joining, calls @ ..] = &calls[..] else { return Err("there are no calls".into()) };
    let time_of = |call: &Value| Duration::from_micros(call["nowUs"].as_u64().unwrap_or_default());
    let [server, name, secret]: [String; 3] = from_value(joining["login"].clone())?;
    let mut game =
        ConnectionDriver::new(Login::guest(&server, &name, &secret).only(Transport::WebSocket), time_of(joining));
    let (mut fetches, mut fetch_count) = (HashMap::new(), 0);

    for call in calls {
        let (now, numbers): (_, Vec<f64>) = (time_of(call), from_value(call["numbers"].clone())?);
        let (bytes, vector) =
            (|| from_value::<Vec<u8>>(call["bytes"].clone()), || Vec2::new(numbers[0] as f32, numbers[1] as f32));
        match call["name"].as_str().unwrap_or_default() {
            "tw_walk" => game.walk(vector()),
            "tw_walk_to" => game.walk_to(vector()),
            "tw_go_to" => _ = game.go_to(vector()),
            "tw_face" => game.face(numbers[0] as f32),
            "tw_cast" => game.cast(SkillId::new(numbers[0] as u32), Target::Unit(UnitId(numbers[1] as u64))),
            "tw_host_receive" => game.receive(now, &mut bytes()?),
            "tw_host_lose_socket" => game.lose_socket("it closed"),
            "tw_host_answer" => {
                let (fetch, body): (tickwright_client::Fetch, _) =
                    (fetches.remove(&(numbers[0] as u32)).ok_or("an answer has no fetch")?, bytes()?);
                game.finish_fetch(now, fetch.read(Ok((numbers[1] as u16, &body))));
            }
            "tw_update" => {
                while let Some(io_request) = game.next_io_request(now) {
                    if let IoRequest::Fetch(fetch) = io_request {
                        fetch_count += 1;
                        fetches.insert(fetch_count, fetch);
                    }
                }
                let mut sent = Vec::new();
                game.update(now, |datagram| sent.push(datagram.to_vec()))?;
                println!("{}", frame(&game, &sent));
            }
            other => return Err(format!("`{other}` is not a call that can be replayed").into()),
        }
    }
    Ok(())
}

/// Floats are given as their bits.
fn frame(game: &ConnectionDriver, sent: &[Vec<u8>]) -> Value {
    let bits = |at_m: Vec2| at_m.to_array().map(f32::to_bits);
    let mut units: Vec<_> = game.units().map(|it| (it.id().0, bits(it.at_m), it.facing_radians.to_bits())).collect();
    units.sort_unstable();
    json!({
        "sent": sent,
        "predicted": game.predicted_m().map(bits),
        "units": units,
        "projectiles": game.projectiles().map(|it| bits(it.at_m)).collect::<Vec<_>>(),
        "corrections": game.corrections().count,
    })
}
