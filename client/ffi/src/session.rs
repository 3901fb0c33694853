//! A client's life, and how its link is doing.

use std::{mem::MaybeUninit, time::Duration};

use tickwright_client::Endpoint;

use crate::{
    TwClient, TwResult, TwSurprise, TwTransport,
    handles::{close, with_entry},
    memory::put,
    result::guard,
};

/// Rises with every change to a function or a struct.
pub const TW_ABI_VERSION: TwResult = 1;

/// How far a client has got.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TwState {
    /// The player is on the way into the world.
    Joining,
    /// The player has a unit, and inputs move it.
    Playing,
    /// It has lost touch with the server, and is getting back in by itself.
    Reconnecting,
}

/// How the link is doing.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct TwLink {
    /// The tick of the newest snapshot.
    pub tick: u64,
    /// For how many ticks a snapshot has come.
    pub snapshot_count: u64,
    /// How many snapshots have moved the prediction.
    pub correction_count: u64,
    /// How far the last of them did.
    pub latest_correction_m: f32,
    /// The furthest that one did.
    pub largest_correction_m: f32,
    /// What the last is put down to.
    pub latest_correction_cause: TwSurprise,
    /// Smoothed, and without the time that the server held each packet. 0 until it has been measured.
    pub round_trip_ms: f32,
    /// How far behind the newest snapshot other units are drawn.
    pub interpolation_delay_ms: f32,
    /// How fast the game is running: 1, unless the console has slowed or paused it.
    pub pace: f32,
    /// Ticks a second. 0 until the tables have come.
    pub tick_hz: u32,
    /// 0 until the tables and maps have come. It rises with each reload, after which to read them again.
    pub edition: u32,
    /// The kind of socket that is in use, or is being tried.
    pub transport: TwTransport,
}

/// Gives the `TW_ABI_VERSION` of the library, which has to be that of the header.
#[unsafe(no_mangle)]
pub extern "C" fn tw_abi_version() -> TwResult {
    TW_ABI_VERSION
}

/// Reads what has come, takes the steps that are due and sends them, and gives a `TwState`. It never blocks.
///
/// Call it once a frame, at any frame rate, after setting the input. It fails if joining has failed or the session is
/// over, and goes on failing.
#[unsafe(no_mangle)]
pub extern "C" fn tw_update(client: TwClient) -> TwResult {
    with_entry(client, |entry| {
        let outcome = entry.driver.drive();
        entry.documents.follow(&entry.driver);
        entry.unpacked.follow(&entry.driver);
        outcome?;
        Ok(match (entry.driver.is_reconnecting(), entry.driver.is_playing()) {
            (true, _) => TwState::Reconnecting,
            (false, true) => TwState::Playing,
            (false, false) => TwState::Joining,
        } as usize)
    })
}

/// Sets how long it goes on reconnecting before `tw_update` fails: 30 s, unless changed.
#[unsafe(no_mangle)]
pub extern "C" fn tw_set_patience(client: TwClient, patience_ms: u32) -> TwResult {
    with_entry(client, |entry| {
        entry.driver.set_patience(Duration::from_millis(patience_ms.into()));
        Ok(0)
    })
}

/// Reads how the link is doing.
#[unsafe(no_mangle)]
pub extern "C" fn tw_link(client: TwClient, link: Option<&mut MaybeUninit<TwLink>>) -> TwResult {
    with_entry(client, |entry| {
        let client = &entry.driver;
        let session = client.session();
        let corrections = client.corrections();
        put(link, || {
            Ok(TwLink {
                tick: session.tick().unwrap_or(0),
                snapshot_count: session.snapshot_count(),
                correction_count: corrections.count,
                latest_correction_m: corrections.latest_m,
                largest_correction_m: corrections.largest_m,
                latest_correction_cause: corrections.latest_cause.into(),
                round_trip_ms: session.round_trip().unwrap_or_default().as_secs_f32() * 1000.0,
                interpolation_delay_ms: client.interpolation_delay().as_secs_f32() * 1000.0,
                pace: session.pace(),
                tick_hz: client.content().map_or(0, |content| content.game.settings.tick_hz),
                edition: entry.documents.edition,
                transport: client.transport().into(),
            })
        })
    })
}

/// Leaves the game and frees the client. Every client needs it, even one that has failed.
#[unsafe(no_mangle)]
pub extern "C" fn tw_leave(client: TwClient) -> TwResult {
    guard(|| close(client))
}
