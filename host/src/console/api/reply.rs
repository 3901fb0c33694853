//! Parts of answers that several routes share.

use axum::{Json, http::StatusCode};
use serde_json::{Value, json};

use crate::http::error::HttpError;

pub(super) type Outcome = Result<Json<Value>, HttpError>;

pub(super) fn done() -> Json<Value> {
    Json(json!({}))
}

pub(super) fn require(is_valid: bool, otherwise: impl ToString) -> Result<(), HttpError> {
    if is_valid { Ok(()) } else { Err(HttpError::bad_request(otherwise)) }
}

pub(super) fn not_found(what: impl ToString) -> HttpError {
    HttpError::new(StatusCode::NOT_FOUND, what)
}

pub(super) fn metres(cm: glam::IVec2) -> [f64; 2] {
    (cm.as_dvec2() / 100.0).into()
}
