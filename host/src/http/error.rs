//! The error response of both ports: a status, and `{"error": "why"}` in plain words.

use axum::{
    Json,
    body::{Body, to_bytes},
    http::{Method, StatusCode, header},
    response::{IntoResponse, Response},
};
use tickwright_net::Refusal;

/// axum's own error messages are one line long.
const REASON_BYTES_MAX: usize = 1 << 10;

/// A request that is not served, and why.
#[derive(Clone, Debug)]
pub(crate) struct HttpError {
    status: StatusCode,
    pub reason: String,
}

impl HttpError {
    pub(crate) fn new(status: StatusCode, reason: impl ToString) -> Self {
        Self { status, reason: reason.to_string() }
    }

    pub(crate) fn bad_request(reason: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, reason)
    }

    pub(crate) fn internal() -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "a bug kept the server from answering; its log has the cause")
    }

    pub(crate) fn with_advice(self, advice: &str) -> Self {
        Self::new(self.status, format!("{}; {advice}", self.reason))
    }
}

impl IntoResponse for HttpError {
    fn into_response(self) -> Response {
        (self.status, Json(Refusal { error: self.reason })).into_response()
    }
}

/// Converts axum's own errors, which are empty or plain text, to JSON. Other responses pass unchanged.
pub(super) async fn in_json(method: &Method, response: Response) -> Response {
    let is_json = response.headers().get(header::CONTENT_TYPE).is_some_and(|it| it == "application/json");
    if is_json || response.status() < StatusCode::BAD_REQUEST {
        return response;
    }
    let (mut head, body) = response.into_parts();
    let reason = match head.headers.get(header::ALLOW).and_then(|allowed| allowed.to_str().ok()) {
        Some(allowed) => format!("this path takes {}, not {method}", allowed.replace(',', " or ")),
        None if head.status == StatusCode::NOT_FOUND => "there is nothing at this path".into(),
        None => text_of(body).await,
    };
    head.headers.remove(header::CONTENT_TYPE);
    head.headers.remove(header::CONTENT_LENGTH);
    (head.headers, HttpError::new(head.status, reason)).into_response()
}

async fn text_of(body: Body) -> String {
    String::from_utf8_lossy(&to_bytes(body, REASON_BYTES_MAX).await.unwrap_or_default()).into()
}
