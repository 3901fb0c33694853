//! The JSON bodies with which a player gets a connect token over HTTP.

use serde::{Deserialize, Serialize};

/// The body of `POST /login`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GuestLogin {
    /// The character's name.
    pub name: String,
    /// The character belongs to the secret of its first login.
    pub secret: String,
}

/// The answer to a login, or to a backend's request for a token.
#[derive(Clone, Serialize, Deserialize)]
pub struct TokenGrant {
    /// A netcode connect token, in base64.
    pub token: String,
}

/// The body of every answer that is not a success.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Refusal {
    /// Why, in words for a person.
    pub error: String,
}
