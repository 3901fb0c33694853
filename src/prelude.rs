//! What most of a game's code needs: `use tickwright::prelude::*`.

// The derives of components and resources look for this name.
pub use bevy_ecs;
pub use bevy_ecs::prelude::{Bundle, Component, Has, In, Mut, Query, Res, ResMut, Resource, With, Without, World};
pub use bevy_ecs::{
    prelude::{DetectChanges, DetectChangesMut},
    system::SystemParam,
};
pub use glam::{IVec2, Vec2};
pub use rand::RngExt;
pub use serde::{Deserialize, Serialize};
pub use tickwright_client::Target;
pub use tickwright_data::{Action, BuffName, EffectRow, GroupName, RowName, SkillName, UnitName};
pub use tickwright_net::{Audience, Conditions, Ticket, packed, wire::Callable};
pub use tickwright_server::{
    Answers, BackendCall, BackendCaller, Call, Caller, Deferred,
    realm::{ForPlayer, Groups, LoggedIn, LoggedOut, Players, RealmOrders, To},
};
pub use tickwright_sim::{
    Bonuses, Clock, Command, Commit, Commits, Committed, Damaged, Delivered, Died, Editions, Health, Herald, Instance,
    Joined, Kind, Left, Mana, MaxHealth, MaxMana, Modifier, Name, NewUnit, Opened, Orders, Performed, Phase,
    PlayerInfo, Position, Progress, Random, Reach, Records, Rows, Sent, Side, Stage, Team, Tick, Timers, UnitId, Units,
    Used,
};

pub use crate::{App, Harness};
