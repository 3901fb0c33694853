//! Tickwright's client: prediction, interpolation and clock.
//!
//! A game loop at any frame rate connects once, and then in each frame sets its input, updates, and reads units
//! and events:
//!
//! ```no_run
//! # #[cfg(feature = "connection")] {
//! use tickwright_client::{Connection, Vec2};
//!
//! let mut game = Connection::guest("127.0.0.1:7777", "ada", "a secret of her own")?;
//! loop {
//!     game.walk(Vec2::X);
//!     game.update()?;
//!     for event in game.events() {
//!         println!("{event:?}");
//!     }
//!     for unit in game.units() {
//!         println!("{:?} is at {}", unit.id(), unit.at_m);
//!     }
//! }
//! # }
//! # Ok::<(), tickwright_client::Error>(())
//! ```
//!
//! It is built in layers, and only the last does any I/O:
//!
//! | layer | adds |
//! |---|---|
//! | [`Session`] | the handshake, acks, the clock, and numbered inputs |
//! | [`Client`] | the units in view, prediction and interpolation |
//! | `Encrypted` | netcode, around either of those |
//! | `ConnectionDriver` | logging in, fetching content, reconnecting and choosing a transport, as I/O requests for its host |
//! | `Connection` | HTTP, UDP or WebSocket, and the system's clock |

mod actions;
mod blend;
mod casting;
mod client;
mod clock;
#[cfg(feature = "connection")]
mod connection;
#[cfg(feature = "netcode")]
mod connection_driver;
#[cfg(feature = "netcode")]
mod encrypted;
mod error;
mod interpolation;
#[cfg(feature = "netcode")]
mod io_request;
#[cfg(feature = "connection")]
mod lobby;
#[cfg(feature = "netcode")]
mod login;
mod prediction;
mod projectiles;
mod requests;
mod route;
mod session;
#[cfg(feature = "connection")]
mod socket;
mod steps;
mod stream;
#[cfg(feature = "connection")]
mod tls;
mod unit;

pub use casting::{Casting, Cooldown, Target};
pub use client::Client;
pub use error::Error;
pub use glam::Vec2;
pub use prediction::{Corrections, Surprise};
pub use projectiles::Projectile;
pub use session::{Endpoint, Session};
pub use tickwright_data as data;
pub use tickwright_net::{
    Content, Event, Happening, Replica, packed,
    wire::{Answered, Callable, Channel, Notice, Request, Value},
};
pub use tickwright_sim::{
    Allegiance, Arrived, Barrier, Body, Bonuses, Buff, Buffs, CastEvent, CastPhase, CastRefused, Died, Effect,
    EffectKind, Facing, Forecast, Gait, Goal, Heading, Health, Hit, Impact, Input, Kind, Level, LevelledUp, Mana,
    MaxHealth, MaxMana, Name, OfPlayer, Pool, Pools, Progress, Refusal, Side, Speed, Stance, Steering, Summoner, Team,
    UnitId, Walk,
};
pub use unit::Unit;
#[cfg(feature = "connection")]
pub use {
    connection::Connection,
    lobby::Lobby,
    socket::{Socket, open_socket},
    tls::http_config,
};
#[cfg(feature = "netcode")]
pub use {
    connection_driver::ConnectionDriver,
    encrypted::Encrypted,
    io_request::{Destination, Fetch, Fetched, IoRequest, Reply},
    login::{Login, Transport, decode_token},
};
