use super::*;

#[test]
fn a_token_keeps_its_address_through_bytes() {
    for text in ["192.0.2.1:4000", "[2001:db8::1:2]:4001"] {
        let token = Issuer::new().mint(Duration::ZERO, text.parse().unwrap(), &USER_DATA);
        assert_eq!(copy(&token).to_bytes(), token.to_bytes());
        assert_eq!(Client::new(copy(&token), Duration::ZERO).server_address().to_string(), text);
    }
}

#[test]
fn an_invalid_token_says_what_is_wrong() {
    let bytes = Rig::new(1).mint().to_bytes();
    assert_eq!(ConnectToken::from_bytes(&bytes[1..]).unwrap_err(), TokenError::WrongLength(2047));
    for (field, offset, value, error) in [
        ("version", 11, b'1', TokenError::WrongProtocol),
        ("protocol id", 13, 0, TokenError::WrongProtocol),
        ("creation time", 28, 0xff, TokenError::Malformed),
        ("address count", 1089, 0, TokenError::Malformed),
        ("address count", 1089, 33, TokenError::Malformed),
        ("address type", 1093, 0, TokenError::Malformed),
    ] {
        let mut altered = bytes;
        altered[offset] = value;
        assert_eq!(ConnectToken::from_bytes(&altered).unwrap_err(), error, "{field} of {value}");
    }
}

#[test]
fn debug_output_shows_no_keys() {
    let expected = "ConnectToken { server_address: 10.0.0.0:4000, expires_unix_seconds: 1800000030, .. }";
    assert_eq!(format!("{:?}", Rig::new(1).mint()), expected);
}

#[test]
fn a_token_minted_on_another_thread_is_accepted() {
    let mut rig = Rig::new(1);
    let issuer = rig.issuer.clone();
    let now = rig.now;
    let token = std::thread::spawn(move || issuer.mint(now, address(0), &USER_DATA)).join().unwrap();
    rig.connect(&mut rig.player_with(1, token));
}

#[test]
fn a_token_does_not_survive_a_restart() {
    let mut player = Rig::new(1).player(1);
    assert_eq!(Rig::new(1).exchange(&mut player), Err(Rejection::BadToken));
}

#[test]
#[should_panic(expected = "each server needs an issuer of its own")]
fn an_issuer_serves_one_server() {
    <Server>::new(&Rig::new(1).issuer.clone(), 1);
}

#[test]
fn a_token_belongs_to_the_first_address_that_presents_it() {
    let mut rig = Rig::new(2);
    let token = rig.mint();
    let request = token.sealed.to_request();
    assert_eq!(rig.receive(address(1), &request), Ok(Event::Nothing));
    assert_eq!(rig.receive(address(2), &request), Err(Rejection::TokenReused));
    rig.connect(&mut rig.player_with(1, token));
    assert_eq!(rig.receive(address(2), &request), Err(Rejection::TokenReused));
}

#[test]
fn a_token_makes_one_connection_even_from_the_same_address() {
    let mut rig = Rig::new(1);
    let mut player = rig.player(1);
    let (client, [request, response]) = rig.permit(&mut player);
    rig.kick(client);
    rig.outbox.clear();

    let expires_at = rig.now + TOKEN_LIFETIME;
    while rig.now < expires_at + TIMEOUT {
        let reason = if rig.now < expires_at { Rejection::TokenReused } else { Rejection::Expired };
        assert_eq!(rig.receive(player.address, &request), Err(reason));
        assert_eq!(rig.receive(player.address, &response), Err(Rejection::UnknownSender));
        rig.advance(STEP);
    }
    assert_eq!(rig.outbox, []);
}

#[test]
fn a_handshake_ends_with_its_token() {
    let mut rig = Rig::new(1);
    let token = rig.mint();
    rig.advance(TOKEN_LIFETIME - INSTANT);
    let mut player = rig.player_with(1, token);
    assert_eq!(rig.exchange(&mut player), Ok(Event::Nothing));
    rig.now += INSTANT;
    assert_eq!(rig.exchange(&mut player), Err(Rejection::UnknownSender));
}

#[test]
fn the_client_measures_expiry_from_its_own_start() {
    let started_at = Duration::from_secs(5);
    let mut token = Rig::new(1).mint();
    token.params.timeout_seconds = -1;
    let mut client = Client::new(token, started_at);
    client.update(started_at + TOKEN_LIFETIME - INSTANT, |_| {});
    assert_eq!(client.state(), ClientState::SendingRequest);
    client.update(started_at + TOKEN_LIFETIME, |_| {});
    assert_eq!(client.state(), ClientState::TokenExpired);
}
