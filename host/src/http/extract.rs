//! The extractors that every route uses to read a request. Their errors name the field, in plain words.

use axum::{
    body::Bytes,
    extract::{FromRequest, FromRequestParts, RawPathParams, Request},
    http::request::Parts,
};
use serde::de::{
    DeserializeOwned,
    value::{MapDeserializer, SeqDeserializer},
};
use serde_json::Value;

use super::{
    error::HttpError,
    field::{Field, FieldError},
};

/// A request's body, which its connection has read within the limits on size and time.
pub(crate) struct RawBody(pub Bytes);

/// A body that is a JSON object. Any content type will do, so that a bare `curl -d` works: the guards stop other sites.
pub(crate) struct JsonBody<T>(pub T);

/// The query's parameters.
pub(crate) struct Params<T>(pub T);

/// The path's parameter, or a tuple of its parameters.
pub(crate) struct PathParams<T>(pub T);

impl<S: Send + Sync> FromRequest<S> for RawBody {
    type Rejection = HttpError;

    async fn from_request(mut request: Request, state: &S) -> Result<Self, HttpError> {
        match request.extensions_mut().remove::<HttpError>() {
            Some(error) => Err(error),
            None => Bytes::from_request(request, state).await.map(Self).map_err(HttpError::bad_request),
        }
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for JsonBody<T> {
    type Rejection = HttpError;

    async fn from_request(request: Request, state: &S) -> Result<Self, HttpError> {
        let RawBody(bytes) = RawBody::from_request(request, state).await?;
        parse_json(&bytes).map(Self)
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequestParts<S> for Params<T> {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, HttpError> {
        let pairs = form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        let fields = pairs.map(|(name, text)| (name.to_string(), Field::from_url(&name, &text)));
        Ok(Self(T::deserialize(MapDeserializer::new(fields))?))
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequestParts<S> for PathParams<T> {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, HttpError> {
        let params = RawPathParams::from_request_parts(parts, state).await;
        let params = params.map_err(|_| HttpError::bad_request("the path: must be UTF-8 text"))?;
        let mut fields: Vec<_> = params.iter().map(|(name, text)| Field::from_url(name, text)).collect();
        let read = match fields.len() {
            1 => T::deserialize(fields.remove(0)),
            _ => T::deserialize(SeqDeserializer::new(fields.into_iter())),
        };
        Ok(Self(read?))
    }
}

impl From<FieldError> for HttpError {
    fn from(error: FieldError) -> Self {
        Self::bad_request(error)
    }
}

fn parse_json<T: DeserializeOwned>(body: &[u8]) -> Result<T, HttpError> {
    match serde_json::from_slice(body) {
        Ok(object @ Value::Object(_)) => Ok(T::deserialize(Field::from_json("the body", object))?),
        Err(error) if !body.trim_ascii().is_empty() => {
            let fault = if error.is_eof() { "it ends too soon," } else { "there is a mistake" };
            let place = format!("line {} column {}", error.line(), error.column());
            Err(HttpError::bad_request(format!("the body: is not JSON: {fault} at {place}")))
        }
        _ => Err(HttpError::bad_request(r#"the body: must be a JSON object, such as {"field": "value"}"#)),
    }
}
