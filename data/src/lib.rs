//! Tickwright's game files, compiled to one validated value.
