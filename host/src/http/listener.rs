//! Accepting HTTP connections, within limits on how many there are in all and from each address.

use std::{io, net::SocketAddr, time::Duration};

use axum::Router;
use tickwright_net::AddressLimit;
use tokio::{net::TcpListener, task::JoinHandle};

use super::{
    connection::{BodyLimit, Connection, Idleness},
    proxies::TrustedProxies,
};

/// On each port. Past this, a new connection takes the place of an idle one, or else waits in the backlog.
const CONNECTIONS_MAX: usize = 4096;
const BACKLOG: i32 = 4096;
/// A connection that has been idle for less than this is never closed to make room.
const IDLE_TIME_MIN: Duration = Duration::from_secs(1);
/// The pause between tries to make room for a connection.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

pub(crate) fn bind(address: SocketAddr) -> io::Result<std::net::TcpListener> {
    let listener = socket2::Socket::from(std::net::TcpListener::bind(address)?);
    listener.listen(BACKLOG)?;
    listener.set_nonblocking(true)?;
    Ok(listener.into())
}

/// Returns the function for the HTTP thread. It serves both ports until `lifetime` ends or a port fails.
pub(crate) fn prepare(
    sites: [(std::net::TcpListener, Router, BodyLimit); 2],
    proxies: TrustedProxies,
    lifetime: impl Future<Output = ()>,
) -> io::Result<impl FnOnce()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let context = runtime.enter();
    let [first, second] = sites.map(|(listener, routes, body_limit)| {
        TcpListener::from_std(listener).map(|listener| accept(listener, routes, body_limit, proxies.clone()))
    });
    let first = first?;
    let second = second?;
    drop(context);
    Ok(move || {
        runtime.block_on(async {
            tokio::select! {
                () = lifetime => {}
                () = first => {}
                () = second => {}
            }
        });
        runtime.shutdown_background();
    })
}

async fn accept(listener: TcpListener, routes: Router, body_limit: BodyLimit, proxies: TrustedProxies) {
    let by_address = AddressLimit::default();
    let mut connections = Connections::default();
    loop {
        while connections.is_full() {
            connections.make_room().await;
        }
        let (stream, peer) = match listener.accept().await {
            Ok(accepted) => accepted,
            // This usually means that the process is out of files.
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                connections.make_room().await;
                continue;
            }
        };
        // A trusted proxy's requests are counted in place of its connections.
        let peer_ip = peer.ip().to_canonical();
        let Some(permit) = by_address.admit(Some(peer_ip).filter(|&ip| !proxies.contains(ip))) else { continue };
        let idleness = Idleness::begin();
        let connection = Connection {
            peer_ip,
            routes: routes.clone(),
            body_limit,
            proxies: proxies.clone(),
            by_address: by_address.clone(),
            idleness: idleness.clone(),
        };
        let task = tokio::spawn(async move {
            connection.serve(stream).await;
            drop(permit);
        });
        connections.0.push((task, idleness));
    }
}

/// The tasks of one port's connections. Those that have ended stay listed until their room is needed.
#[derive(Default)]
struct Connections(Vec<(JoinHandle<()>, Idleness)>);

impl Connections {
    fn is_full(&mut self) -> bool {
        if self.0.len() >= CONNECTIONS_MAX {
            self.0.retain(|(task, _)| !task.is_finished());
        }
        self.0.len() >= CONNECTIONS_MAX
    }

    /// Closes the connection that has been idle longest. With none to close, gives the others time to end.
    async fn make_room(&mut self) {
        let open = self.0.iter().enumerate().filter(|(_, (task, _))| !task.is_finished());
        match open.filter_map(|(index, (_, idleness))| Some((idleness.since()?, index))).min() {
            Some((since, index)) if since.elapsed() >= IDLE_TIME_MIN => {
                let (task, _) = self.0.swap_remove(index);
                task.abort();
                // Wait until the task has closed its socket.
                drop(task.await);
            }
            _ => tokio::time::sleep(ACCEPT_PAUSE).await,
        }
    }
}
