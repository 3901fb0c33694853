use super::*;

#[test]
fn challenges_and_denials_share_no_sequence_with_a_connection() {
    let mut rig = Rig::new(1);
    let (occupant, _) = rig.join(1);
    let mut player = rig.player(2);
    let request = player.update(rig.now).unwrap();
    assert_eq!(rig.receive(player.address, &request), Err(Rejection::Full));
    assert_eq!(header(&rig.outbox.remove(0).1), (Kind::Denied, (1 << 63) + 1));

    rig.server.disconnect(occupant, |_, _| {});
    rig.receive(player.address, &request).unwrap();
    assert_eq!(header(&rig.outbox[0].1), (Kind::Challenge, (1 << 63) + 2));
    rig.deliver(&mut player);
    rig.receive(player.address, &player.update(rig.now).unwrap()).unwrap();
    assert_eq!(header(&rig.outbox[0].1), (Kind::KeepAlive, 0));
}

#[test]
fn a_full_server_denies_at_either_step() {
    let mut rig = Rig::new(1);
    let mut challenged = rig.player(1);
    rig.exchange(&mut challenged).unwrap();
    rig.join(2);
    for mut player in [challenged, rig.player(3)] {
        assert_eq!(rig.exchange(&mut player), Err(Rejection::Full));
        assert_eq!(player.client.state(), ClientState::Denied);
    }
    assert_eq!(rig.server.clients().count(), 1);
}

#[test]
fn the_client_times_out_at_either_step() {
    let mut rig = Rig::new(1);
    let unheard = rig.player(1);
    let mut challenged = rig.player(2);
    rig.exchange(&mut challenged).unwrap();
    for (mut player, state) in [(unheard, ClientState::RequestTimedOut), (challenged, ClientState::ResponseTimedOut)] {
        assert!(player.update(rig.now + TIMEOUT - INSTANT).is_some());
        assert_eq!(player.update(rig.now + TIMEOUT), None);
        assert_eq!(player.client.state(), state);
    }
}

#[test]
fn late_retries_are_not_rejections() {
    let mut rig = Rig::new(1);
    let mut player = rig.player(1);
    let (client, [request, response]) = rig.permit(&mut player);

    rig.advance(TIMEOUT - STEP);
    assert_eq!(rig.receive(player.address, &request), Ok(Event::Nothing));
    assert_eq!(rig.receive(player.address, &response), Ok(Event::Nothing));
    assert_eq!(rig.advance(STEP), [client], "anyone can replay them, so they are no sign of life");
}

#[test]
fn three_thousand_simultaneous_handshakes_all_succeed() {
    let mut rig = Rig::new(3_000);
    let mut players: Vec<_> = (0..3_000).map(|number| rig.player(number)).collect();
    for state in [ClientState::SendingResponse, ClientState::Connected] {
        for player in &mut players {
            rig.receive(player.address, &player.update(rig.now).unwrap()).unwrap();
        }
        for (player, (_, answer)) in players.iter_mut().zip(rig.outbox.drain(..)) {
            player.receive(rig.now, &answer);
            assert_eq!(player.client.state(), state);
        }
    }
    assert!(rig.server.clients().map(ClientId::index).eq(0..3_000));
}

#[test]
fn pending_handshakes_are_limited_and_expire() {
    let mut rig = Rig::new(2);
    let mut first = rig.player(0);
    rig.receive(first.address, &first.update(rig.now).unwrap()).unwrap();
    for number in 1..HANDSHAKES_MAX {
        assert_eq!(rig.exchange(&mut rig.player(number)), Ok(Event::Nothing));
    }

    rig.advance(TIMEOUT - STEP);
    let mut latecomer = rig.player(HANDSHAKES_MAX);
    assert_eq!(rig.exchange(&mut latecomer), Err(Rejection::RateLimited));
    assert_eq!(rig.exchange(&mut first), Ok(Event::Nothing), "a retry needs no room");
    rig.advance(STEP);
    rig.connect(&mut latecomer);
}

/// Loses a third of what is sent, doubles a third, and delays every copy by up to half a second.
struct BadRoad {
    random: Pcg32,
    in_flight: Vec<(Duration, SocketAddr, Datagram)>,
}

impl BadRoad {
    fn carry(
        &mut self,
        now: Duration,
        sent: impl Iterator<Item = (SocketAddr, Datagram)>,
    ) -> Vec<(SocketAddr, Datagram)> {
        for (address, datagram) in sent {
            for _ in 0..self.random.random_range(0..=2) {
                self.in_flight.push((now + STEP * self.random.random_range(0..=5), address, datagram.clone()));
            }
        }
        let arrived = self.in_flight.extract_if(.., |(due_at, ..)| *due_at <= now);
        arrived.map(|(_, address, datagram)| (address, datagram)).collect()
    }
}

#[test]
fn handshakes_survive_loss_duplication_and_reordering() {
    for seed in 0..100 {
        let road = |seed| BadRoad { random: Pcg32::seed_from_u64(seed), in_flight: Vec::new() };
        let mut up = road(seed);
        let mut down = road(!seed);
        let mut rig = Rig::new(1);
        let mut player = rig.player(1);
        let mut connections = 0;
        for _ in 0..60 {
            let sent = player.update(rig.now).map(|datagram| (player.address, datagram));
            for (from, datagram) in up.carry(rig.now, sent.into_iter()) {
                match rig.receive(from, &datagram) {
                    Ok(Event::Connected(_)) => connections += 1,
                    Ok(Event::Nothing) | Err(Rejection::Replayed) => {}
                    other => panic!("seed {seed}: {other:?}"),
                }
            }
            for (_, datagram) in down.carry(rig.now, rig.outbox.drain(..)) {
                player.receive(rig.now, &datagram);
            }
            rig.advance(STEP);
        }
        assert_eq!((connections, player.client.state()), (1, ClientState::Connected), "seed {seed}");
    }
}

#[test]
fn a_restarted_game_replaces_its_old_connection_even_on_a_full_server() {
    let mut rig = Rig::new(1);
    let (old, _) = rig.join(1);
    let mut restarted = rig.player(1);
    assert_eq!(rig.exchange(&mut restarted), Ok(Event::Nothing));
    rig.advance(TAKEOVER_SILENCE);
    assert_eq!(rig.exchange(&mut restarted), Ok(Event::Displaced(old)));
    rig.advance(STEP);
    let Ok(Event::Connected(new)) = rig.exchange(&mut restarted) else { panic!("not connected") };
    assert_ne!(new, old);
    rig.assert_payloads_flow(new, &mut restarted);
}

#[test]
fn a_living_client_is_not_replaced() {
    let mut rig = Rig::new(2);
    let (client, mut player) = rig.join(1);
    let mut rival = rig.player(1);
    for _ in 0..50 {
        assert_eq!(rig.exchange(&mut rival), Ok(Event::Nothing));
        rig.assert_payloads_flow(client, &mut player);
        rig.advance(STEP);
    }
    assert_eq!(rival.client.state(), ClientState::SendingResponse);
}

#[test]
fn an_abandoned_attempt_does_not_disturb_the_next() {
    let mut rig = Rig::new(1);
    let abandoned = rig.mint().sealed.to_request();
    rig.receive(address(1), &abandoned).unwrap();
    let mut player = rig.player(1);
    rig.exchange(&mut player).unwrap();
    assert_eq!(rig.receive(address(1), &abandoned), Err(Rejection::TokenReused));
    assert!(matches!(rig.exchange(&mut player), Ok(Event::Connected(_))));
}
