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
    use super::Pass;
    use crate::netcode::{ConnectToken, cipher};

    impl Pass {
        /// The token in the answer to this pass's claim, unless that is forged.
        pub fn open(&self, answer: &[u8]) -> Option<ConnectToken> {
            let (nonce, sealed) = answer.split_first_chunk()?;
            ConnectToken::from_bytes(cipher::open(&self.secret, *nonce, &[], &mut sealed.to_vec())?).ok()
        }

        /// The answer to this pass's claim.
        #[cfg(feature = "server")]
        pub fn seal(&self, token: &ConnectToken) -> Vec<u8> {
            let (mut nonce, mut bytes) = ([0; cipher::NONCE_BYTES], token.to_bytes());
            getrandom::fill(&mut nonce).expect("the system has randomness");
            let tag = cipher::seal(&self.secret, nonce, &[], &mut bytes);
            [&nonce[..], &bytes, &tag].concat()
        }

        /// The pass for a claim, under a server's key.
        #[cfg(feature = "server")]
        pub fn new(claim: Vec<u8>, server_key: &[u8]) -> Self {
            let tag = ring::hmac::sign(&ring::hmac::Key::new(ring::hmac::HMAC_SHA256, server_key), &claim);
            Self { claim, secret: tag.as_ref().try_into().expect("SHA-256 is 32 bytes") }
        }
    }
}
