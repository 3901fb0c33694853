//! Numbers that must not be guessed: spaces' seeds, and the ids of logins and parties.

use ring::hmac;

/// Clients see some of these numbers, so none may say anything of another. The same seed gives the same ones.
pub(super) struct Seeds {
    key: hmac::Key,
    drawn_count: u64,
}

impl Seeds {
    pub fn new(seed: u64) -> Self {
        Self { key: hmac::Key::new(hmac::HMAC_SHA256, &seed.to_le_bytes()), drawn_count: 0 }
    }

    pub fn draw(&mut self) -> u64 {
        self.drawn_count += 1;
        let tag = hmac::sign(&self.key, &self.drawn_count.to_le_bytes());
        u64::from_le_bytes(*tag.as_ref().first_chunk().expect("SHA-256 is 32 bytes"))
    }
}
