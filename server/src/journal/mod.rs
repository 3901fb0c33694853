//! The journal: everything that changed the server, in order, so that a recovery or a replay can do it all again.
//!
//! ```text
//! tick thread -> a Page for each tick -> journal thread -> segment file, synced -> the store may write that tick
//!                                                       -> recording
//! ```
//!
//! A checkpoint begins each segment. The images of its spaces are spread over the ticks that follow, so that no one tick
//! pays for all of them. Once the last is on disk, the segments before are deleted.

#![allow(missing_docs, reason = "it is for the host and the tools, and games do not see it")]

mod builder;
mod file;
mod page;

pub(crate) use builder::JournalBuilder;
pub use file::{FRAME_BYTES_MAX, Header, PageReader};
pub(crate) use page::{Checkpoint, Entry};
pub use page::{OnSynced, Page};
