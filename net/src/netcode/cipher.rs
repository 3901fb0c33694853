//! ChaCha20-Poly1305. It is `ring`'s, which is faster, except in WebAssembly, where that would take a C compiler.

pub use backend::{open, seal};

pub const KEY_BYTES: usize = 32;
pub const NONCE_BYTES: usize = 12;
pub const TAG_BYTES: usize = 16;

type Key = [u8; KEY_BYTES];
type Nonce = [u8; NONCE_BYTES];
type Tag = [u8; TAG_BYTES];

#[cfg(not(target_family = "wasm"))]
mod backend {
    use ring::aead::{self, Aad, CHACHA20_POLY1305, LessSafeKey, UnboundKey};

    use super::{Key, Nonce, Tag};

    /// Encrypts `text` in place. The caller must never seal twice with one key and nonce.
    pub fn seal(key: &Key, nonce: Nonce, associated: &[u8], text: &mut [u8]) -> Tag {
        let nonce = aead::Nonce::assume_unique_for_key(nonce);
        let tag = cipher(key).seal_in_place_separate_tag(nonce, Aad::from(associated), text);
        tag.expect("the text is within the cipher's limit").as_ref().try_into().expect("a tag has its length")
    }

    /// Decrypts a text and its tag in place, if they are exactly what the key sealed. Otherwise they are lost.
    pub fn open<'a>(key: &Key, nonce: Nonce, associated: &[u8], sealed: &'a mut [u8]) -> Option<&'a [u8]> {
        Some(cipher(key).open_in_place(aead::Nonce::assume_unique_for_key(nonce), Aad::from(associated), sealed).ok()?)
    }

    fn cipher(key: &Key) -> LessSafeKey {
        LessSafeKey::new(UnboundKey::new(&CHACHA20_POLY1305, key).expect("the key has the cipher's length"))
    }
}

#[cfg(target_family = "wasm")]
mod backend {
    use chacha20poly1305::{AeadInOut, ChaCha20Poly1305, KeyInit};

    use super::{Key, Nonce, TAG_BYTES, Tag};

    pub fn seal(key: &Key, nonce: Nonce, associated: &[u8], text: &mut [u8]) -> Tag {
        let tag = ChaCha20Poly1305::new(key.into()).encrypt_inout_detached(&nonce.into(), associated, text.into());
        tag.expect("the text is within the cipher's limit").into()
    }

    pub fn open<'a>(key: &Key, nonce: Nonce, associated: &[u8], sealed: &'a mut [u8]) -> Option<&'a [u8]> {
        let (text, &mut tag) = sealed.split_last_chunk_mut::<TAG_BYTES>()?;
        let cipher = ChaCha20Poly1305::new(key.into());
        cipher.decrypt_inout_detached(&nonce.into(), associated, text.into(), &tag.into()).ok()?;
        Some(text)
    }
}
