//! The game's tables and maps while a designer edits them.

pub(crate) mod catalogue;
pub(crate) mod report;
