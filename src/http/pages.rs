//! What a web page needs of the players' port: leave to read its answers from another origin, and a WebSocket.

use axum::{
    Extension,
    body::Body,
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, Method, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use hyper_util::rt::TokioIo;
use tickwright_net::{Door, Seat};
use tokio::net::TcpStream;
use tungstenite::handshake::server::create_response_with_body;

use super::{Refused, guard, listener::PeerIp};

/// Whom the players' port is for.
#[derive(Clone, Copy)]
pub(super) enum Reach {
    ThisMachine,
    /// Nothing on the port goes by cookie, so a foreign page can do no more than any other program.
    Anyone,
}

impl Reach {
    fn admit(self, headers: &HeaderMap) -> Result<(), Refused> {
        const ADVICE: &str = "players from elsewhere need a server started with --public or --guests";
        match self {
            Self::ThisMachine => guard::require_local(headers).map_err(|refused| refused.advising(ADVICE)),
            Self::Anyone => Ok(()),
        }
    }
}

/// The middleware for CORS.
pub(super) async fn share(State(reach): State<Reach>, request: Request, next: Next) -> Response {
    let is_allowed = reach.admit(request.headers()).is_ok();
    let mut response = if request.method() == Method::OPTIONS {
        (StatusCode::NO_CONTENT, [(header::ACCESS_CONTROL_ALLOW_HEADERS, "content-type")]).into_response()
    } else {
        next.run(request).await
    };
    let headers = response.headers_mut();
    headers.insert(header::VARY, header::ORIGIN.into());
    if is_allowed {
        headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
    }
    response
}

/// Answers an upgrade, after which the stream is the network thread's.
pub(super) async fn play(
    State((reach, door)): State<(Reach, Door)>,
    Extension(PeerIp(ip)): Extension<PeerIp>,
    request: Request,
) -> Result<Response, Refused> {
    reach.admit(request.headers())?;
    let response = create_response_with_body(&request, Body::empty)
        .map_err(|error| Refused::new(StatusCode::BAD_REQUEST, format!("this path is for a WebSocket: {error}")))?;
    let seat = door.reserve(ip).map_err(|why| Refused::new(StatusCode::SERVICE_UNAVAILABLE, why))?;
    tokio::spawn(hand_over(request, seat));
    Ok(response)
}

/// A failure here is the other end's, and ends only its own connection.
async fn hand_over(request: Request, seat: Seat) -> Option<()> {
    let parts = hyper::upgrade::on(request).await.ok()?.downcast::<TokioIo<TcpStream>>().ok()?;
    seat.fill(parts.io.into_inner().into_std().ok()?, parts.read_buf.to_vec());
    Some(())
}
