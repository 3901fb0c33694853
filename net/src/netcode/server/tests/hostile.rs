use super::*;
use crate::netcode::key::Key;
use crate::netcode::packet::CHALLENGE_BYTES;
use crate::netcode::token::REQUEST_BYTES;

const WRONG_KEY: Key = Key([9; 32]);

#[test]
fn a_forgery_does_not_move_the_replay_window() {
    let mut rig = Rig::new(1);
    let (client, mut player) = rig.join(1);
    // Both the sequence numbers about to be used, and one that would leave them all behind.
    for sequence in [1, 2, 3, u64::MAX] {
        let forgery = seal(Kind::Payload, sequence, b"forged", &WRONG_KEY);
        assert_eq!(rig.receive(player.address, &forgery), Err(Rejection::Forged));
        assert_eq!(player.receive(rig.now, &forgery), None);
    }
    rig.assert_payloads_flow(client, &mut player);
}

#[test]
fn packets_are_accepted_in_any_order_but_only_once() {
    let mut rig = Rig::new(1);
    let (client, mut player) = rig.join(1);
    let sent = [b"a", b"b", b"c"].map(|payload| (payload, player.seal(rig.now, payload)));
    for (payload, datagram) in sent.iter().rev() {
        assert_eq!(rig.receive(player.address, datagram), Ok(Event::Payload(client, payload.to_vec())));
        assert_eq!(rig.receive(player.address, datagram), Err(Rejection::Replayed));
        rig.send(client, *payload);
    }
    rig.outbox.reverse();
    rig.outbox.extend_from_within(..);
    assert_eq!(rig.deliver(&mut player), [b"a", b"b", b"c"]);
}

#[test]
fn reflected_and_misdirected_packets_are_rejected() {
    let mut rig = Rig::new(2);
    let (client, mut player) = rig.join(1);
    rig.send(client, b"down");
    let (_, down) = rig.outbox.pop().unwrap();
    assert_eq!(rig.receive(player.address, &down), Err(Rejection::Forged));
    let up = player.seal(rig.now, b"up");
    assert_eq!(player.receive(rig.now, &up), None);

    rig.receive(address(2), &rig.mint().sealed.to_request()).unwrap();
    let (_, challenge) = rig.outbox.pop().unwrap();
    assert_eq!(rig.receive(address(2), &challenge), Err(Rejection::Malformed));
    assert_eq!(rig.receive(address(2), &up), Err(Rejection::UnknownSender));
    rig.join(3);
    assert_eq!(rig.receive(address(3), &up), Err(Rejection::Forged));
    rig.assert_payloads_flow(client, &mut player);
}

#[test]
fn forgeries_end_no_handshake_or_connection() {
    let mut rig = Rig::new(1);
    let mut player = rig.player(1);
    player.receive(rig.now, &seal(Kind::Denied, 1 << 63, &[], &WRONG_KEY));
    player.receive(rig.now, &seal(Kind::Challenge, 1 << 63, &[0; CHALLENGE_BYTES], &WRONG_KEY));
    let client = rig.connect(&mut player);

    let disconnect = seal(Kind::Disconnect, 100, &[], &WRONG_KEY);
    assert_eq!(rig.receive(player.address, &disconnect), Err(Rejection::Forged));
    player.receive(rig.now, &disconnect);
    rig.assert_payloads_flow(client, &mut player);
}

#[test]
fn a_response_must_echo_its_own_challenge() {
    let mut rig = Rig::new(2);
    let own = rig.mint();
    let spoofed = rig.mint();
    rig.receive(address(1), &own.sealed.to_request()).unwrap();
    let (_, mut datagram) = rig.outbox.remove(0);
    let challenge = SealedPacket::parse(&mut datagram).unwrap().open(&own.params.server_to_client).unwrap();

    rig.receive(address(2), &spoofed.sealed.to_request()).unwrap();
    for guess in [challenge, &[0; CHALLENGE_BYTES]] {
        let response = seal(Kind::Response, 0, guess, &spoofed.params.client_to_server);
        assert_eq!(rig.receive(address(2), &response), Err(Rejection::Forged));
    }
}

