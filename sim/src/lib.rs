//! Tickwright's deterministic world.
//!
//! A [`Space`] is one bevy_ecs world on one map. Its next state is a function of its present state, the
//! [`Command`]s applied to it and a seeded generator: nothing here reads a clock, a socket or a file.
//! [`Rules`] says which systems run and what is saved, for built-in features and a game's own alike.
//!
//! A unit's step is also a plain function, [`Actor::act`], which a client calls to predict exactly what the server
//! will do.

mod actor;
mod character;
mod clock;
mod combat;
mod command;
mod commits;
mod control;
mod editions;
mod events;
mod gates;
mod grid;
mod growth;
mod instance;
mod interest;
mod mind;
mod movement;
mod outgoing;
mod portals;
mod records;
mod restage;
mod rules;
mod save;
mod scripting;
mod sleep;
mod space;
mod state;
mod terrain;
mod unit;

pub use actor::{
    Actor, Aim, BANK_MS, Cast, CastPhase, Drift, FlightEnd, Forecast, INPUT_LEAD_MS_MAX, Input, InputQueue, Moment,
    Order, Pace, Readiness, Referee, Refusal, Stance, StepEvent, Surroundings, TakenStep, Upcoming, landing_place,
};
pub use character::{Character, Delivered, Json, KeptBuff, Mount, Pet, PlayerInfo, Unsaved};
pub use clock::{Clock, Tick};
pub use combat::{
    BUFFS_PER_UNIT_MAX, Buff, Buffs, CastEvent, CastRefused, Died, Effect, Ending, Hidden, Hit, Impact, Respawning,
    choose_skill, predict_projectiles,
};
pub use command::{Command, CommandError, NewUnit};
pub use commits::{Commit, Commits, Committed, SentCommit};
pub use control::Steering;
pub(crate) use control::{release_control, take_control};
pub use editions::Editions;
pub use events::{EventBuffer, Herald, Reach};
pub use growth::{Level, LevelledUp, Progress, Spent};
pub use instance::Instance;
pub use interest::{Cell, HYSTERESIS_CM, InterestGrid};
pub use movement::{
    Barrier, Body, FINE_PER_CM, Facing, Gait, Goal, Heading, Motion, Obstacle, Position, QUARTERS_PER_TICK,
    REWIND_MS_MAX, Solids, Speed, Walk, Walker, covered_cm, nearness, step,
};
pub use outgoing::{Outgoing, OutgoingQueue, TransferTo};
pub use records::{Receipt, Records};
pub use rules::{Phase, Rule, Rules, Stopwatch, Untimed};
pub use save::{GradualSave, LoadError, SavedParts, SavedSpace};
pub use scripting::{
    Damaged, Envelope, GameEvent, Joined, Killed, Left, Opened, Orders, Performed, Progressed, Rows, Sent,
    TablesChanged, Timers, Units, Used,
};
pub use sleep::{Asleep, Sightings, Watched};
pub use space::{Random, Space, Stage};
pub(crate) use state::Parts;
pub use terrain::{ROUTE_BODY_SIZES_MAX, ROUTE_WORK_MAX, Search, Terrain, Walls};
pub use tickwright_data::EffectKind;
pub use unit::{
    Allegiance, Arrived, Bonus, Bonuses, Health, Kind, Loadout, Mana, MaxHealth, MaxMana, Modifier, Name, OfPlayer,
    Pool, Pools, Roster, Side, Stats, Summoner, Team, TeamRules, UnitId,
};

/// Adding a game's own handlers, tables and saved components to [`Rules`].
pub mod register {
    pub use crate::character::{
        components::{migration, saved_component},
        deliveries::goods,
    };
    pub use crate::scripting::{
        handlers::{on, verb},
        messages::{envelope, message},
        rows::table,
        timers::{every, timer},
    };
}
