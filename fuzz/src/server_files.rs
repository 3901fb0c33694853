//! What a server reads back: its journal, input logs, stored characters, and the claims of its passes.

use std::{sync::LazyLock, time::Duration};

use tickwright::{
    App, Harness,
    client::Endpoint,
    fuzzing,
    net::{Conditions, netcode::Issuer, wire::InputLog},
    sim::{Character, Command, NewUnit, Rules, Space, Stage, Untimed},
};

use crate::{
    link, pick,
    recording::{self, FIRST_TICK, GAME, SKILL_COUNT, TICK_INTERVAL, UNITS},
    step, steps,
};

const FILE: u8 = 0;
/// A file by its frames, each of which gets the right length and checksum.
const FRAMES: u8 = 1;
const INPUTS: u8 = 2;
const CHARACTER: u8 = 3;
const CLAIM: u8 = 4;

const MAGIC: &[u8] = b"Tickwright journal 1\n";
const PLAYED_TICKS: usize = 4;

static STAGE: LazyLock<Stage> = LazyLock::new(|| Stage::new(GAME.clone(), 0));

pub fn run(input: &[u8]) -> bool {
    let has_inputs = |file: &[u8]| fuzzing::read_journal(file).is_some_and(|logs| !logs.is_empty());
    match input {
        [FILE, file @ ..] => has_inputs(file),
        [FRAMES, frames @ ..] => has_inputs(&join_frames(frames)),
        [INPUTS, log @ ..] => InputLog::read(log, |_, _| Some(())).is_ok(),
        [CHARACTER, document @ ..] => str::from_utf8(document).ok().and_then(fuzzing::read_character).is_some_and(play),
        [CLAIM, claim @ ..] => fuzzing::read_claim(claim, &GAME.tables)
            .is_some_and(|ticket| ticket.mint(&Issuer::new(), Duration::ZERO, link::address(0)).is_ok()),
        _ => false,
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for unit in 0..UNITS.len() as u8 {
        let mut harness = Harness::new(&App::default(), (**GAME).clone(), 1);
        let ada = harness.join(recording::ticket(0, unit), Conditions::default());
        let mut file = fuzzing::begin_journal(&mut harness.server);
        for action in 0..SKILL_COUNT + 4 {
            recording::act(&mut harness.players[ada].client, action);
            harness.run(15 * TICK_INTERVAL);
            fuzzing::append_page(&mut harness.server, &mut file);
            let own = harness.players[ada].client.own().expect("she is playing").id();
            let character = harness.server.space_mut(0).character(own).expect("she is in the space");
            seeds.push(pick(CHARACTER, fuzzing::write_character(character).as_bytes()));
        }
        let logs = fuzzing::read_journal(&file).expect("the server wrote it");
        let pass = harness.players[ada].client.session().pass().expect("the harness gives passes");
        seeds.extend([pick(FILE, &file), pick(FRAMES, &split_frames(&file)), pick(CLAIM, &pass.claim)]);
        seeds.extend(logs.iter().take(4).map(|log| pick(INPUTS, log)));
    }
    seeds
}

fn join_frames(frames: &[u8]) -> Vec<u8> {
    let mut file = MAGIC.to_vec();
    for (_, body) in steps(frames) {
        file.extend([body.len() as u32, crc32fast::hash(body)].map(u32::to_le_bytes).as_flattened());
        file.extend(body);
    }
    file
}

fn split_frames(file: &[u8]) -> Vec<u8> {
    let (mut rest, mut frames) = (&file[MAGIC.len()..], Vec::new());
    while let Some(&length) = rest.first_chunk() {
        let body;
        (body, rest) = rest[8..].split_at(u32::from_le_bytes(length) as usize);
        frames.extend(step(0, body));
    }
    frames
}

/// Spawns a character, lets it live a moment, and saves it. That save has to open.
fn play(character: Character) -> bool {
    let mut space = Space::new(&Rules::default(), STAGE.clone(), 1, FIRST_TICK);
    let kind = character.unit.clone().filter(|kind| GAME.tables.units.find(kind).is_some());
    let (kind, near_cm) = (kind.unwrap_or_else(|| UNITS[0].into()), character.at_cm);
    let new = NewUnit { kind, near_cm, character: Some(character), ..NewUnit::default() };
    let Ok(unit) = space.apply(&Command::Spawn(Box::new(new))) else { return false };
    space.apply(&Command::Possess(unit)).expect("it has just been made");
    (0..PLAYED_TICKS).for_each(|_| space.tick(&mut Untimed, |_, _| {}));
    let saved = fuzzing::write_character(space.character(unit).expect("a player's unit stays"));
    assert!(fuzzing::read_character(&saved).is_some(), "{saved}");
    true
}
