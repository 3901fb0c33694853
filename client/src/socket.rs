//! A socket of either kind that carries datagrams to one server, and never blocks.

use std::{
    error::Error,
    io::{self, ErrorKind::WouldBlock},
    mem,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream, ToSocketAddrs, UdpSocket},
    thread::{self, JoinHandle},
    time::Duration,
};

use tickwright_net::{
    netcode::DATAGRAM_BYTES_MAX,
    websocket::{self, Framed},
};
use tungstenite::{Connector, client::IntoClientRequest, stream::MaybeTlsStream};

use crate::{Destination, tls};

/// For each of a host's addresses, and then for each step of the upgrade.
const OPENING_TIMEOUT: Duration = Duration::from_secs(4);

type WebSocket = Box<Framed<MaybeTlsStream<TcpStream>>>;
type Failure = Box<dyn Error + Send + Sync>;

/// Carries datagrams. Whatever cannot be sent at once is dropped, as the network might have done.
pub struct Socket {
    destination: Destination,
    state: State,
}

enum State {
    Udp(UdpSocket),
    Opening(JoinHandle<Result<WebSocket, Failure>>),
    WebSocket(WebSocket),
    Closed,
}

impl Socket {
    /// Begins to open it. A WebSocket's handshake goes on in the background.
    pub fn open(destination: Destination) -> io::Result<Self> {
        let state = match destination.clone() {
            Destination::Udp(address) => open_socket(address).map(State::Udp),
            Destination::WebSocket(url) => thread::Builder::new().spawn(move || upgrade(&url)).map(State::Opening),
        };
        Ok(Self { state: state.map_err(|error| destination.unreachable(&error))?, destination })
    }

    /// Reads the next datagram, if one has come. It fails once, when the socket is lost.
    pub fn receive<'a>(&mut self, buffer: &'a mut [u8; DATAGRAM_BYTES_MAX]) -> io::Result<Option<&'a mut [u8]>> {
        match self.read(buffer) {
            Ok(length) => Ok(length.map(|length| &mut buffer[..length])),
            Err(error) => {
                self.state = State::Closed;
                Err(self.destination.unreachable(&*error))
            }
        }
    }

    /// Sends a datagram, or drops it.
    pub fn send(&mut self, datagram: &[u8]) {
        match &mut self.state {
            State::Udp(socket) => drop(socket.send(datagram)),
            // If it has failed, the next read tells.
            State::WebSocket(socket) => drop(socket.send(datagram)),
            State::Opening(_) | State::Closed => {}
        }
    }

    fn read(&mut self, buffer: &mut [u8; DATAGRAM_BYTES_MAX]) -> Result<Option<usize>, Failure> {
        if matches!(&self.state, State::Opening(opening) if opening.is_finished())
            && let State::Opening(opening) = mem::replace(&mut self.state, State::Closed)
        {
            self.state = State::WebSocket(opening.join().expect("opening does not panic")?);
        }
        Ok(match &mut self.state {
            // Anyone can forge the report of an unreachable port, so it counts as an empty datagram.
            State::Udp(socket) => socket.recv(buffer).map_or_else(|it| (it.kind() != WouldBlock).then_some(0), Some),
            State::WebSocket(socket) => socket.receive(buffer)?,
            State::Opening(_) | State::Closed => None,
        })
    }
}

impl Destination {
    fn unreachable(&self, cause: &dyn Error) -> io::Error {
        io::Error::other(match self {
            Self::Udp(address) => format!("cannot reach {address}: {cause}"),
            Self::WebSocket(url) => format!("cannot reach {url}: {cause}"),
        })
    }
}

/// A non-blocking UDP socket that talks to one server only.
pub fn open_socket(server: SocketAddr) -> io::Result<UdpSocket> {
    let any: SocketAddr =
        if server.is_ipv4() { (Ipv4Addr::UNSPECIFIED, 0).into() } else { (Ipv6Addr::UNSPECIFIED, 0).into() };
    let socket = UdpSocket::bind(any)?;
    socket.connect(server)?;
    socket.set_nonblocking(true)?;
    Ok(socket)
}

fn upgrade(url: &str) -> Result<WebSocket, Failure> {
    let request = url.into_client_request()?;
    let uri = request.uri();
    let port = uri.port_u16().unwrap_or(if uri.scheme_str() == Some("wss") { 443 } else { 80 });
    let addresses = (uri.host().unwrap_or_default().trim_matches(['[', ']']), port).to_socket_addrs()?;
    let unnamed = Err(io::Error::other("the host has no address"));
    let stream =
        addresses.fold(unnamed, |last, next| last.or_else(|_| TcpStream::connect_timeout(&next, OPENING_TIMEOUT)))?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(OPENING_TIMEOUT))?;
    stream.set_write_timeout(Some(OPENING_TIMEOUT))?;
    let connector = Connector::Rustls(tls::config());
    let upgraded = tungstenite::client_tls_with_config(request, stream, Some(websocket::config()), Some(connector));
    let (socket, _) = upgraded.map_err(|error| error.to_string())?;
    match socket.get_ref() {
        MaybeTlsStream::Plain(stream) => stream.set_nonblocking(true)?,
        MaybeTlsStream::Rustls(stream) => stream.sock.set_nonblocking(true)?,
        _ => return Err("only rustls is built in".into()),
    }
    Ok(Box::new(Framed::new(socket)))
}
