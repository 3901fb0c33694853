//! Content with the right hash, and then a session played by it; and values read by any `Shape`.

use std::sync::LazyLock;

use bincode::{config::standard, serde::decode_from_slice};
use ring::digest::{SHA256, digest};
use tickwright::net::{
    Content,
    wire::{BitReader, PAYLOAD_BYTES_MAX, Shape},
};

use crate::{
    client, encode, pick,
    recording::{self, CONTENT},
};

const WHOLE: u8 = 0;
/// A shape, and then the bits to read by it.
const SHAPE: u8 = 1;

static SESSION: LazyLock<Vec<u8>> = LazyLock::new(|| recording::record(0, 1).client_steps);

pub fn run(input: &[u8]) -> bool {
    match input {
        [WHOLE, bytes @ ..] => play(bytes),
        [SHAPE, bytes @ ..] => read(bytes),
        _ => false,
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    let shapes = CONTENT.schema.components.iter().chain(&CONTENT.schema.events).map(|layout| {
        let shape = encode(&layout.shape);
        pick(SHAPE, &[shape, vec![0; 64]].concat())
    });
    shapes.chain([pick(WHOLE, &Content::encode(CONTENT.game.clone(), CONTENT.schema.clone()).1)]).collect()
}

fn play(bytes: &[u8]) -> bool {
    let (hash, _) = decode_from_slice(digest(&SHA256, bytes).as_ref(), standard()).expect("a hash is 32 bytes");
    let Ok(mut content) = Content::decode(hash, bytes) else { return false };
    // The one that the recorded welcome names.
    content.hash = CONTENT.hash;
    client::play(&SESSION, &content)
}

fn read(bytes: &[u8]) -> bool {
    let Ok((shape, length)) = decode_from_slice::<Shape, _>(bytes, standard().with_limit::<{ 1 << 20 }>()) else {
        return false;
    };
    let bits = &bytes[length..bytes.len().min(length + PAYLOAD_BYTES_MAX)];
    let (mut reader, mut skipper) = (BitReader::new(bits), BitReader::new(bits));
    let end = shape.read(&mut reader).map(|_| reader.bits_left());
    // A client keeps what it could skip, and counts on reading it later.
    assert_eq!(shape.skip(&mut skipper).map(|()| skipper.bits_left()), end);
    end.is_ok()
}
