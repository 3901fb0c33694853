//! Single payloads, handed to a client in a chosen order. No transport filters them first.

use std::sync::Arc;

use tickwright::{
    Server,
    client::{Client, Session},
    net::{Arrival, ClientId, Inbox, Outbox},
};

use crate::rig::*;

/// A server with one connected client, whose payloads the test carries by hand.
pub struct Bench {
    pub server: Server,
    pub now: Duration,
}

impl Bench {
    pub fn new() -> Self {
        let mut server = Server::new(&app(), Arc::new(game(Map::open(224, 224), &[[112.0, 112.0]])), 1, 0);
        let mut inbox = Inbox::default();
        inbox.push(ClientId::first_at(0), Arrival::Connected(Box::new(ticket(0))));
        server.tick(&mut inbox, &mut Outbox::default());
        Self { server, now: Duration::ZERO }
    }

    /// Runs a tick in which the server gets these payloads, and returns those that it sends.
    fn tick(&mut self, payloads: &[Vec<u8>]) -> Vec<Vec<u8>> {
        let (mut inbox, mut outbox) = (Inbox::default(), Outbox::default());
        self.now += ms(60);
        inbox.closed_at = self.now;
        payloads.iter().for_each(|payload| inbox.push(ClientId::first_at(0), Arrival::Packet(payload, self.now)));
        self.server.tick(&mut inbox, &mut outbox);
        outbox.iter().map(|(_, payload)| payload.to_vec()).collect()
    }

    /// Runs a tick in which the server hears from the client.
    pub fn hear(&mut self, client: &mut impl Endpoint) -> Vec<Vec<u8>> {
        let mut payloads = Vec::new();
        client.update(self.now, |payload| payloads.push(payload.to_vec()));
        self.tick(&payloads)
    }

    /// A client that has been welcomed and has the content, but no snapshot yet.
    pub fn welcome(&mut self) -> Client {
        let [client] = self.welcome_all();
        client
    }

    /// Several, that all take themselves for the one.
    fn welcome_all<const N: usize>(&mut self) -> [Client; N] {
        let payloads = self.hear(&mut Client::default());
        [(); N].map(|()| {
            let mut client = Client::default();
            payloads.iter().for_each(|payload| client.receive(self.now, payload));
            client.begin(self.server.content());
            client
        })
    }

    pub fn spawn_boar(&mut self, x_cm: i32) -> UnitId {
        let spawn = NewUnit { kind: "boar".into(), near_cm: Some(ivec2(x_cm, 11_200)), ..NewUnit::default() };
        self.server.space_mut(0).apply(&Command::Spawn(Box::new(spawn))).unwrap()
    }

    fn set_health(&mut self, unit: UnitId, points: u32) {
        let space = self.server.space_mut(0);
        let entity = space.entity(unit).unwrap();
        space.world_mut().entity_mut(entity).insert(Health(points));
    }
}

fn healths(client: &Client) -> Vec<(u64, u32)> {
    let mut all: Vec<_> = client.units().map(|unit| (unit.id().0, unit.get::<Health>().unwrap().0)).collect();
    all.sort_unstable();
    all
}

#[test]
fn two_deltas_from_one_baseline_give_the_same_state_in_order_swapped_and_doubled() {
    for order in [&[0, 1][..], &[1, 0], &[0, 0, 1, 1], &[1, 0, 1, 0]] {
        let mut bench = Bench::new();
        let (stays, goes) = (bench.spawn_boar(11_500), bench.spawn_boar(11_700));
        let mut client = bench.welcome();
        for _ in 0..3 {
            bench.hear(&mut client).iter().for_each(|payload| client.receive(bench.now, payload));
        }
        bench.set_health(stays, 1);
        bench.spawn_boar(11_900);
        let first = bench.tick(&[]).remove(0);
        // Back to the baseline's value, which the second delta must still say.
        bench.set_health(stays, 250);
        bench.server.space_mut(0).apply(&Command::Remove(goes)).unwrap();
        let deltas = [first, bench.tick(&[]).remove(0)];

        order.iter().for_each(|&index| client.receive(bench.now, &deltas[index]));
        assert_eq!(healths(&client), [(1, 250), (3, 100), (4, 250)], "{order:?}");
    }
}

#[test]
fn a_first_snapshot_that_is_lost_or_late_is_not_needed() {
    let mut bench = Bench::new();
    let boar = bench.spawn_boar(11_500);
    let mut client = bench.welcome();
    let first = bench.hear(&mut client).remove(0);
    bench.set_health(boar, 9);
    let second = bench.hear(&mut client).remove(0);
    for payload in [second, first] {
        client.receive(bench.now, &payload);
        assert_eq!(healths(&client), [(1, 9), (2, 100)]);
    }
}