#[test]
fn junk_requests_take_no_memory_and_lock_nobody_out() {
    let mut random = Pcg32::seed_from_u64(1);
    let mut rig = Rig::new(1);
    let mut junk = rig.mint().sealed.to_request();
    for number in 0..=HANDSHAKES_MAX {
        random.fill(&mut junk[30..]);
        assert_eq!(rig.receive(address(number), &junk), Err(Rejection::BadToken));
    }
    assert_eq!((rig.server.handshakes.allocated_entries(), rig.outbox.len()), (0, 0));
    rig.join(1);
}

/// Damages a packet with a one-byte sequence number, or a request. Returns the verdicts that the damage allows.
fn mutate(datagram: &mut Datagram, random: &mut Pcg32) -> &'static [Rejection] {
    use Rejection::*;

    let is_request = datagram.len() == REQUEST_BYTES;
    let is_payload = !is_request && header(datagram).0 == Kind::Payload;
    let offset = random.random_range(0..datagram.len());
    match random.random_range(0..8) {
        0 => {
            datagram.truncate(offset);
            if is_payload && offset > 2 + key::TAG_BYTES { &[Forged] } else { &[Malformed] }
        }
        1 => {
            datagram.resize(DATAGRAM_BYTES_MAX + 1 + offset, 0);
            &[Malformed]
        }
        _ => {
            datagram[offset] ^= random.random_range(1..=u8::MAX);
            match (is_request, offset) {
                // A changed prefix can pass for another kind of packet.
                (_, 0) => &[Malformed, Forged, Replayed, UnknownSender],
                (true, ..22) => &[Malformed],
                (true, ..30) => &[Expired, BadToken],
                (true, _) => &[BadToken],
                (false, 1) => &[Forged, Replayed],
                (false, _) => &[Forged],
            }
        }
    }
}

#[test]
fn mutated_datagrams_are_rejected_and_disturb_nobody() {
    for seed in 0..20 {
        let mut random = Pcg32::seed_from_u64(seed);
        let mut rig = Rig::new(3);
        let (client, mut connected) = rig.join(1);
        rig.assert_payloads_flow(client, &mut connected);
        let mut challenged = rig.player(2);
        let mut newcomer = rig.player(3);
        rig.exchange(&mut challenged).unwrap();
        rig.now += STEP;
        let upward = [
            (newcomer.address, newcomer.update(rig.now).unwrap()),
            (challenged.address, challenged.update(rig.now).unwrap()),
            (connected.address, connected.update(rig.now).unwrap()),
            (connected.address, connected.seal(rig.now, &[5; 40])),
        ];
        rig.send(client, &[6; 40]);
        let (_, downward) = rig.outbox.remove(0);

        for (from, original) in upward.iter().cycle().take(1_000) {
            let mut mutant = original.clone();
            let verdicts = mutate(&mut mutant, &mut random);
            let outcome = rig.receive(*from, &mutant);
            assert!(outcome.as_ref().is_err_and(|reason| verdicts.contains(reason)), "seed {seed}: {outcome:?}");

            let mut mutant = downward.clone();
            mutate(&mut mutant, &mut random);
            assert_eq!(connected.receive(rig.now, &mutant), None, "seed {seed}");
        }

        assert_eq!(rig.outbox, [], "seed {seed}");
        assert_eq!(connected.receive(rig.now, &downward), Some(vec![6; 40]), "seed {seed}");
        for (from, original) in &upward {
            assert!(rig.receive(*from, original).is_ok(), "seed {seed}");
        }
        assert_eq!(rig.server.clients().count(), 2, "seed {seed}");
        rig.assert_payloads_flow(client, &mut connected);
    }
}
