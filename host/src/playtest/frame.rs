//! All that a tab draws in one frame, with every rule already applied. Places are in metres.

use std::time::Duration;

use glam::Vec2;
use serde::Serialize;
use tickwright_client::{
    Allegiance, Body, Buffs, CastPhase, Casting, Client, Cooldown, Endpoint, Health, MaxHealth, MaxMana, Name,
    Projectile, Unit,
};
use tickwright_data::{AimKind, Relation, SkillId, SkillNumber, Tables};

use super::{
    aim,
    character::{Attribute, LevelProgress, PartyMember, ResourceBar},
    names::title,
    visuals::{AreaView, TimedVisuals},
};

/// In a larger crowd, the nearest are drawn.
const UNITS_MAX: usize = 400;

#[derive(Serialize)]
pub(super) struct Frame<'a> {
    /// The tab fetches the map again when either of these changes.
    space: &'a str,
    version: String,
    /// The player's own first.
    units: Vec<UnitView<'a>>,
    /// Where the server last had the player.
    ghost: Vec2,
    /// The unit that a skill for enemies would target.
    target: Option<u64>,
    mana: u32,
    max_mana: u32,
    resources: Vec<ResourceBar<'a>>,
    skills: Vec<SkillSlot<'a>>,
    /// Absent while the player steers another unit.
    growth: Option<LevelProgress>,
    attributes: Vec<Attribute<'a>>,
    party: Vec<PartyMember<'a>>,
    /// Absent while the player lives, and for one who stays dead.
    respawn_ms: Option<u128>,
    /// The corners of the route to a clicked point.
    route: Vec<Vec2>,
    projectiles: Vec<ProjectileView<'a>>,
    areas: Vec<AreaView>,
    barriers: Vec<BarrierView>,
    rtt_ms: Option<f32>,
    corrections: u64,
    latest_correction_m: f32,
}

#[derive(Serialize)]
struct UnitView<'a> {
    id: u64,
    name: String,
    colour: Option<&'a str>,
    at: Vec2,
    radians: f32,
    radius_m: f32,
    relation: Relation,
    /// Such as a trap, a pickup or a chest. It has no health bar.
    is_object: bool,
    is_player: bool,
    health: u32,
    max_health: u32,
    buffs: Vec<BuffView<'a>>,
    cast: Option<CastBar<'a>>,
}

#[derive(Serialize)]
struct BuffView<'a> {
    name: &'a str,
    stacks: u8,
    left_ms: Option<u64>,
}

#[derive(Serialize)]
struct CastBar<'a> {
    name: &'a str,
    /// It rises through a wind-up, and falls through a channel.
    fill: f32,
}

#[derive(Serialize)]
struct SkillSlot<'a> {
    name: &'a str,
    aim: AimKind,
    range_m: f32,
    cost: u32,
    is_affordable: bool,
    /// Absent unless the skill can store several charges.
    charges: Option<u32>,
    wait_ms: u32,
    /// The share of the cooldown that is left.
    share_left: f32,
    /// The level that unlocks it, until it is reached.
    unlocks_at: Option<u32>,
}

#[derive(Serialize)]
struct ProjectileView<'a> {
    at: Vec2,
    /// The way that it flies, unless it homes.
    radians: Option<f32>,
    width_m: Option<f32>,
    colour: Option<&'a str>,
}

#[derive(Serialize)]
struct BarrierView {
    from: Vec2,
    to: Vec2,
    radius_m: f32,
}

impl<'a> Frame<'a> {
    /// Returns `None` until the player's unit is in the world.
    pub fn of(client: &'a Client, visuals: &TimedVisuals, cursor_m: Option<Vec2>) -> Option<Self> {
        let own = client.own()?;
        let tables = client.tables()?;
        let corrections = client.corrections();
        let mut units: Vec<Unit> = client.units().collect();
        let away = |unit: &Unit| unit.at_m.distance_squared(own.at_m);
        units[1..].sort_unstable_by(|a, b| away(a).total_cmp(&away(b)));
        units.truncate(UNITS_MAX);
        let allegiance = own.allegiance();
        let view = |unit: Unit<'a>| {
            let casting = if unit.is_own { client.casting() } else { visuals.casting(unit.id()) };
            UnitView::of(unit, allegiance, casting.and_then(|casting| CastBar::of(casting, tables)), client)
        };
        let barriers = client.barriers().map(|(_, barrier)| BarrierView {
            from: barrier.obstacle.from_cm.as_vec2() / 100.0,
            to: barrier.obstacle.to_cm.as_vec2() / 100.0,
            radius_m: barrier.obstacle.radius_cm as f32 / 100.0,
        });
        Some(Self {
            space: &client.space()?.name,
            version: client.content()?.hash.to_string(),
            units: units.into_iter().map(view).collect(),
            ghost: client.confirmed_m()?,
            target: aim::nearest(client, AimKind::Enemy, cursor_m).map(|unit| unit.0),
            mana: client.mana(),
            max_mana: own.get().map_or(0, |MaxMana(points)| points),
            resources: ResourceBar::all(client, tables),
            // All slots or none, because a missing slot would shift the keys.
            skills: (client.skills().into_iter().map(|it| SkillSlot::of(it, client)).collect::<Option<_>>())
                .unwrap_or_default(),
            growth: LevelProgress::of(own, tables),
            attributes: Attribute::all(own, tables),
            party: PartyMember::all(client),
            respawn_ms: client.respawn_wait().map(|wait| wait.as_millis()),
            route: client.route_m().collect(),
            projectiles: client.projectiles().map(|projectile| ProjectileView::of(projectile, tables)).collect(),
            areas: visuals.areas(client),
            barriers: barriers.collect(),
            rtt_ms: client.session().round_trip().map(|time| time.as_secs_f32() * 1e3),
            corrections: corrections.count,
            latest_correction_m: corrections.latest_m,
        })
    }
}

