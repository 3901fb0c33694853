//! The game's tables and maps while a designer edits them.

pub(crate) mod live_content;
pub(crate) mod report;
