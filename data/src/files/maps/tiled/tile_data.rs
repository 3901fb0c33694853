//! Unpacks a chunk's tiles, in any of Tiled's encodings.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::read::{GzDecoder, ZlibDecoder};
use ruzstd::decoding::StreamingDecoder;

use super::document::TileData;
use crate::files::names::quoted;

impl TileData {
    /// Exactly `count` global tile ids. Little more than that is ever unpacked, whatever the data holds.
    pub fn unpack(self, count: usize) -> Result<Vec<u32>, String> {
        let gids = match self {
            Self::Plain(gids) => gids,
            Self::Csv(text) => from_csv(&text, count + 1)?,
            Self::Base64 { text, compression } => from_base64(text, &compression, count + 1)?,
        };
        match gids.len() {
            found if found < count => Err(format!("the layer's data has {found} tiles, but its size needs {count}")),
            found if found > count => Err(format!("the layer's data has more than the {count} tiles of its size")),
            _ => Ok(gids),
        }
    }
}

fn from_csv(text: &str, count_max: usize) -> Result<Vec<u32>, String> {
    text.trim_ascii()
        .split_terminator(',')
        .take(count_max)
        .map(str::trim_ascii)
        .map(|gid| gid.parse().map_err(|_| format!("the layer's data holds {}, which is no tile number", quoted(gid))))
        .collect()
}

fn from_base64(mut text: String, compression: &str, count_max: usize) -> Result<Vec<u32>, String> {
    let damaged = |error: &dyn std::error::Error| format!("the layer's data is damaged: {error}");
    text.retain(|c| !c.is_ascii_whitespace());
    let packed = STANDARD.decode(text).map_err(|error| damaged(&error))?;
    let reader: Box<dyn Read> = match compression {
        "" => Box::new(packed.as_slice()),
        "gzip" => Box::new(GzDecoder::new(packed.as_slice())),
        "zlib" => Box::new(ZlibDecoder::new(packed.as_slice())),
        "zstd" => Box::new(StreamingDecoder::new(packed.as_slice()).map_err(|error| damaged(&error))?),
        other => return Err(format!("the compression must be `gzip`, `zlib` or `zstd`, not {}", quoted(other))),
    };
    let mut bytes = Vec::new();
    reader.take((count_max * size_of::<u32>()) as u64).read_to_end(&mut bytes).map_err(|error| damaged(&error))?;
    Ok(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
}
