//! A connection's key, with a sequence number for its nonce.

pub use super::cipher::TAG_BYTES;
use super::{
    bytes::concat,
    cipher::{self, KEY_BYTES, NONCE_BYTES},
};

/// A secret, and so deliberately not `Debug`.
///
/// It is kept as plain bytes: ChaCha20 has no key schedule to save, and `ring`'s keys are many times larger.
#[derive(Clone)]
pub struct Key(pub [u8; KEY_BYTES]);

impl Key {
    /// Encrypts `buffer` in place, all but its last [`TAG_BYTES`], which receive the tag.
    /// The caller must never seal twice with one `sequence`.
    pub fn seal(&self, sequence: u64, associated: &[u8], buffer: &mut [u8]) {
        let (text, tag) = buffer.split_last_chunk_mut().expect("the buffer has room for a tag");
        *tag = cipher::seal(&self.0, nonce(sequence), associated, text);
    }

    /// Decrypts `buffer` in place, if it is exactly what this key sealed. Otherwise its contents are lost.
    pub fn open<'a>(&self, sequence: u64, associated: &[u8], buffer: &'a mut [u8]) -> Option<&'a [u8]> {
        cipher::open(&self.0, nonce(sequence), associated, buffer)
    }
}

/// The zeros come first, although older texts of the standard read the other way.
fn nonce(sequence: u64) -> [u8; NONCE_BYTES] {
    concat(&[&[0; 4], &sequence.to_le_bytes()])
}
