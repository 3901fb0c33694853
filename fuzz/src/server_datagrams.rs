//! Datagrams into a `Gateway`, the tickets in genuine tokens, and connect tokens themselves.

use std::time::Duration;

use tickwright::net::{
    Ticket,
    netcode::{self, ConnectToken, Issuer},
};

use crate::{
    link::{self, Towards},
    pick,
};

const DATAGRAMS: u8 = 0;
const TOKEN: u8 = 1;

pub fn run(input: &[u8]) -> bool {
    match input {
        [DATAGRAMS, steps @ ..] => link::run(steps, Towards::Server),
        [TOKEN, token @ ..] => ConnectToken::from_bytes(token).map(spend).is_ok(),
        _ => false,
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    link::seeds().iter().map(|seed| pick(DATAGRAMS, seed)).chain([pick(TOKEN, &token().to_bytes())]).collect()
}

pub(crate) fn token() -> ConnectToken {
    Ticket::named("ada").mint(&Issuer::new(), Duration::ZERO, link::address(0)).expect("the ticket is valid")
}

pub(crate) fn spend(token: ConnectToken) {
    let bytes = token.to_bytes();
    assert_eq!(ConnectToken::from_bytes(&bytes).map(|again| again.to_bytes()), Ok(bytes));
    let mut client = netcode::Client::new(token, Duration::ZERO);
    [0, 1, 60].into_iter().for_each(|now_s| client.update(Duration::from_secs(now_s), |_| {}));
}
