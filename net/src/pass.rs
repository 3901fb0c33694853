//! What lets a client that has lost its connection get a new token by itself.
//!
//! The client shows its claim over plain HTTP, and the token comes back sealed with the claim's secret. So only whoever
//! was given the pass, inside the encrypted session, can use the answer.

use serde::{Deserialize, Serialize};

/// A client's means of resuming its session. Its `Debug` leaves out the secret.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pass {
    /// The body of `POST /resume`. Only the server reads it.
    pub claim: Vec<u8>,
    secret: [u8; 32],
}

impl std::fmt::Debug for Pass {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Pass").finish_non_exhaustive()
    }
}

#[cfg(feature = "netcode")]
mod sealing {
    use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, Nonce, UnboundKey};

    use super::Pass;
    use crate::netcode::ConnectToken;

    impl Pass {
        /// The token in the answer to this pass's claim, unless that is forged.
        pub fn open(&self, answer: &[u8]) -> Option<ConnectToken> {
            let (nonce, sealed) = answer.split_first_chunk()?;
            let mut bytes = sealed.to_vec();
            let opened = self.key().open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), &mut bytes);
            ConnectToken::from_bytes(opened.ok()?).ok()
        }

        /// The answer to this pass's claim.
        #[cfg(feature = "server")]
        pub fn seal(&self, token: &ConnectToken) -> Vec<u8> {
            let (mut nonce, mut bytes) = ([0; ring::aead::NONCE_LEN], token.to_bytes().to_vec());
            getrandom::fill(&mut nonce).expect("the system has randomness");
            let sealing =
                self.key().seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut bytes);
            sealing.expect("a token is short");
            [&nonce[..], &bytes].concat()
        }

        /// The pass for a claim, under a server's key.
        #[cfg(feature = "server")]
        pub fn new(claim: Vec<u8>, server_key: &[u8]) -> Self {
            let tag = ring::hmac::sign(&ring::hmac::Key::new(ring::hmac::HMAC_SHA256, server_key), &claim);
            Self { claim, secret: tag.as_ref().try_into().expect("SHA-256 is 32 bytes") }
        }

        fn key(&self) -> LessSafeKey {
            LessSafeKey::new(UnboundKey::new(&CHACHA20_POLY1305, &self.secret).expect("the key is 32 bytes"))
        }
    }
}
