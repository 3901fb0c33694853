//! Why a client cannot play.

/// Why a client could not join, or is no longer playing. Each displays as a sentence for the player.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The server refused the login or ended the session, and said why.
    #[error("{0}")]
    Refused(String),
    /// The server could not be reached, or stopped answering.
    #[error("{0}")]
    Unreachable(String),
    /// A token, or something from the server, makes no sense.
    #[error("{0}")]
    Unreadable(String),
}
