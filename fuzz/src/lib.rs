//! Fuzz targets for Tickwright's decoders, a module for each. docs/fuzzing.md lists them.
//!
//! A module has `run`, which takes any bytes and says whether the decoder accepted them, and `seeds`, which makes
//! valid inputs. Where an input is a sequence, it is cut into steps at each [`SEPARATOR`], so that a mutation that
//! changes one step's length leaves the others whole.

pub mod client;
pub mod content;
pub mod game_files;
mod link;
mod recording;
pub mod server_datagrams;
pub mod server_files;
pub mod server_payloads;

use std::{fs, path::Path};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const SEPARATOR: &[u8] = b"\xf7--\xf7";
/// Keeps each run short.
const STEPS_MAX: usize = 200;

/// Writes a target's seeds into its corpus.
///
/// # Panics
/// If one is not accepted, since the fuzzer would then be left outside the decoder.
pub fn sow(target: &str, seeds: fn() -> Vec<Vec<u8>>, run: fn(&[u8]) -> bool) {
    let corpus = Path::new(ROOT).join("corpus").join(target);
    fs::create_dir_all(&corpus).expect("the corpus can be made");
    for (index, seed) in seeds().iter().enumerate() {
        fs::write(corpus.join(format!("seed-{index}")), seed).expect("the corpus can be written");
        assert!(run(seed), "seed {index} of {target} is not accepted");
    }
}

/// Each step of an input: a byte that says what to do, and the bytes to do it with.
fn steps(input: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    let mut rest = Some(input);
    let parts = std::iter::from_fn(move || {
        let bytes = rest?;
        let end = bytes.windows(SEPARATOR.len()).position(|it| it[0] == SEPARATOR[0] && it == SEPARATOR);
        rest = end.map(|end| &bytes[end + SEPARATOR.len()..]);
        Some(&bytes[..end.unwrap_or(bytes.len())])
    });
    parts.filter_map(<[u8]>::split_first).map(|(&kind, bytes)| (kind, bytes)).take(STEPS_MAX)
}

/// A step, which can be joined to others.
fn step(kind: u8, bytes: &[u8]) -> Vec<u8> {
    [&[kind], bytes, SEPARATOR].concat()
}

/// An input whose first byte picks a decoder.
fn pick(decoder: u8, bytes: &[u8]) -> Vec<u8> {
    [&[decoder], bytes].concat()
}

fn encode(value: impl serde::Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, bincode::config::standard()).expect("it is plain data")
}

/// The first bytes, padded with zeros.
fn padded<const LENGTH: usize>(bytes: &[u8]) -> [u8; LENGTH] {
    std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0))
}
