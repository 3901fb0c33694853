//! The built-in features. Each is a function for `App::add`, and uses nothing that a game could not use.

mod chat;
mod levels;
mod parties;

pub use chat::chat;
pub use levels::levels;
pub use parties::parties;
