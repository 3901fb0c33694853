//! The players' port by WebSocket, and a client that has to find its way there.

use std::{
    io::ErrorKind,
    net::{SocketAddr, TcpStream, UdpSocket},
    time::{Duration, Instant},
};

use serde_json::json;
use tickwright::{
    Host, HostOptions,
    client::{Connection, Encrypted, Endpoint, Error, Lobby, Login, Session, Transport, Vec2},
    net::{
        CONNECTIONS_PER_ADDRESS_MAX,
        netcode::DATAGRAM_BYTES_MAX,
        websocket::{self, Framed},
    },
};
use tungstenite::{Message, WebSocket, client::IntoClientRequest};

use crate::rig::*;

fn guest(host: &Host, name: &str) -> Login {
    Login::guest(&host.listen.to_string(), name, SECRET)
}

/// The socket, or the status that refused it.
fn upgrade(stream: TcpStream, headers: &[(&'static str, &str)]) -> Result<WebSocket<TcpStream>, u16> {
    let mut request = format!("ws://{}/play", stream.peer_addr().unwrap()).into_client_request().unwrap();
    headers.iter().for_each(|(name, value)| _ = request.headers_mut().insert(*name, value.parse().unwrap()));
    match tungstenite::client::client_with_config(request, stream, Some(websocket::config())) {
        Ok((socket, _)) => Ok(socket),
        Err(tungstenite::HandshakeError::Failure(tungstenite::Error::Http(answer))) => Err(answer.status().as_u16()),
        Err(error) => panic!("{error}"),
    }
}

fn open(host: &Host, headers: &[(&'static str, &str)]) -> Result<WebSocket<TcpStream>, u16> {
    upgrade(TcpStream::connect(host.listen).unwrap(), headers)
}

/// Stands where a server's tokens send UDP, and passes on what it is told to.
struct Firewall {
    socket: UdpSocket,
    client: Option<SocketAddr>,
    lets_answers_in: bool,
}

impl Firewall {
    fn before_a_server(lets_answers_in: bool) -> (Self, Host) {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.set_nonblocking(true).unwrap();
        let host = start(&HostOptions { public: socket.local_addr().ok(), ..on_free_ports() });
        (Self { socket, client: None, lets_answers_in }, host)
    }

    fn play_until(&mut self, host: &Host, game: &mut Connection, what: &str, is_done: impl Fn(&Connection) -> bool) {
        eventually(what, || {
            let mut buffer = [0; DATAGRAM_BYTES_MAX];
            while let Ok((length, from)) = self.socket.recv_from(&mut buffer) {
                if from != host.listen {
                    self.client = Some(from);
                    _ = self.socket.send_to(&buffer[..length], host.listen);
                } else if self.lets_answers_in {
                    _ = self.socket.send_to(&buffer[..length], self.client.unwrap());
                }
            }
            game.update().unwrap();
            is_done(game).then_some(())
        });
    }
}

#[test]
fn players_by_either_transport_see_each_other_are_counted_and_hear_of_the_shutdown() {
    let host = start(&on_free_ports());
    let mut ada = Connection::join(guest(&host, "ada").only(Transport::WebSocket)).unwrap();
    let mut bob = Connection::join(guest(&host, "bob").only(Transport::Udp)).unwrap();
    let (id, goal_m) = (ada.own().unwrap().id(), (ada.own().unwrap().at_m + Vec2::X * 3.0).round());
    bob.walk_to(Vec2::new(64.0, 85.0));
    ada.walk_to(goal_m);
    eventually("bob sees ada arrive, and both are counted", || {
        [&mut ada, &mut bob].into_iter().for_each(|player| player.update().unwrap());
        bob.unit(id).filter(|unit| unit.at_m == goal_m)?;
        (get(host.console, "/api/status")["connections"] == json!({ "udp": 1, "websocket": 1 })).then_some(())
    });
    host.stop().unwrap();
    ada.set_patience(Duration::ZERO);
    let ending = eventually("ada is told", || ada.update().err());
    assert_eq!(ending, Error::Refused("the server is shutting down".into()));
}

#[test]
fn a_client_whose_udp_is_not_answered_spends_its_token_on_a_websocket() {
    let (mut firewall, host) = Firewall::before_a_server(false);
    let (_, grant) = request(host.console, "/api/tokens", &[], Some(r#"{"name":"ada"}"#));
    let mut ada =
        Connection::start(Login::token(grant["token"].as_str().unwrap()).unwrap().at(&host.listen.to_string()));
    firewall.play_until(&host, &mut ada, "ada is in", |ada| ada.is_playing());
    assert!(firewall.client.is_some());
    assert_eq!(ada.transport(), Transport::WebSocket);
}

#[test]
fn a_client_whose_udp_is_cut_in_play_resumes_by_websocket() {
    let (mut firewall, host) = Firewall::before_a_server(true);
    let mut ada = Connection::start(guest(&host, "ada"));
    firewall.play_until(&host, &mut ada, "ada can resume", |ada| ada.is_playing() && ada.session().pass().is_some());
    let id = ada.own().unwrap().id();
    firewall.lets_answers_in = false;
    let is_back =
        |ada: &Connection| ada.transport() == Transport::WebSocket && ada.is_playing() && !ada.is_reconnecting();
    firewall.play_until(&host, &mut ada, "ada is back", is_back);
    assert_eq!(ada.own().unwrap().id(), id);
}

#[test]
fn a_websocket_that_cannot_be_opened_is_named() {
    let host = start(&on_free_ports());
    let (_, grant) = request(host.console, "/api/tokens", &[], Some(r#"{"name":"ada"}"#));
    // The console has no such path, and neither port speaks TLS.
    for (scheme, address, url) in [("http", host.console, "ws"), ("https", host.listen, "wss")] {
        let login = Login::token(grant["token"].as_str().unwrap()).unwrap().at(&format!("{scheme}://{address}"));
        let error = Connection::join(login.only(Transport::WebSocket)).err().unwrap().to_string();
        assert!(error.starts_with(&format!("cannot reach {url}://{address}/play: ")), "{error}");
    }
}

#[test]
fn a_token_that_has_been_spent_is_no_good_on_a_websocket() {
    let host = start(&on_free_ports());
    let (_, grant) = request(host.console, "/api/tokens", &[], Some(r#"{"name":"ada"}"#));
    let join = |transport| Connection::join(Login::token(grant["token"].as_str().unwrap()).unwrap().only(transport));
    let _ada = join(Transport::Udp).unwrap();
    let error = join(Transport::WebSocket).err().unwrap().to_string();
    assert!(error.contains("the token is used or too old"), "{error}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_client_that_stops_reading_finds_few_stale_snapshots_and_then_fresh_ones() {
    let host = start(&HostOptions { bots: 20, ..on_free_ports() });
    let socket = socket2::Socket::new(socket2::Domain::IPV4, socket2::Type::STREAM, None).unwrap();
    // What the client's own kernel has taken is beyond the server's reach.
    socket.set_recv_buffer_size(1).unwrap();
    socket.connect(&host.listen.into()).unwrap();
    let mut socket = Framed::new(upgrade(socket.into(), &[]).unwrap());
    socket.stream().set_nonblocking(true).unwrap();
    let (lobby, started) = (Lobby::new(&host.listen.to_string()), Instant::now());
    let mut ada = Encrypted::new(Session::default(), lobby.guest_token("ada", SECRET).unwrap(), Duration::ZERO);
    let mut frame = |ada: &mut Encrypted<Session>, read_count_max: usize| {
        let (mut buffer, now) = ([0; DATAGRAM_BYTES_MAX], started.elapsed());
        let mut read = || socket.receive(&mut buffer).unwrap().inspect(|&end| _ = ada.receive(now, &mut buffer[..end]));
        let read_bytes: usize = (0..read_count_max).map_while(|_| read()).sum();
        ada.wanted_content().into_iter().for_each(|hash| ada.begin(&lobby.content(hash).unwrap()));
        ada.update(now, |datagram| _ = socket.send(datagram).unwrap()).unwrap();
        read_bytes
    };
    eventually("ada is in", || (frame(&mut ada, 100) > 0 && ada.is_playing()).then_some(()));

    let stalled = eventually("the server skips snapshots", || {
        frame(&mut ada, 0);
        Some(get(host.console, "/api/status")).filter(|status| status["datagrams"]["skipped"].as_u64() > Some(20))
    });
    let mut stale_bytes = 0;
    eventually("ada is up to date", || {
        stale_bytes += frame(&mut ada, 1);
        (ada.tick() >= stalled["tick"].as_u64()).then_some(())
    });
    // Her kernel's share, the server's kernel's, and one tick's that the server holds.
    assert!(stale_bytes < 10 * DATAGRAM_BYTES_MAX, "{stale_bytes} bytes had been queued");
}

#[test]
fn a_socket_is_closed_for_text_a_long_message_a_flood_or_never_connecting() {
    let host = start(&on_free_ports());
    let pings_until_closed = |socket: &mut WebSocket<TcpStream>, count_max: usize| {
        let mut ping = || socket.send(Message::Ping(vec![].into())).and_then(|()| socket.read()).is_ok();
        (0..count_max).take_while(|_| ping()).count()
    };
    let mut idle = open(&host, &[]).unwrap();
    for (message, count, pong_count) in [
        (Message::binary(vec![0; DATAGRAM_BYTES_MAX]), 1, 1),
        (Message::binary(vec![0; DATAGRAM_BYTES_MAX + 1]), 1, 0),
        (Message::text("hello"), 1, 0),
        (Message::binary(vec![0]), 20_000, 0),
        (Message::binary(vec![0; DATAGRAM_BYTES_MAX]), 2000, 0),
    ] {
        let mut socket = open(&host, &[]).unwrap();
        (0..count).for_each(|_| _ = socket.write(message.clone()));
        assert_eq!(pings_until_closed(&mut socket, 1), pong_count, "{count} of {} bytes", message.len());
    }
    idle.get_ref().set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    assert!(
        !matches!(idle.read().unwrap_err(), tungstenite::Error::Io(error) if error.kind() == ErrorKind::WouldBlock)
    );
}

#[test]
fn pages_from_elsewhere_get_in_only_when_the_server_is_meant_for_others() {
    let may_read = |host: &Host, method: &str, origin: &str| {
        let agent: ureq::Agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        let request = ureq::http::Request::builder().method(method).uri(format!("http://{}/login", host.listen));
        let response = agent.run(request.header("origin", origin).body("").unwrap()).unwrap();
        response.headers().contains_key("access-control-allow-origin")
    };
    let verdicts = |host: &Host, origin| {
        [may_read(host, "POST", origin), may_read(host, "OPTIONS", origin), open(host, &[("origin", origin)]).is_ok()]
    };
    let proxied = [("host", "play.example.com"), ("x-forwarded-for", "192.0.2.1")];

    let local = start(&on_free_ports());
    assert_eq!(verdicts(&local, "http://localhost:5173"), [true; 3]);
    assert_eq!(verdicts(&local, "https://example.com"), [false; 3]);
    proxied.iter().for_each(|&header| assert_eq!(open(&local, &[header]).err(), Some(403)));
    assert_eq!(request(local.listen, "/play", &[], None).0, 400);

    let public = Some("192.0.2.1:7000".parse().unwrap());
    for options in [HostOptions { public, ..on_free_ports() }, HostOptions { guests: true, ..on_free_ports() }] {
        let host = start(&options);
        assert_eq!(verdicts(&host, "https://example.com"), [true; 3]);
        assert!(open(&host, &proxied).is_ok());
    }
}

#[test]
fn the_clients_of_a_trusted_proxy_are_limited_one_by_one() {
    for (trusted_proxies, past_the_limit) in [(vec![], None), (vec!["127.0.0.0/8".parse().unwrap()], Some(503))] {
        let host = start(&HostOptions { guests: true, trusted_proxies, ..on_free_ports() });
        let open_for = |client| open(&host, &[("x-forwarded-for", client)]);
        let _held: Vec<_> = (0..CONNECTIONS_PER_ADDRESS_MAX).map(|_| open_for("2001:db8::1").unwrap()).collect();
        assert_eq!(open_for("2001:db8::2").err(), past_the_limit);
        assert!(open_for("2001:db8:1::1").is_ok());
    }
}

#[test]
fn bots_play_by_websocket_where_udp_leads_nowhere() {
    let (_firewall, server) = Firewall::before_a_server(false);
    let report = json_of(&format!("bots {} --count 5 --seconds 0.5 --websocket --json", server.listen));
    assert_eq!([&report["connected"], &report["dropped"]], [5, 0]);
}
