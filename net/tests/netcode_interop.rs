//! Both of our halves against an independent implementation of the standard, over loopback UDP.
//!
//! Neither side is told the real time, so nothing times out, however slow the machine.

use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use tickwright_net::netcode::{
    Client, ClientState, ConnectToken, DATAGRAM_BYTES_MAX, Issuer, PAYLOAD_BYTES_MAX, PROTOCOL_ID, Received, Server,
    USER_DATA_BYTES,
};

const NOW: Duration = Duration::from_secs(1_800_000_000);
const USER_DATA: [u8; USER_DATA_BYTES] = [7; USER_DATA_BYTES];

/// Only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(60);

/// Enough for sequence numbers to outgrow one byte, and the replay window to wrap.
const ROUNDS: usize = 300;

fn loopback() -> SocketAddr {
    ([127, 0, 0, 1], 0).into()
}

fn bind() -> UdpSocket {
    let socket = UdpSocket::bind(loopback()).unwrap();
    socket.set_nonblocking(true).unwrap();
    socket
}

fn wait_for<T>(what: &str, mut poll: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(found) = poll() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::yield_now();
    }
}

fn payload(round: usize) -> Vec<u8> {
    vec![round as u8; (1 + 4 * round).min(PAYLOAD_BYTES_MAX)]
}

#[test]
fn their_client_plays_on_our_server() {
    let socket = bind();
    let send = |to, datagram: &[u8]| assert_eq!(socket.send_to(datagram, to).unwrap(), datagram.len());
    let issuer = Issuer::new();
    let mut server = Server::new(&issuer, 5);
    let mut theirs = netcode::Client::new(loopback(), 0.0).unwrap();
    theirs.connect(&issuer.mint(NOW, socket.local_addr().unwrap(), &USER_DATA).to_bytes()).unwrap();

    let mut buffer = [0; DATAGRAM_BYTES_MAX];
    let mut their_seconds = 0.0;
    let client = wait_for("their handshake", || {
        theirs.update(their_seconds);
        let (bytes, from) = socket.recv_from(&mut buffer).ok()?;
        // They leave a tenth of a second between the packets of a handshake.
        their_seconds += 0.11;
        let Received::Connected { client, user_data } = server.receive(NOW, from, &mut buffer[..bytes], send).unwrap()
        else {
            return None;
        };
        assert_eq!(*user_data, USER_DATA);
        Some(client)
    });
    let mut expect = |server: &mut Server, expected: Received| {
        wait_for("their packet", || {
            let (bytes, from) = socket.recv_from(&mut buffer).ok()?;
            let received = server.receive(NOW, from, &mut buffer[..bytes], send).unwrap();
            (received != Received::Nothing).then(|| assert_eq!(received, expected))
        })
    };

    for payload in (0..ROUNDS).map(payload) {
        server.send(NOW, client, &payload, send);
        let (received, _) = wait_for("our payload", || {
            theirs.update(their_seconds);
            theirs.receive_packet()
        });
        assert_eq!(received, payload);
        theirs.send_packet(&payload).unwrap();
        expect(&mut server, Received::Payload { client, payload: &payload });
    }
    assert_eq!((theirs.client_index(), theirs.max_clients()), (0, 5));
    theirs.disconnect();
    expect(&mut server, Received::Disconnected(client));
}

#[test]
fn our_client_plays_on_their_server() {
    let key = netcode::generate_key();
    let mut theirs = netcode::Server::new(loopback(), PROTOCOL_ID, &key, 0.0).unwrap();
    theirs.start(1).unwrap();
    let addresses = [SocketAddr::new(loopback().ip(), theirs.port())];
    let token = netcode::generate_connect_token(&addresses, &addresses, 3_600, 10, 1, PROTOCOL_ID, &key, &USER_DATA);
    let mut client = Client::new(ConnectToken::from_bytes(&token.unwrap()).unwrap(), NOW);
    let socket = bind();
    socket.connect(client.server_address()).unwrap();
    let send = |datagram: &[u8]| assert_eq!(socket.send(datagram).unwrap(), datagram.len());

    let mut buffer = [0; DATAGRAM_BYTES_MAX];
    let mut receive = |client: &mut Client| {
        let bytes = socket.recv(&mut buffer).ok()?;
        client.receive(NOW, &mut buffer[..bytes]).map(<[u8]>::to_vec)
    };
    wait_for("our handshake", || {
        client.update(NOW, send);
        theirs.update(0.0);
        receive(&mut client);
        (client.state() == ClientState::Connected).then_some(())
    });

    for payload in (0..ROUNDS).map(payload) {
        client.send(NOW, &payload, send);
        let (received, _) = wait_for("our payload", || {
            theirs.update(0.0);
            theirs.receive_packet(0)
        });
        assert_eq!(received, payload);
        theirs.send_packet(0, &payload).unwrap();
        assert_eq!(wait_for("their payload", || receive(&mut client)), payload);
    }
}

#[test]
fn ipv6_addresses_mean_the_same_to_both() {
    let addresses = ["[2001:db8::102:304]:4000", "192.0.2.1:4000"].map(|text| text.parse().unwrap());
    let key = netcode::generate_key();
    let token = netcode::generate_connect_token(&addresses, &addresses, 30, 10, 1, PROTOCOL_ID, &key, &USER_DATA);
    let client = Client::new(ConnectToken::from_bytes(&token.unwrap()).unwrap(), NOW);
    assert_eq!(client.server_address(), addresses[0]);
}
