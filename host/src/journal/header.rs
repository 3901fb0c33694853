//! Telling this build's journals from those of other builds.

use std::{fs::File, io::Read};

use anyhow::{Context, Result};
use tickwright_server::journal::Header;

/// The header that this executable writes. `game` says where the game came from.
pub fn current_header(game: String) -> Result<Header> {
    let mut file = std::env::current_exe().and_then(File::open).context("cannot read this executable")?;
    let mut hasher = crc32fast::Hasher::new();
    let mut buffer = vec![0; 1 << 16];
    let mut length = 0u64;
    while let count @ 1.. = file.read(&mut buffer)? {
        hasher.update(&buffer[..count]);
        length += count as u64;
    }
    Ok(Header { build: length << 32 | u64::from(hasher.finalize()), game })
}
