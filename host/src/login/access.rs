//! Who may play on a server.

use axum::http::{HeaderMap, StatusCode};

use crate::http::{error::HttpError, guard};

/// Who may play.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Programs and pages of this machine, as guests or with tokens.
    ThisMachine,
    /// Anyone who has a token from the game's backend.
    TokenHolders,
    /// Anyone.
    Guests,
}

impl Access {
    /// Whether a request may open a WebSocket, and whether a page may read its answer.
    ///
    /// The players' port uses no cookies, so a foreign page can do no more than any other program.
    pub(crate) fn admit_page(self, headers: &HeaderMap) -> Result<(), HttpError> {
        const ADVICE: &str = "players from elsewhere need a server started with --public or --guests";
        match self {
            Self::ThisMachine => guard::require_local(headers).map_err(|error| error.with_advice(ADVICE)),
            Self::TokenHolders | Self::Guests => Ok(()),
        }
    }

    pub(crate) fn admit_guest(self, headers: &HeaderMap) -> Result<(), HttpError> {
        const ADVICE: &str = "guests from elsewhere need a server started with --guests";
        match self {
            Self::ThisMachine => guard::require_local(headers).map_err(|error| error.with_advice(ADVICE)),
            Self::TokenHolders => {
                Err(HttpError::new(StatusCode::FORBIDDEN, "this server takes no guests unless started with --guests"))
            }
            Self::Guests => Ok(()),
        }
    }
}
