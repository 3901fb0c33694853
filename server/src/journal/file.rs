//! The format of a segment and of a recording: a line of text, a header, and then pages.
//!
//! The header and each page are a frame: a length and a CRC-32, both little-endian `u32`, and then bincode.

use std::io::{self, Read};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::page::Page;

const MAGIC: &[u8; 21] = b"Tickwright journal 1\n";
pub const FRAME_BYTES_MAX: usize = 1 << 30;

/// Who wrote the file. Another build's pages may mean something else, and another game's are of no use.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub build: u64,
    pub game: String,
}

impl Header {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        append_frame(self, &mut bytes);
        bytes
    }
}

impl Page {
    pub fn append_to(&self, bytes: &mut Vec<u8>) {
        append_frame(self, bytes);
    }

    /// It is not generic, so that each crate with a reader does not compile all of a page's types again.
    #[inline(never)]
    fn decode(frame: &[u8]) -> Result<Self> {
        decode(frame)
    }
}

fn decode<T: DeserializeOwned>(frame: &[u8]) -> Result<T> {
    let config = bincode::config::standard().with_limit::<FRAME_BYTES_MAX>();
    Ok(bincode::serde::decode_from_slice(frame, config).context("a page cannot be read")?.0)
}

fn append_frame(value: &impl Serialize, bytes: &mut Vec<u8>) {
    let start = bytes.len();
    bytes.extend([0; 8]);
    bincode::serde::encode_into_std_write(value, bytes, bincode::config::standard()).expect("it is plain data");
    let (head, body) = bytes[start..].split_at_mut(8);
    head.copy_from_slice([body.len() as u32, crc32fast::hash(body)].map(u32::to_le_bytes).as_flattened());
}

pub struct PageReader<R> {
    source: R,
    frame: Vec<u8>,
    /// Up to the end of the last whole frame.
    pub whole_bytes: u64,
    /// Whether anything followed that.
    pub is_torn: bool,
}

impl<R: Read> PageReader<R> {
    /// Gives no header for a file that was torn within it.
    pub fn open(mut source: R) -> Result<(Self, Option<Header>)> {
        let mut magic = Vec::new();
        source.by_ref().take(MAGIC.len() as u64).read_to_end(&mut magic)?;
        let is_unwritten = magic.iter().all(|&byte| byte == 0);
        ensure!(
            MAGIC.starts_with(&magic) || is_unwritten,
            "it is not a Tickwright recording, or is of another version"
        );
        let mut reader = Self { source, frame: Vec::new(), whole_bytes: magic.len() as u64, is_torn: false };
        let header = reader.read_frame()?.map(decode).transpose()?;
        Ok((reader, header))
    }

    /// The next page, up to the end or to a torn tail.
    pub fn next_page(&mut self) -> Result<Option<Page>> {
        self.read_frame()?.map(Page::decode).transpose()
    }

    fn read_frame(&mut self) -> Result<Option<&[u8]>> {
        self.fill(8)?;
        let head: [[u8; 4]; 2] = self.frame.as_chunks().0.try_into().unwrap_or_default();
        let (is_at_end, [length, crc]) = (self.frame.is_empty(), head.map(u32::from_le_bytes));
        self.fill((length as usize).min(FRAME_BYTES_MAX))?;
        // Unwritten blocks read as zeros, which would pass for an empty frame.
        if length == 0 || self.frame.len() != length as usize || crc32fast::hash(&self.frame) != crc {
            self.is_torn = !is_at_end;
            return Ok(None);
        }
        self.whole_bytes += 8 + u64::from(length);
        Ok(Some(&self.frame))
    }

    /// Grows only by what is really there, whatever a damaged length says.
    fn fill(&mut self, length: usize) -> io::Result<usize> {
        self.frame.clear();
        self.source.by_ref().take(length as u64).read_to_end(&mut self.frame)
    }
}
