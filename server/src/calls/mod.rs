//! Calls: requests with one answer each, from a client or from the game's backend.

mod handlers;
mod pending;

pub use handlers::{Answers, BackendCall, BackendCaller, BackendReply, Call, Caller, Deferred, Reply};
pub(crate) use handlers::{add_call, add_endpoint, call_bytes, endpoint_message};
pub use pending::CallError;
pub(crate) use pending::{Origin, PendingCalls, Respond};
