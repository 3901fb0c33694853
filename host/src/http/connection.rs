//! One HTTP connection: its timeouts, and the checks on every request before it is routed.

use std::{
    convert::Infallible,
    future::poll_fn,
    net::IpAddr,
    pin::pin,
    sync::{Arc, Mutex, PoisonError},
    task::Poll,
    time::{Duration, Instant},
};

use axum::{
    Router,
    body::{Body, Bytes, HttpBody},
    extract::{DefaultBodyLimit, FromRequest, Request},
    http::StatusCode,
    response::{IntoResponse, Response},
};
use hyper::{
    body::Incoming,
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tickwright_data::catch_panic;
use tickwright_net::AddressLimit;
use tokio::net::TcpStream;

use super::{
    error::{self, HttpError},
    proxies::TrustedProxies,
};

/// A client has this long to send a request's head, to send its body, and to read more of a response.
const IDLE_TIME_MAX: Duration = Duration::from_secs(10);
/// A connection is closed after this long, even if it is still active.
const CONNECTION_TIME_MAX: Duration = Duration::from_secs(150);
const HEAD_BYTES_MAX: usize = 16 << 10;
const BODY_BYTES_MAX: usize = 4 << 10;
const ENDPOINT_BODY_BYTES_MAX: usize = 64 << 10;
/// A response of this size fits in the socket's buffer, so its connection is idle at once.
const SMALL_RESPONSE_BYTES: u64 = 16 << 10;

/// Where a request came from, and to. Every request has this as an extension.
#[derive(Clone, Copy)]
pub(crate) struct Addresses {
    /// The address on this machine.
    pub local: IpAddr,
    /// The other end of the connection, which may be a proxy.
    pub peer: IpAddr,
    /// The peer, or the client that a trusted proxy names.
    pub client: Option<IpAddr>,
}

/// Which port a connection is on. A body is read before its sender is checked, so the players' port takes little.
#[derive(Clone, Copy)]
pub(crate) enum BodyLimit {
    Players,
    Console,
}

/// When a connection became idle, or `None` while it is serving a request.
#[derive(Clone)]
pub(super) struct Idleness(Arc<Mutex<Option<Instant>>>);

pub(super) struct Connection {
    pub peer_ip: IpAddr,
    pub routes: Router,
    pub body_limit: BodyLimit,
    pub proxies: TrustedProxies,
    pub by_address: AddressLimit,
    pub idleness: Idleness,
}

impl Idleness {
    pub fn begin() -> Self {
        Self(Arc::new(Mutex::new(Some(Instant::now()))))
    }

    pub fn since(&self) -> Option<Instant> {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn set(&self, is_idle: bool) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = is_idle.then(Instant::now);
    }
}

impl Connection {
    /// Errors are ignored: the client causes them, and they end only this connection.
    pub async fn serve(&self, stream: TcpStream) -> Option<()> {
        let local_ip = stream.local_addr().ok()?.ip().to_canonical();
        stream.set_nodelay(true).ok()?;
        // Only the kernel sees whether a client still reads what is in the socket's buffer.
        #[cfg(target_os = "linux")]
        socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(IDLE_TIME_MAX)).ok()?;
        let service = service_fn(|request: Request<Incoming>| async move {
            let method = request.method().clone();
            let response = self.respond(request.map(Body::new), local_ip).await.into_response();
            self.idleness.set(response.body().size_hint().upper().is_some_and(|it| it <= SMALL_RESPONSE_BYTES));
            Ok::<_, Infallible>(error::in_json(&method, response).await)
        });
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(IDLE_TIME_MAX).max_buf_size(HEAD_BYTES_MAX);
        // These limits end when a connection becomes a WebSocket, which has its own.
        let connection = http.serve_connection(TokioIo::new(stream), service).with_upgrades();
        tokio::time::timeout(CONNECTION_TIME_MAX, connection).await.ok()?.ok()
    }

    async fn respond(&self, request: Request, local_ip: IpAddr) -> Result<Response, HttpError> {
        let (mut head, body) = request.into_parts();
        let client = self.proxies.client_of(self.peer_ip, &head.headers);
        // A client without a proxy was already counted when it connected.
        let _permit = self.by_address.admit(client.filter(|&ip| ip != self.peer_ip)).ok_or_else(|| {
            HttpError::new(StatusCode::TOO_MANY_REQUESTS, "too many requests are under way from this address")
        })?;
        head.extensions.insert(Addresses { local: local_ip, peer: self.peer_ip, client });

        self.idleness.set(true);
        let bytes_max = match self.body_limit {
            BodyLimit::Console if head.uri.path().starts_with("/api/call/") => ENDPOINT_BODY_BYTES_MAX,
            BodyLimit::Console | BodyLimit::Players => BODY_BYTES_MAX,
        };
        let body = read_body(body, bytes_max).await.unwrap_or_else(|error| {
            // The body's extractor returns this error later, so that the guard and CORS still apply.
            head.extensions.insert(error);
            Bytes::new()
        });
        self.idleness.set(false);
        route(self.routes.clone(), Request::from_parts(head, body.into())).await
    }
}

async fn read_body(body: Body, bytes_max: usize) -> Result<Bytes, HttpError> {
    let mut request = Request::new(body);
    DefaultBodyLimit::max(bytes_max).apply(&mut request);
    match tokio::time::timeout(IDLE_TIME_MAX, Bytes::from_request(request, &())).await {
        Ok(Ok(bytes)) => Ok(bytes),
        Ok(Err(rejection)) if rejection.status() == StatusCode::PAYLOAD_TOO_LARGE => {
            Err(HttpError::new(rejection.status(), format!("the body: must be at most {bytes_max} bytes")))
        }
        Ok(Err(_)) => Err(HttpError::bad_request("the body: did not arrive whole")),
        Err(_) => {
            let reason = format!("the body: did not arrive within {} s", IDLE_TIME_MAX.as_secs());
            Err(HttpError::new(StatusCode::REQUEST_TIMEOUT, reason))
        }
    }
}

/// Runs the request's handler. A panic in it fails this request alone.
async fn route(routes: Router, request: Request) -> Result<Response, HttpError> {
    let method = request.method().clone();
    let uri = request.uri().clone();
    let mut handling = pin!(TowerToHyperService::new(routes).call(request));
    poll_fn(|context| match catch_panic(|| handling.as_mut().poll(context)) {
        Ok(poll) => poll.map(|Ok(response)| Ok(response)),
        Err(panic) => {
            tracing::error!(%method, path = uri.path(), "a request panicked: {panic}");
            Poll::Ready(Err(HttpError::internal()))
        }
    })
    .await
}

#[tokio::test]
async fn a_handler_that_panics_is_answered_for() {
    let routes = Router::new().fallback(async || -> &'static str { panic!("on purpose") });
    let response = route(routes, Request::default()).await.into_response();
    assert_eq!(response.status(), StatusCode::INTERNAL_SERVER_ERROR);
}
