//! Numbers that must not be guessed: the seeds of spaces, and the ids of logins, characters and parties.

use bevy_ecs::prelude::Resource;
use ring::hmac;
use serde::{Deserialize, Serialize};

/// Clients see some of these numbers, so none may say anything of another. The same seed gives the same ones.
#[derive(Resource, Default, Serialize, Deserialize)]
pub struct Seeds {
    seed: u64,
    drawn_count: u64,
}

impl Seeds {
    pub(crate) fn new(seed: u64) -> Self {
        Self { seed, drawn_count: 0 }
    }

    pub(crate) fn draw(&mut self) -> u64 {
        self.drawn_count += 1;
        let key = hmac::Key::new(hmac::HMAC_SHA256, &self.seed.to_le_bytes());
        let tag = hmac::sign(&key, &self.drawn_count.to_le_bytes());
        u64::from_le_bytes(*tag.as_ref().first_chunk().expect("SHA-256 is 32 bytes"))
    }

    /// 32 hexadecimal digits.
    pub(crate) fn draw_id(&mut self) -> String {
        format!("{:016x}{:016x}", self.draw(), self.draw())
    }
}
