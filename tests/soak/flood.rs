//! Junk, a client that sends a hundred times too much, and one that confirms nothing, beside honest players.

use std::{
    net::{SocketAddr, UdpSocket},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
    time::{Duration, Instant, SystemTime},
};

use rand::{Rng, RngExt, SeedableRng};
use tickwright::{
    client::{Endpoint, Lobby, Session, open_socket},
    net::{
        netcode,
        wire::{Acks, FIRST_SEQUENCE, InputHeader},
    },
};

use crate::{is_full, memory_mb, rig::*, serve_field, sized};

/// Every other one passes each check of a connection request but the last and dearest, which is to decrypt it.
fn send_junk(server: SocketAddr, per_s: u32, is_over: &AtomicBool) {
    let (socket, started, mut random) =
        (UdpSocket::bind("127.0.0.1:0").unwrap(), Instant::now(), rand_pcg::Pcg64Mcg::seed_from_u64(1));
    let mut noise = [0; 1200];
    for count in (0u32..).take_while(|_| !is_over.load(Relaxed)) {
        thread::sleep((Duration::from_secs(1) * (count / 50 * 50) / per_s).saturating_sub(started.elapsed()));
        random.fill_bytes(&mut noise[..64]);
        let expires_s = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() + 20;
        let request = [&b"\0NETCODE 1.02\0TICKWRGT"[..], &expires_s.to_le_bytes(), &noise[..1048]].concat();
        drop(socket.send_to(if count % 2 == 0 { &request } else { &noise[..random.random_range(1..=1200)] }, server));
    }
}

/// Plays, but sends each payload so many times, and perhaps with its acks taken out.
fn misbehave(server: SocketAddr, name: &str, (copies, confirms): (usize, bool), is_over: &AtomicBool) {
    let (lobby, socket, started) = (Lobby::new(&server.to_string()), open_socket(server).unwrap(), Instant::now());
    let (mut link, mut session) =
        (netcode::Client::new(lobby.guest_token(name, SECRET).unwrap(), Duration::ZERO), Session::default());
    while !is_over.load(Relaxed) {
        thread::sleep(Duration::from_millis(16));
        let (now, mut buffer, mut inputs) = (started.elapsed(), [0; 1200], Vec::new());
        while let Ok(length) = socket.recv(&mut buffer) {
            link.receive(now, &mut buffer[..length]).inspect(|payload| session.receive(now, payload));
        }
        session.wanted_content().inspect(|&hash| session.begin(&lobby.content(hash).unwrap()));
        let step = session.newest_step();
        session.update(now, |honest| {
            let mut payload = honest.to_vec();
            if let Some(header) =
                InputHeader::read(honest, step, FIRST_SEQUENCE, &mut inputs).ok().filter(|_| !confirms)
            {
                payload.clear();
                InputHeader { acks: Acks::default(), ..header }.write(inputs.drain(..), &mut payload);
            }
            (0..copies).for_each(|_| link.send(now, &payload, |datagram| drop(socket.send(datagram))));
        });
        link.update(now, |datagram| drop(socket.send(datagram)));
    }
    assert!(session.snapshot_count() > 0, "{name} never played");
}

#[test]
fn abuse_costs_the_other_players_nothing_and_the_server_no_memory() {
    let (server, is_over) = (serve_field(""), &AtomicBool::new(false));
    let (bot_count, seconds, listen) = (sized(10, 1000), sized(3, 60), server.listen);
    let (report, memories_mb) = thread::scope(|scope| {
        scope.spawn(move || send_junk(listen, sized(1000, 50_000), is_over));
        scope.spawn(move || misbehave(listen, "hasty", (100, true), is_over));
        scope.spawn(move || misbehave(listen, "deaf", (1, false), is_over));
        let memories_mb = scope.spawn(|| {
            // By then the profiler's minute of ticks is all that is still filling.
            [seconds / 2, seconds / 2].map(|seconds| {
                thread::sleep(Duration::from_secs(seconds));
                memory_mb(server.process.0.id())
            })
        });
        let (_, stdout, _) =
            run(&mut tickwright(&format!("bots {listen} --count {bot_count} --seconds {seconds} --json")));
        is_over.store(true, Relaxed);
        (serde_json::from_str::<serde_json::Value>(&stdout).unwrap(), memories_mb.join().unwrap())
    });
    let datagrams = get(server.console, "/api/status")["datagrams"].take();
    println!("{report}\n{datagrams}\nmemory half way and at the end: {memories_mb:?} MB");
    assert_eq!([&report["connected"], &report["dropped"]], [bot_count, 0]);
    assert!(
        ["rate_limited", "malformed"].iter().all(|&cause| datagrams["rejected"][cause].as_u64() > Some(0)),
        "{datagrams}"
    );
    if is_full() {
        assert_eq!([&datagrams["dropped_by_kernel"], &report["reconnects"]], [0, 0]);
        assert!(
            report["snapshots_per_s_min"].as_f64() > Some(29.9)
                && report["correction_causes"]["lost_inputs"]["per_s"] == 0.0
        );
        assert!(memories_mb[1] < memories_mb[0] * 1.05);
    }
}
