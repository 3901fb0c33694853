//! How a call ends: a number for the program, and a sentence for people. No panic gets past here.

use std::{
    cell::RefCell,
    ffi::c_char,
    fmt::{self, Write},
};

use tickwright_client::{Error, data::catch_panic};

use crate::memory::Out;

/// What every function returns: a `TwError` if negative, and otherwise what the function says, or 0.
pub type TwResult = i32;

/// Why a call failed.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TwError {
    /// What was asked for is not there just now, such as a unit that is out of view. Expect it in ordinary play.
    Absent = -1,
    /// The client was never opened, or has left.
    BadHandle = -2,
    /// A pointer is null, text is not UTF-8, a number is out of range, or the game has nothing of that name.
    BadArgument = -3,
    /// The server refused the login or ended the session. The message is for the player.
    Refused = -4,
    /// The server could not be reached, or stopped answering.
    Unreachable = -5,
    /// A token, or something from the server, makes no sense.
    Unreadable = -6,
    /// The library has failed. All that can be done with that client is to leave.
    Internal = -7,
}

thread_local! {
    /// Reused, so that asking in each frame for what is absent allocates nothing.
    static MESSAGE: RefCell<String> = const { RefCell::new(String::new()) };
}

/// An error whose message has been left for [`tw_error_message`].
pub(crate) struct Failure(TwError);

pub(crate) type Result<T = usize> = std::result::Result<T, Failure>;

/// Makes a [`Failure`] from the name of a [`TwError`] and a format.
macro_rules! failure {
    ($error:ident, $($format:tt)+) => {
        $crate::result::Failure::new($crate::TwError::$error, format_args!($($format)+))
    };
}

impl Failure {
    pub fn new(error: TwError, words: fmt::Arguments) -> Self {
        // A thread that is ending may have lost its message already, and the code has to do.
        _ = MESSAGE.try_with(|message| {
            let mut message = message.borrow_mut();
            message.clear();
            message.write_fmt(words)
        });
        Self(error)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Refused(why) => failure!(Refused, "{why}"),
            Error::Unreachable(why) => failure!(Unreachable, "{why}"),
            Error::Unreadable(why) => failure!(Unreadable, "{why}"),
        }
    }
}

/// Runs the body of an exported function.
pub(crate) fn guard(body: impl FnOnce() -> Result) -> TwResult {
    // All that outlives a call is behind a client's lock, which a panic poisons.
    let outcome = catch_panic(body).unwrap_or_else(|cause| Err(failure!(Internal, "the library has a bug: {cause}")));
    outcome
        .and_then(|count| count.try_into().map_err(|_| failure!(Internal, "{count} is more than a result can hold")))
        .unwrap_or_else(|Failure(error)| error as TwResult)
}

/// Writes why this thread's latest failed call did fail.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_error_message(text: *mut c_char, capacity: u32) -> TwResult {
    guard(|| {
        // SAFETY: the crate's contract for arrays.
        let out = unsafe { Out::new(text, capacity) }?;
        Ok(MESSAGE.with_borrow(|message| out.write_text(message)))
    })
}
