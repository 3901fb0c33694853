//! What browsers need on the players' port: CORS headers, and a WebSocket.

use axum::{
    Extension,
    body::Body,
    extract::{Request, State},
    http::{HeaderValue, Method, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use hyper_util::rt::TokioIo;
use tickwright_net::{WebSocketAcceptor, WebSocketPermit};
use tokio::net::TcpStream;
use tungstenite::handshake::server::create_response_with_body;

use crate::{
    http::{connection::Addresses, error::HttpError},
    login::access::Access,
};

/// The middleware for CORS.
pub(super) async fn cors(State(access): State<Access>, request: Request, next: Next) -> Response {
    let is_allowed = access.admit_page(request.headers()).is_ok();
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

/// Accepts a WebSocket upgrade, and hands the stream to the network thread.
pub(super) async fn play(
    State((access, acceptor)): State<(Access, WebSocketAcceptor)>,
    Extension(addresses): Extension<Addresses>,
    request: Request,
) -> Result<Response, HttpError> {
    access.admit_page(request.headers())?;
    let response = create_response_with_body(&request, Body::empty)
        .map_err(|_| HttpError::bad_request("this path is for a WebSocket, and the request does not ask for one"))?;
    let permit =
        acceptor.reserve(addresses.client).map_err(|why| HttpError::new(StatusCode::SERVICE_UNAVAILABLE, why))?;
    tokio::spawn(hand_over(request, permit));
    Ok(response)
}

/// Errors are ignored: the client causes them, and they end only this connection.
async fn hand_over(request: Request, permit: WebSocketPermit) -> Option<()> {
    let parts = hyper::upgrade::on(request).await.ok()?.downcast::<TokioIo<TcpStream>>().ok()?;
    permit.fill(parts.io.into_inner().into_std().ok()?, parts.read_buf.to_vec());
    Some(())
}
