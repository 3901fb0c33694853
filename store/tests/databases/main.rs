//! One suite for both databases. `cargo test` runs it on SQLite, and `store/check` on PostgreSQL.

mod characters;
mod failover;
#[cfg(unix)]
mod files;
mod harness;
mod leases;
mod names;
mod opening;
mod outages;
mod postgres;
mod records;
mod rejections;
