use super::*;

#[test]
fn the_smallest_and_largest_payloads_arrive_both_ways() {
    let mut rig = Rig::new(1);
    let (client, mut player) = rig.join(1);
    for payload in [vec![1], vec![2; PAYLOAD_BYTES_MAX]] {
        let datagram = player.seal(rig.now, &payload);
        assert_eq!(rig.receive(player.address, &datagram), Ok(Event::Payload(client, payload.clone())));
        rig.send(client, &payload);
        assert_eq!(rig.deliver(&mut player), [payload]);
    }
}

#[test]
fn keep_alives_lead_payloads_until_the_client_confirms() {
    let mut rig = Rig::new(1);
    let mut player = rig.player(1);
    rig.exchange(&mut player).unwrap();
    let response = player.update(rig.now).unwrap();
    let Ok(Event::Connected(client)) = rig.receive(player.address, &response) else { panic!("not connected") };
    rig.outbox.clear();

    rig.send(client, b"welcome");
    assert_eq!(rig.deliver(&mut player), [b"welcome"]);
    rig.assert_payloads_flow(client, &mut player);
    rig.send(client, b"alone");
    assert_eq!(rig.outbox.len(), 1);
}

#[test]
fn keep_alives_hold_an_idle_connection_open() {
    let mut rig = Rig::new(1);
    let (client, mut player) = rig.join(1);
    let until = rig.now + 2 * TOKEN_LIFETIME;
    while rig.now < until {
        assert_eq!(rig.advance(STEP), []);
        assert_eq!(rig.exchange(&mut player), Ok(Event::Nothing));
    }
    rig.assert_payloads_flow(client, &mut player);
}

#[test]
fn payloads_make_keep_alives_needless() {
    let mut rig = Rig::new(1);
    let (client, mut player) = rig.join(1);
    for _ in 0..10 {
        rig.assert_payloads_flow(client, &mut player);
        rig.advance(STEP / 2);
        assert_eq!((player.update(rig.now), rig.outbox.len()), (None, 0));
    }
}

#[test]
fn both_sides_time_out_in_silence() {
    let mut rig = Rig::new(1);
    let (client, mut player) = rig.join(1);
    assert_eq!(rig.advance(TIMEOUT - INSTANT), []);
    player.update(rig.now);
    assert_eq!(player.client.state(), ClientState::Connected);

    assert_eq!(rig.advance(INSTANT), [client]);
    player.update(rig.now);
    assert_eq!(player.client.state(), ClientState::TimedOut);
    assert_eq!(rig.server.clients().count(), 0);
}

#[test]
fn a_client_leaves_once_despite_a_lost_disconnect() {
    let mut rig = Rig::new(1);
    let (client, mut player) = rig.join(1);
    let copies = player.disconnect();
    assert_eq!(player.client.state(), ClientState::Disconnected);
    assert_eq!(rig.receive(player.address, &copies[1]), Ok(Event::Disconnected(client)));
    assert_eq!(rig.receive(player.address, &copies[2]), Ok(Event::Nothing));
    assert!(player.seal(rig.now, b"too late").is_empty());
}

#[test]
fn a_kicked_client_hears_of_it_despite_a_lost_disconnect() {
    let mut rig = Rig::new(1);
    let (client, mut player) = rig.join(1);
    rig.kick(client);
    rig.outbox.remove(0);
    rig.deliver(&mut player);
    assert_eq!(player.client.state(), ClientState::Disconnected);
}

#[test]
fn the_lowest_slot_is_reused_and_a_stale_id_misses_it() {
    let mut rig = Rig::new(3);
    let stale = [1, 2, 3].map(|number| rig.join(number).0);
    for index in [1, 0, 2] {
        rig.kick(stale[index]);
    }
    let (client, mut player) = rig.join(4);
    assert_eq!(client.index(), 0);

    rig.send(stale[0], b"not for you");
    rig.kick(stale[0]);
    assert_eq!(rig.outbox, []);
    rig.assert_payloads_flow(client, &mut player);
}
