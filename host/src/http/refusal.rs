//! The one form in which both ports refuse a request: a status, and `{"error": "why"}` in a person's words.

use axum::{
    Json,
    body::{Body, to_bytes},
    http::{Method, StatusCode, header},
    response::{IntoResponse, Response},
};
use tickwright_net::Refusal;

/// axum's own refusals are one line.
const REASON_BYTES_MAX: usize = 1 << 10;

/// A request that is not served, and why.
#[derive(Clone, Debug)]
pub(crate) struct Refused(StatusCode, pub String);

impl Refused {
    pub(crate) fn new(status: StatusCode, reason: impl ToString) -> Self {
        Self(status, reason.to_string())
    }

    pub(crate) fn bad_request(reason: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, reason)
    }

    pub(crate) fn by_a_bug() -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "a bug kept the server from answering; its log has the cause")
    }

    pub(crate) fn advising(self, advice: &str) -> Self {
        Self(self.0, format!("{}; {advice}", self.1))
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        (self.0, Json(Refusal { error: self.1 })).into_response()
    }
}

/// Gives axum's own refusals, which are empty or plain text, the form of ours. Other responses pass unchanged.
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
    (head.headers, Refused::new(head.status, reason)).into_response()
}

async fn text_of(body: Body) -> String {
    String::from_utf8_lossy(&to_bytes(body, REASON_BYTES_MAX).await.unwrap_or_default()).into()
}