#[test]
fn a_delta_without_its_baseline_is_neither_applied_nor_confirmed() {
    let mut bench = Bench::new();
    bench.spawn_boar(11_500);
    // Someone else confirms the first snapshot in the client's name.
    let [mut client, mut impostor] = bench.welcome_all();
    let first = bench.hear(&mut impostor).remove(0);
    impostor.receive(bench.now, &first);
    let delta = bench.hear(&mut impostor).remove(0);
    assert!(delta.len() < first.len());

    client.receive(bench.now, &delta);
    assert_eq!((client.units().count(), client.session().snapshot_count()), (0, 0));
}

#[test]
fn a_unit_that_changes_cell_is_sent_whole_only_if_it_comes_from_out_of_view() {
    for (from_cm, is_sent_whole) in [(12_000, false), (20_000, true)] {
        let (mut bench, name) = (Bench::new(), "n".repeat(100));
        let boar = NewUnit { name: Some(name.clone()), ..NewUnit::at("boar", ivec2(from_cm, 11_200)) };
        let boar = bench.server.space_mut(0).apply(&Command::Spawn(Box::new(boar))).unwrap();
        let mut client = bench.welcome();
        for _ in 0..5 {
            bench.hear(&mut client).iter().for_each(|payload| client.receive(bench.now, payload));
        }
        bench.server.space_mut(0).apply(&Command::Teleport(boar, ivec2(14_000, 11_200))).unwrap();
        bench.set_health(boar, 3);
        let payload = bench.hear(&mut client).remove(0);
        assert_eq!(payload.len() > name.len(), is_sent_whole);

        client.receive(bench.now, &payload);
        let copy = client.unit(boar).unwrap();
        assert_eq!((copy.at_cm(), copy.get(), copy.get()), (ivec2(14_000, 11_200), Some(Name(name)), Some(Health(3))));
    }
}

#[test]
fn another_protocol_version_is_refused_with_a_reason() {
    for (protocol, outdated) in [(0, "client"), (999, "server")] {
        let (mut bench, mut session) = (Bench::new(), Session::speaking(protocol));
        bench.hear(&mut session).iter().for_each(|payload| session.receive(bench.now, payload));
        let reason = session.ending().unwrap().to_string();
        assert!(
            reason.contains(&format!("protocol {protocol}")) && reason.ends_with(&format!("update the {outdated}"))
        );
        assert_eq!(bench.server.player_count(), 0);
    }
}

fn garble(payload: &[u8], random: &mut Pcg64Mcg) -> Vec<u8> {
    let mut garbled = payload[..random.random_range(1..=payload.len())].to_vec();
    garbled.extend((0..random.random_range(0..3) * 20).map(|_| random.random::<u8>()));
    for _ in 0..random.random_range(0..4) {
        let at = random.random_range(0..garbled.len());
        garbled[at] ^= 1 << random.random_range(0..8);
    }
    garbled
}

#[test]
fn garbled_payloads_from_an_authentic_client_are_counted_and_gain_no_speed() {
    let (mut bench, mut random) = (Bench::new(), Pcg64Mcg::seed_from_u64(1));
    let mut client = bench.welcome();
    bench.hear(&mut client).iter().for_each(|payload| client.receive(bench.now, payload));
    let unit = client.own().unwrap().id();
    for _ in 0..300 {
        let mut payloads = Vec::new();
        client.walk_to(vec2(random.random_range(0.0..224.0), 0.0));
        client.update(bench.now, |payload| payloads.extend((0..30).map(|_| garble(payload, &mut random))));
        bench.tick(&payloads).iter().for_each(|payload| client.receive(bench.now, payload));
        let space = bench.server.space_mut(0);
        assert!(
            space.world().get::<InputQueue>(space.entity(unit).unwrap()).unwrap().last_step() <= space.clock().tick
        );
    }
    assert!(bench.server.malformed_packets() > 1000);
}

#[test]
fn garbled_snapshots_never_crash_a_client() {
    let mut applied_count = 0;
    for seed in 0..150 {
        let (mut bench, mut random) = (Bench::new(), Pcg64Mcg::seed_from_u64(seed));
        let mut client = bench.welcome();
        for tick in 0..20 {
            let boar = bench.spawn_boar(random.random_range(5000..18_000));
            bench.set_health(UnitId(random.random_range(1..=boar.0)), tick);
            for payload in bench.hear(&mut client) {
                (0..tick / 2).for_each(|_| client.receive(bench.now, &garble(&payload, &mut random)));
                client.receive(bench.now, &payload);
            }
            assert!(client.units().all(|unit| unit.at_m.is_finite()), "seed {seed}");
        }
        applied_count += client.session().snapshot_count();
    }
    assert!(applied_count > 600);
}
