//! ChaCha20-Poly1305, with a sequence number for its nonce.

use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, Nonce, UnboundKey};

use super::bytes::concat;

pub const KEY_BYTES: usize = 32;
pub const TAG_BYTES: usize = 16;

/// A secret, and so deliberately not `Debug`.
///
/// It is kept as plain bytes: ChaCha20 has no key schedule to save, and `ring`'s keys are many times larger.
#[derive(Clone)]
pub struct Key(pub [u8; KEY_BYTES]);

impl Key {
    /// Encrypts `buffer` in place, all but its last [`TAG_BYTES`], which receive the tag.
    /// The caller must never seal twice with one `sequence`.
    pub fn seal(&self, sequence: u64, associated: &[u8], buffer: &mut [u8]) {
        let (text, tag) = buffer.split_last_chunk_mut::<TAG_BYTES>().expect("the buffer has room for a tag");
        let sealed = self.cipher().seal_in_place_separate_tag(nonce(sequence), Aad::from(associated), text);
        tag.copy_from_slice(sealed.expect("a datagram is within the cipher's length limit").as_ref());
    }

    /// Decrypts `buffer` in place, if it is exactly what this key sealed. Otherwise its contents are lost.
    pub fn open<'a>(&self, sequence: u64, associated: &[u8], buffer: &'a mut [u8]) -> Option<&'a [u8]> {
        Some(self.cipher().open_in_place(nonce(sequence), Aad::from(associated), buffer).ok()?)
    }

    fn cipher(&self) -> LessSafeKey {
        LessSafeKey::new(UnboundKey::new(&CHACHA20_POLY1305, &self.0).expect("the key has the cipher's length"))
    }
}

/// The zeros come first, although older texts of the standard read the other way.
fn nonce(sequence: u64) -> Nonce {
    Nonce::assume_unique_for_key(concat(&[&[0; 4], &sequence.to_le_bytes()]))
}
