//! What has happened since the last frame. The built-in events are structs, and a game's own are read by path.

use tickwright_client::{
    Arrived, CastEvent, CastRefused, Died, Effect, Event, Happening, Hit, Impact, LevelledUp, Notice, UnitId,
    data::Area,
};

use crate::{
    TwChannel, TwClient, TwEffectKind, TwPhase, TwRefusal, TwResult, TwRow, TwVector,
    handles::with_client,
    memory::{Out, row_of},
};

/// What an event tells, and so which member of its `data` is set. Paths are for `tw_text` with `TW_OF_EVENT`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TwEventKind {
    /// `unit` came into view. The player's own is the first.
    Entered,
    /// `unit` went out of view, or out of the world.
    Left,
    /// The player is in another space, or on a changed map. Every unit has left, and their ids mean nothing here.
    ChangedSpace,
    /// The player's own unit is now `unit`: they have taken control of it, or control their character again.
    TookOver,
    /// The client fell too far behind, and missed some events. The state of units is still right.
    Resynchronised,
    /// `unit` joined the world, or came back to life.
    Arrived,
    /// `cast`: a unit's cast has entered a phase.
    Cast,
    /// `cast_refused`: the player's cast did not happen.
    CastRefused,
    /// `effect`: a row of the `effects` table, to draw.
    Effect,
    /// `hit`: damage or healing.
    Hit,
    /// `impact`: an aimed projectile has ended early.
    Impact,
    /// `death`: a unit has died.
    Died,
    /// `level_up`: a unit has reached a higher level.
    LevelledUp,
    /// Something was said on `channel`. The paths are "Chat.from", "Chat.text" and, for a group, "Chat.channel.group".
    Chat,
    /// The character at the path "Invited" asks the player into their party.
    Invited,
    /// The player's party has changed.
    Party,
    /// A request was not granted, or a portal not taken. The path "Refused" says why.
    Refused,
    /// The player has not been let in yet. The path "Waiting" says why.
    Waiting,
    /// One of the game's own events. `tw_name` gives its type, with which its paths begin.
    Custom,
}

/// Something that a game is told once.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TwEvent {
    /// When it happened, for an event of the world. Otherwise 0.
    pub tick: u64,
    /// Only the member that `kind` names is set.
    pub data: TwEventData,
    /// What it tells.
    pub kind: TwEventKind,
    /// Its place in the list, which is its id for `TW_OF_EVENT`.
    pub index: u32,
}

/// The details of an event.
#[repr(C)]
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "`TwEventKind` says which is for what")]
pub union TwEventData {
    pub unit: u64,
    pub cast: TwCast,
    pub cast_refused: TwCastRefused,
    pub effect: TwEffect,
    pub hit: TwHit,
    pub impact: TwImpact,
    pub death: TwDeath,
    pub level_up: TwLevelUp,
    pub channel: TwChannel,
}

/// A unit's cast has entered a phase. The skill's row has its "animation".
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TwCast {
    /// The caster.
    pub unit: u64,
    /// The unit that it is aimed at, or 0.
    pub target: u64,
    /// What it is casting.
    pub skill: TwRow,
    /// The phase.
    pub phase: TwPhase,
    /// How long the phase is to take.
    pub duration_ms: u32,
}

/// The player's cast did not happen.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TwCastRefused {
    /// The skill.
    pub skill: TwRow,
    /// Why not.
    pub why: TwRefusal,
}

/// The shape of an effect.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TwArea {
    /// It has none.
    None,
    /// `reach_m` around its place.
    Circle,
    /// `reach_m` along its direction, and `opening_radians` wide in all.
    Cone,
    /// `reach_m` long, and `width_m` wide.
    Line,
}

