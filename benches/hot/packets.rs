//! What each datagram costs, without its system call.

use std::{hint::black_box, net::SocketAddr, time::Duration};

use criterion::{BatchSize, Criterion};
use glam::Vec2;
use tickwright_net::{
    netcode::{Client, ClientState, Issuer, Server, USER_DATA_BYTES},
    wire::{Acks, InputHeader, Visit},
};
use tickwright_sim::{Input, Walk};

/// As a walker's is, with four inputs unconfirmed.
fn input_packet() -> Vec<u8> {
    let header = InputHeader { visit: Visit(0), stamp: 1, round_trip: 20, acks: Acks::default(), first_step: 100 };
    let (input, mut payload) = (Input { walk: Walk::along(Vec2::ONE), heard_lag: 3, ..Input::default() }, Vec::new());
    header.write([input; 4].into_iter(), &mut payload);
    payload
}

pub fn inputs(criterion: &mut Criterion) {
    let (payload, mut inputs) = (input_packet(), Vec::new());
    criterion.bench_function("packet/read inputs", |bencher| {
        bencher.iter(|| InputHeader::read(black_box(&payload), 100, Acks::default().newest, &mut inputs).unwrap());
    });
}

pub fn ciphers(criterion: &mut Criterion) {
    let (issuer, address) = (Issuer::new(), SocketAddr::from(([127, 0, 0, 1], 7777)));
    let (mut server, mut now) = (Server::new(&issuer, 1), Duration::ZERO);
    let mut client = Client::new(issuer.mint(now, address, &[0; USER_DATA_BYTES]), now);
    while client.state() != ClientState::Connected {
        assert!(!client.state().is_closed(), "the handshake failed");
        let mut answers = Vec::new();
        client.update(now, |datagram| {
            drop(server.receive(now, address, &mut datagram.to_vec(), |_, answer| answers.push(answer.to_vec())));
        });
        answers.iter_mut().for_each(|answer| _ = client.receive(now, answer));
        now += Duration::from_millis(100);
    }

    let payload = input_packet();
    criterion.bench_function("packet/open", |bencher| {
        let seal = || {
            let mut sealed = Vec::new();
            client.send(now, &payload, |datagram| sealed = datagram.to_vec());
            sealed
        };
        let open = |sealed: &mut Vec<u8>| drop(server.receive(now, address, sealed, |_, _| {}).unwrap());
        bencher.iter_batched_ref(seal, open, BatchSize::SmallInput);
    });
    let id = server.clients().next().expect("it is connected");
    for bytes in [130, 1100] {
        let snapshot = vec![0; bytes];
        criterion.bench_function(&format!("packet/seal {bytes} bytes"), |bencher| {
            bencher.iter(|| server.send(now, id, &snapshot, |_, datagram| _ = black_box(datagram)));
        });
    }
}