impl<'a> UnitView<'a> {
    fn of(unit: Unit<'a>, viewer: Allegiance, cast: Option<CastBar<'a>>, client: &'a Client) -> Self {
        let Buffs(buffs) = unit.get().unwrap_or_default();
        let buff_views = buffs.iter().filter_map(|held| {
            let game = &client.content()?.game;
            let row = game.tables.buffs.get(held.buff)?;
            let ticks_left = held.ticks_left(client.session().tick()?);
            let left_ms = ticks_left.map(|ticks| ticks * 1000 / u64::from(game.settings.tick_hz));
            Some(BuffView { name: title(&row.id, &row.client), stacks: held.stacks, left_ms })
        });
        Self {
            id: unit.id().0,
            name: name_of(unit),
            colour: unit.row().and_then(|row| row.client.get("colour")).map(String::as_str),
            at: unit.at_m,
            radians: unit.facing_radians,
            radius_m: unit.get().map_or(0.0, |Body { radius_cm }| f32::from(radius_cm) / 100.0),
            relation: unit.relation_to(viewer),
            is_object: !unit.is_targetable() && unit.row().is_some_and(|row| row.speed_cm_per_s == 0),
            is_player: unit.get::<Name>().is_some(),
            health: unit.get().map_or(0, |Health(points)| points),
            max_health: unit.get().map_or(1, |MaxHealth(points)| points),
            buffs: buff_views.collect(),
            cast,
        }
    }
}

impl<'a> ProjectileView<'a> {
    fn of(Projectile { at_m, effect }: Projectile, tables: &'a Tables) -> Self {
        let row = tables.groups.get(effect.group).and_then(|group| group.rows.get(usize::from(effect.row)));
        Self {
            at: at_m,
            radians: effect.heading.map(|heading| heading.direction().to_angle() as f32),
            width_m: row.and_then(|row| row.shape.width_cm).map(|cm| f32::from(cm) / 100.0),
            colour: row.and_then(|row| row.client.get("colour")).map(String::as_str),
        }
    }
}

impl<'a> CastBar<'a> {
    fn of(Casting { skill, phase, progress }: Casting, tables: &'a Tables) -> Option<Self> {
        let fill = match phase {
            CastPhase::WindUp => progress,
            CastPhase::Channel => 1.0 - progress,
            CastPhase::Release | CastPhase::Recovery | CastPhase::Stopped => return None,
        };
        tables.skills.get(skill).map(|row| Self { name: title(&row.id, &row.client), fill })
    }
}

impl<'a> SkillSlot<'a> {
    fn of(pressed: SkillId, client: &'a Client) -> Option<Self> {
        let unlocked = client.cooldown(pressed);
        let locked = Cooldown { skill: pressed, charges: 0, wait: Duration::ZERO };
        let Cooldown { skill, charges, wait } = unlocked.unwrap_or(locked);
        let row = client.tables()?.skills.get(skill)?;
        let wait_ms = wait.as_millis() as u32;
        let whole_ms =
            client.skill_number(row, if charges == 0 { SkillNumber::CooldownMs } else { SkillNumber::GcdMs });
        Some(Self {
            name: title(&row.id, &row.client),
            aim: row.aim,
            range_m: row.range_cm as f32 / 100.0,
            cost: client.skill_number(row, SkillNumber::Cost),
            is_affordable: unlocked.is_some() && client.can_pay(row),
            unlocks_at: unlocked.is_none().then_some(row.level),
            charges: (row.charges > 1).then_some(charges),
            wait_ms,
            share_left: wait_ms as f32 / whole_ms.max(wait_ms).max(1) as f32,
        })
    }
}

/// A unit's own name, or else the title of its row.
pub(super) fn name_of(unit: Unit) -> String {
    let of_row = || unit.row().map(|row| title(&row.id, &row.client).into());
    unit.get().map(|Name(name)| name).or_else(of_row).unwrap_or_default()
}
