//! The player's numbers and party, as the panels around the stage show them.

use glam::Vec2;
use serde::Serialize;
use tickwright_client::{Bonuses, Client, Health, Kind, Level, MaxHealth, Name, Pool, Progress, Unit};
use tickwright_data::{Stat, Tables};

use super::names::title;

#[derive(Serialize)]
pub(super) struct LevelProgress {
    level: u32,
    experience: u64,
    /// The progress towards the next level, from 0 to 1.
    share: f32,
    free_points: u32,
}

#[derive(Serialize)]
pub(super) struct Attribute<'a> {
    name: &'a str,
    value: f64,
    /// How much of the value comes from buffs.
    from_buffs: f64,
    /// What one point adds, if points can be spent on this attribute.
    per_point: Option<f32>,
}

/// A resource besides mana.
#[derive(Serialize)]
pub(super) struct ResourceBar<'a> {
    name: &'a str,
    colour: Option<&'a str>,
    points: u32,
    max_points: u32,
}

#[derive(Serialize)]
pub(super) struct PartyMember<'a> {
    name: &'a str,
    /// Absent while the member is out of view.
    seen: Option<MemberStatus>,
}

#[derive(Serialize)]
struct MemberStatus {
    at: Vec2,
    health: u32,
    max_health: u32,
}

impl LevelProgress {
    pub fn of(own: Unit, tables: &Tables) -> Option<Self> {
        let progress: Progress = own.get().filter(|_| !tables.levels.is_empty())?;
        let level = Level::of(own.get());
        let experience = progress.experience;
        let [reached, next] =
            [level - 1, level].map(|index| tables.levels.get(index as usize).map(|row| row.experience));
        let share = reached
            .zip(next)
            .map_or(1.0, |(reached, next)| experience.saturating_sub(reached) as f32 / (next - reached) as f32);
        Some(Self { level, experience, share, free_points: progress.free_points(tables) })
    }
}

impl<'a> Attribute<'a> {
    /// The attributes that are not 0, or that points or buffs change.
    pub fn all(own: Unit, tables: &'a Tables) -> Vec<Self> {
        let bonuses: Option<Bonuses> = own.get();
        let attributes = tables.attributes.iter().filter_map(|(id, attribute)| {
            let value = own.stat(Stat::Attribute(id))?;
            let unbuffed = own.get::<Kind>()?.attribute(id, bonuses.as_ref(), std::iter::empty(), tables)?;
            let per_point = tables.point_values.iter().find(|(listed, _)| *listed == id).map(|&(_, added)| added);
            Some(Self { name: &attribute.id, value, from_buffs: value - unbuffed, per_point })
        });
        attributes.filter(|it| it.value != 0.0 || it.from_buffs != 0.0 || it.per_point.is_some()).collect()
    }
}

impl<'a> PartyMember<'a> {
    /// The leader first.
    pub fn all(client: &'a Client) -> Vec<Self> {
        let mut members: Vec<_> = client.party().iter().map(|name| Self { name, seen: None }).collect();
        if members.is_empty() {
            return members;
        }
        for unit in client.units() {
            let Some(Name(name)) = unit.get() else { continue };
            if let Some(member) = members.iter_mut().find(|member| member.name == name) {
                member.seen = Some(MemberStatus {
                    at: unit.at_m,
                    health: unit.get().map_or(0, |Health(points)| points),
                    max_health: unit.get().map_or(1, |MaxHealth(points)| points),
                });
            }
        }
        members
    }
}

impl<'a> ResourceBar<'a> {
    pub fn all(client: &Client, tables: &'a Tables) -> Vec<Self> {
        let bar = |&Pool { resource, points, max_points }: &Pool| {
            let row = tables.resources.get(resource)?;
            let colour = row.client.get("colour").map(String::as_str);
            Some(Self { name: title(&row.id, &row.client), colour, points, max_points })
        };
        client.pools().iter().filter_map(bar).collect()
    }
}
