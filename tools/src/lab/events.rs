//! Events in a trace's terms: with names for ids, and in one form for the server and for clients.

use bevy_ecs::prelude::*;
use serde::Serialize;
use tickwright_data::{Action, GroupId, SkillId, Tables};
use tickwright_net::Happening;
use tickwright_sim::{
    Arrived, CastEvent, CastPhase, CastRefused, Died, Effect, EffectKind, EventBuffer, Hit, Impact, Reach, UnitId,
};

use super::names::UnitNames;

/// Something that happened.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Event {
    /// What happened.
    #[serde(rename = "type")]
    pub kind: EventKind,
    /// Who did it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// To whom.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    /// The skill that caused it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skill: Option<String>,
    /// The buff that is applied or dispelled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub buff: Option<String>,
    /// The health lost or gained.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amount: Option<u32>,
    /// The damage that shields took instead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub absorbed: Option<u32>,
    /// Why a cast was refused, or the group of an effect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

/// The `type` of an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "docs/lab.md lists them")]
pub enum EventKind {
    WindUp,
    Cast,
    Stopped,
    Refused,
    Damage,
    Heal,
    Death,
    Arrival,
    Impact,
    Area,
    #[serde(untagged)]
    Effect(EffectKind),
}

/// An event in the simulation's own types.
#[derive(Clone, Copy)]
pub(super) enum WorldEvent {
    Cast(CastEvent),
    Refused(CastRefused),
    Hit(Hit),
    Died(Died),
    Arrived(Arrived),
    Impact,
    Effect(Effect),
}

/// The last tick's events. An event that goes to a single unit's owner comes with that unit.
#[derive(Resource, Default)]
pub(super) struct TickEvents(pub Vec<(WorldEvent, Option<UnitId>)>);

/// A world forgets its events as the tick ends, so this system keeps them.
pub(super) fn keep_events(world: &mut World) {
    fn all<E: Copy + Send + Sync + 'static>(
        world: &World,
        world_event: fn(E) -> WorldEvent,
    ) -> Vec<(u64, Reach, WorldEvent)> {
        world
            .resource::<EventBuffer>()
            .of::<E>()
            .map(|(order, reach, &event)| (order, reach, world_event(event)))
            .collect()
    }
    let mut events = [
        all(world, WorldEvent::Cast),
        all(world, WorldEvent::Refused),
        all(world, WorldEvent::Hit),
        all(world, WorldEvent::Died),
        all(world, WorldEvent::Arrived),
        all(world, |_: Impact| WorldEvent::Impact),
        all(world, WorldEvent::Effect),
    ]
    .concat();
    events.sort_by_key(|&(order, ..)| order);
    let owner = |reach| if let Reach::Owner(unit) = reach { Some(unit) } else { None };
    world.get_resource_or_init::<TickEvents>().0 =
        events.into_iter().map(|(_, reach, world_event)| (world_event, owner(reach))).collect();
}

impl WorldEvent {
    pub fn from_client(happening: &Happening) -> Option<Self> {
        (happening.get().map(Self::Cast))
            .or_else(|| happening.get().map(Self::Refused))
            .or_else(|| happening.get().map(Self::Hit))
            .or_else(|| happening.get().map(Self::Died))
            .or_else(|| happening.get().map(Self::Arrived))
            .or_else(|| happening.get().map(|_: Impact| Self::Impact))
            .or_else(|| happening.get().map(Self::Effect))
    }

    /// `receiver` is the unit whose owner got the event. The later phases of a cast are left out.
    pub fn describe(self, receiver: Option<UnitId>, names: &UnitNames, tables: &Tables) -> Option<Event> {
        let event = |kind, from: Option<UnitId>, to: Option<UnitId>, skill: Option<SkillId>| Event {
            kind,
            from: from.map(|unit| names.of(unit)),
            to: to.map(|unit| names.of(unit)),
            skill: skill.and_then(|skill| Some(tables.skills.get(skill)?.id.clone())),
            buff: None,
            amount: None,
            absorbed: None,
            detail: None,
        };
        Some(match self {
            Self::Cast(CastEvent { unit, skill, phase, target, .. }) => {
                let kind = match phase {
                    CastPhase::WindUp => EventKind::WindUp,
                    CastPhase::Release => EventKind::Cast,
                    CastPhase::Stopped => EventKind::Stopped,
                    CastPhase::Channel | CastPhase::Recovery => return None,
                };
                event(kind, Some(unit), target, Some(skill))
            }
            Self::Refused(CastRefused { skill, why }) => {
                Event { detail: Some(why.to_string()), ..event(EventKind::Refused, receiver, None, Some(skill)) }
            }
            Self::Hit(Hit { from, to, skill, is_heal, amount, absorbed, .. }) => {
                let kind = if is_heal { EventKind::Heal } else { EventKind::Damage };
                Event { amount: Some(amount), absorbed, ..event(kind, Some(from), Some(to), skill) }
            }
            Self::Died(Died { unit, killer, skill }) => event(EventKind::Death, Some(killer), Some(unit), skill),
            Self::Arrived(Arrived(unit)) => event(EventKind::Arrival, None, Some(unit), None),
            Self::Impact => event(EventKind::Impact, None, None, None),
            Self::Effect(Effect { kind, caster, target, group, row, .. }) => Event {
                buff: buff_of(group, row, tables).map(String::from),
                detail: tables.groups.get(group).map(|group| group.id.clone()),
                ..event(kind.into(), Some(caster), target, None)
            },
        })
    }
}

/// The buff that a row of a group names.
fn buff_of(group: GroupId, row: u8, tables: &Tables) -> Option<&str> {
    let buff = match tables.groups.get(group)?.rows.get(usize::from(row))?.action {
        Action::Buff { buff } => buff,
        Action::Dispel { buff } | Action::Custom { buff, .. } => buff?,
        _ => return None,
    };
    Some(&tables.buffs.get(buff)?.id)
}

impl From<EffectKind> for EventKind {
    fn from(kind: EffectKind) -> Self {
        match kind {
            // Each unit's damage or healing is a separate `Hit` event.
            EffectKind::Damage | EffectKind::Heal => Self::Area,
            kind => Self::Effect(kind),
        }
    }
}
