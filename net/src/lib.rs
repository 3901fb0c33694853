//! Tickwright's wire format, replication and transport.
