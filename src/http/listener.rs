//! Accepting HTTP connections, within limits on how many there are and how long each may idle.

use std::{
    collections::HashMap,
    io,
    net::{IpAddr, SocketAddr},
    time::Duration,
};

use axum::{
    Router,
    extract::DefaultBodyLimit,
    http::{Request, StatusCode},
};
use hyper::{
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    net::{TcpListener, TcpStream},
    task::JoinSet,
};

use super::Refused;

/// On each port. Past this, new connections wait in the backlog.
const CONNECTIONS_MAX: usize = 4096;
/// So that one host cannot hold them all. Loopback is exempt, since a proxy speaks for many.
const CONNECTIONS_PER_ADDRESS_MAX: usize = 256;
const BACKLOG: i32 = 4096;
/// For a request's head to arrive, which also closes an idle connection.
const IDLE_TIME_MAX: Duration = Duration::from_secs(10);
/// For everything on one connection, however slowly the other end reads or writes.
const CONNECTION_TIME_MAX: Duration = Duration::from_secs(150);
const HEAD_BYTES_MAX: usize = 16 << 10;
const BODY_BYTES_MAX: usize = 4 << 10;
/// After a failed accept, which usually means that the process is out of files.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// The address on this machine that a request came to.
#[derive(Clone, Copy)]
pub(super) struct LocalIp(pub IpAddr);

/// The address that a request came from, which may be a proxy's.
#[derive(Clone, Copy)]
pub(super) struct PeerIp(pub IpAddr);

pub(crate) fn bind(address: SocketAddr) -> io::Result<std::net::TcpListener> {
    let listener = socket2::Socket::from(std::net::TcpListener::bind(address)?);
    listener.listen(BACKLOG)?;
    listener.set_nonblocking(true)?;
    Ok(listener.into())
}

/// The work of a thread that serves the sites until `lifetime` ends.
pub(crate) fn prepare(
    sites: impl IntoIterator<Item = (std::net::TcpListener, Router)>,
    lifetime: impl Future<Output = ()>,
) -> io::Result<impl FnOnce()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let context = runtime.enter();
    for (listener, routes) in sites {
        let routes = routes.fallback(async || Refused::new(StatusCode::NOT_FOUND, "there is nothing at this path"));
        runtime.spawn(accept(TcpListener::from_std(listener)?, routes.layer(DefaultBodyLimit::max(BODY_BYTES_MAX))));
    }
    drop(context);
    Ok(move || runtime.block_on(lifetime))
}

async fn accept(listener: TcpListener, routes: Router) {
    let mut connections = JoinSet::new();
    let (mut peers, mut counts) = (HashMap::new(), HashMap::<IpAddr, usize>::new());
    loop {
        tokio::select! {
            Some(ended) = connections.join_next_with_id() => {
                let task = ended.map_or_else(|panic| panic.id(), |(task, _)| task);
                if let Some(peer) = peers.remove(&task)
                    && let Some(count @ 2..) = counts.remove(&peer)
                {
                    counts.insert(peer, count - 1);
                }
            }
            accepted = listener.accept(), if connections.len() < CONNECTIONS_MAX => match accepted {
                Ok((stream, peer)) => {
                    let peer = peer.ip().to_canonical();
                    let count = counts.entry(peer).or_default();
                    if *count < CONNECTIONS_PER_ADDRESS_MAX || peer.is_loopback() {
                        *count += 1;
                        peers.insert(connections.spawn(converse(stream, PeerIp(peer), routes.clone())).id(), peer);
                    }
                }
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    tokio::time::sleep(ACCEPT_PAUSE).await;
                }
            }
        }
    }
}

/// A failure here is the other end's, and ends only its own connection.
async fn converse(stream: TcpStream, peer_ip: PeerIp, routes: Router) -> Option<()> {
    let local_ip = LocalIp(stream.local_addr().ok()?.ip().to_canonical());
    stream.set_nodelay(true).ok()?;
    let routes = TowerToHyperService::new(routes);
    let service = service_fn(|mut request: Request<_>| {
        request.extensions_mut().insert(local_ip);
        request.extensions_mut().insert(peer_ip);
        routes.call(request)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(IDLE_TIME_MAX).max_buf_size(HEAD_BYTES_MAX);
    // A connection that becomes a WebSocket leaves these limits for those of its new owner.
    let connection = http.serve_connection(TokioIo::new(stream), service).with_upgrades();
    tokio::time::timeout(CONNECTION_TIME_MAX, connection).await.ok()?.ok()
}