/// An effect, with all that it takes to draw it. Damage or healing without an area is told by its hit alone.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TwEffect {
    /// Whose it is.
    pub caster: u64,
    /// The unit that it is on, that it homes on, or that it summoned; or 0.
    pub target: u64,
    /// What it does.
    pub kind: TwEffectKind,
    /// Its group in the `effects` table.
    pub group: TwRow,
    /// Its place in the group, from 0. The group's path "rows.0.client.NAME" is a column of the first.
    pub row: u32,
    /// The centre of a circle or wall, or where a cone, line, projectile or flight starts.
    pub place_m: TwVector,
    /// The way that it points, of length 1; or zero.
    pub direction: TwVector,
    /// Where a flight or an aimed projectile is to end.
    pub end_m: TwVector,
    /// Its shape.
    pub area: TwArea,
    /// The radius of a circle or cone, or the length of a line.
    pub reach_m: f32,
    /// Of a line.
    pub width_m: f32,
    /// Of a cone.
    pub opening_radians: f32,
    /// How long until it starts.
    pub delay_ms: u32,
    /// How long it repeats, stands, lasts or flies; or 0.
    pub duration_ms: u32,
    /// The number of a projectile that something can stop, for its impact; or -1.
    pub shot: i32,
    /// Whether `place_m` is set. If not, the effect is on its target.
    pub has_place: bool,
    /// Whether `end_m` is set.
    pub has_end: bool,
}

/// Damage or healing.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TwHit {
    /// Who did it.
    pub from: u64,
    /// To whom.
    pub to: u64,
    /// The group of the effect.
    pub group: TwRow,
    /// The skill that it goes back to, or `TW_NO_ROW`.
    pub skill: TwRow,
    /// The health lost or gained.
    pub amount: u32,
    /// The damage that shields took instead.
    pub absorbed: u32,
    /// Whether it gave health.
    pub is_heal: bool,
}

/// An aimed projectile has ended early, at a unit or a barrier.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TwImpact {
    /// Where.
    pub at_m: TwVector,
    /// Which one.
    pub shot: i32,
}

/// A unit has died.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TwDeath {
    /// Who.
    pub unit: u64,
    /// Who gets the credit: whoever struck the last blow, or their summoner.
    pub killer: u64,
    /// The skill that the blow goes back to, or `TW_NO_ROW`.
    pub skill: TwRow,
}

/// A unit has reached a higher level.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TwLevelUp {
    /// Who.
    pub unit: u64,
    /// Its new level.
    pub level: u32,
}

/// Lists what the last `tw_update` brought, in order. The list stays until the next, so it can be read again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_events(client: TwClient, events: *mut TwEvent, capacity: u32) -> TwResult {
    with_client(client, |client| {
        // SAFETY: the crate's contract for arrays.
        let out = unsafe { Out::new(events, capacity) }?;
        Ok(out.write_all(client.events().iter().zip(0..).map(|(event, index)| TwEvent::new(event, index))))
    })
}

const NO_DATA: TwEventData = TwEventData { unit: 0 };

impl TwEvent {
    fn new(event: &Event, index: u32) -> Self {
        let (kind, data) = match *event {
            Event::Entered(UnitId(unit)) => (TwEventKind::Entered, TwEventData { unit }),
            Event::Left(UnitId(unit)) => (TwEventKind::Left, TwEventData { unit }),
            Event::TookOver(UnitId(unit)) => (TwEventKind::TookOver, TwEventData { unit }),
            Event::ChangedSpace => (TwEventKind::ChangedSpace, NO_DATA),
            Event::Resynchronised => (TwEventKind::Resynchronised, NO_DATA),
            Event::Notice(ref notice) => read_notice(notice),
            Event::Happened(ref happening) => read_happening(happening),
        };
        Self { tick: if let Event::Happened(happening) = event { happening.tick } else { 0 }, data, kind, index }
    }
}

