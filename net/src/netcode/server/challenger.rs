//! Answers clients that have no slot yet: a challenge, which proves that their address is real, or a denial.

use super::issuer::{OpenedToken, TokenId, random_bytes};
use crate::netcode::bytes::{Reader, concat};
use crate::netcode::key::Key;
use crate::netcode::packet::{self, CHALLENGE_BYTES, Kind};
use crate::netcode::token::{ConnectionParams, REQUEST_BYTES};
use crate::netcode::{OVERHEAD_BYTES_MAX, USER_DATA_BYTES};

/// These packets share their key with the connection that follows, which counts from zero. Starting halfway up the
/// range keeps the two from ever sharing a nonce.
const FIRST_PACKET_SEQUENCE: u64 = 1 << 63;

// An answer larger than its request would let a spoofer use us to amplify a flood.
const _: () = assert!(CHALLENGE_BYTES + OVERHEAD_BYTES_MAX < REQUEST_BYTES);

pub struct Challenger {
    key: Key,
    next_challenge_sequence: u64,
    next_packet_sequence: u64,
}

impl Challenger {
    pub fn new() -> Self {
        Self { key: Key(random_bytes()), next_challenge_sequence: 0, next_packet_sequence: FIRST_PACKET_SEQUENCE }
    }

    /// The challenge carries the user data and brings it back, so a pending handshake need not store it.
    pub fn challenge(&mut self, token: &OpenedToken, send: impl FnOnce(&[u8])) {
        let sequence = self.next_challenge_sequence;
        self.next_challenge_sequence += 1;
        let mut body: [u8; CHALLENGE_BYTES] =
            concat(&[&sequence.to_le_bytes(), &token.id.to_le_bytes(), &token.user_data]);
        self.key.seal(sequence, &[], &mut body[size_of::<u64>()..]);
        self.send(Kind::Challenge, &body, &token.params, send);
    }

    pub fn deny(&mut self, params: &ConnectionParams, send: impl FnOnce(&[u8])) {
        self.send(Kind::Denied, &[], params, send);
    }

    /// Returns the user data, if `response` echoes a challenge that was made for `token`.
    pub fn verify(&self, token: TokenId, response: &[u8]) -> Option<[u8; USER_DATA_BYTES]> {
        let mut body: [u8; CHALLENGE_BYTES] = response.try_into().ok()?;
        let (&mut sequence, sealed) = body.split_first_chunk_mut()?;
        let mut reader = Reader(self.key.open(u64::from_le_bytes(sequence), &[], sealed)?);
        if reader.u64()? == token { reader.array() } else { None }
    }

    fn send(&mut self, kind: Kind, body: &[u8], params: &ConnectionParams, send: impl FnOnce(&[u8])) {
        let sequence = self.next_packet_sequence;
        self.next_packet_sequence += 1;
        packet::seal(kind, sequence, body, &params.server_to_client, send);
    }
}
