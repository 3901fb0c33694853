//! One suite for both databases. `cargo test` runs it on SQLite, and `store/check` on PostgreSQL.

mod characters;
mod commit_failures;
mod commits;
mod deliveries;
mod failover;
#[cfg(unix)]
mod files;
mod harness;
mod ids;
mod leases;
mod names;
mod opening;
mod outages;
mod postgres;
mod random_trades;
mod records;
mod rejections;
mod trading;
