//! An authoritative simulation server for action games.