fn read_notice(notice: &Notice) -> (TwEventKind, TwEventData) {
    match notice {
        Notice::Chat { channel, .. } => (TwEventKind::Chat, TwEventData { channel: channel.into() }),
        Notice::Invited(_) => (TwEventKind::Invited, NO_DATA),
        Notice::Party(_) => (TwEventKind::Party, NO_DATA),
        Notice::Refused(_) => (TwEventKind::Refused, NO_DATA),
        Notice::Waiting(_) => (TwEventKind::Waiting, NO_DATA),
        _ => unreachable!("the session keeps the other notices to itself"),
    }
}

fn read_happening(happening: &Happening) -> (TwEventKind, TwEventData) {
    if let Some(Hit { from, to, group, skill, is_heal, amount, absorbed }) = happening.get() {
        let group = row_of(group);
        let skill = row_of(skill);
        let absorbed = absorbed.unwrap_or(0);
        let hit = TwHit { from: from.0, to: to.0, group, skill, amount, absorbed, is_heal };
        (TwEventKind::Hit, TwEventData { hit })
    } else if let Some(CastEvent { unit, skill, phase, duration_ms, target }) = happening.get() {
        let unit = unit.0;
        let target = target.unwrap_or(UnitId::NONE).0;
        let cast = TwCast { unit, target, skill: row_of(skill), phase: phase.into(), duration_ms };
        (TwEventKind::Cast, TwEventData { cast })
    } else if let Some(effect) = happening.get::<Effect>() {
        (TwEventKind::Effect, TwEventData { effect: effect.into() })
    } else if let Some(Impact { shot, at_cm }) = happening.get() {
        (TwEventKind::Impact, TwEventData { impact: TwImpact { at_m: TwVector::from_cm(at_cm), shot: shot.into() } })
    } else if let Some(CastRefused { skill, why }) = happening.get() {
        let cast_refused = TwCastRefused { skill: row_of(skill), why: why.into() };
        (TwEventKind::CastRefused, TwEventData { cast_refused })
    } else if let Some(Died { unit, killer, skill }) = happening.get() {
        (TwEventKind::Died, TwEventData { death: TwDeath { unit: unit.0, killer: killer.0, skill: row_of(skill) } })
    } else if let Some(Arrived(UnitId(unit))) = happening.get() {
        (TwEventKind::Arrived, TwEventData { unit })
    } else if let Some(LevelledUp { unit, level }) = happening.get() {
        (TwEventKind::LevelledUp, TwEventData { level_up: TwLevelUp { unit: unit.0, level } })
    } else {
        (TwEventKind::Custom, NO_DATA)
    }
}

impl From<Effect> for TwEffect {
    fn from(effect: Effect) -> Self {
        let (area, reach_cm, width_cm, degrees) = match effect.area {
            None => (TwArea::None, 0, 0, 0),
            Some(Area::Circle { radius_cm }) => (TwArea::Circle, radius_cm, 0, 0),
            Some(Area::Cone { radius_cm, degrees }) => (TwArea::Cone, radius_cm, 0, degrees),
            Some(Area::Line { length_cm, width_cm }) => (TwArea::Line, length_cm, width_cm, 0),
        };
        Self {
            caster: effect.caster.0,
            target: effect.target.unwrap_or(UnitId::NONE).0,
            kind: effect.kind.into(),
            group: row_of(effect.group),
            row: effect.row.into(),
            place_m: effect.place_cm.map(TwVector::from_cm).unwrap_or_default(),
            direction: effect.heading.map(|heading| heading.direction().as_vec2().into()).unwrap_or_default(),
            end_m: effect.end_cm.map(TwVector::from_cm).unwrap_or_default(),
            area,
            reach_m: reach_cm as f32 / 100.0,
            width_m: width_cm as f32 / 100.0,
            opening_radians: (degrees as f32).to_radians(),
            delay_ms: effect.delay_ms.unwrap_or(0),
            duration_ms: effect.duration_ms.unwrap_or(0),
            shot: effect.shot.map_or(-1, i32::from),
            has_place: effect.place_cm.is_some(),
            has_end: effect.end_cm.is_some(),
        }
    }
}
