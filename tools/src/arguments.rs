//! Parsers for options that several commands have.

use tickwright_server::PLAYERS_MAX;

/// Parses a number of players.
pub fn player_count() -> clap::builder::RangedU64ValueParser<usize> {
    (1..=PLAYERS_MAX as u64).into()
}
