//! Visuals that last for a while after an event: other units' cast bars, and areas.
//!
//! They are timed in ticks, so they slow and pause with the game.

use glam::Vec2;
use rustc_hash::FxHashMap;
use serde::Serialize;
use tickwright_client::{CastEvent, CastPhase, Casting, Client, Effect, EffectKind, Endpoint, Event, UnitId};
use tickwright_data::{Area, Relation, Who};
use tickwright_sim::Tick;

/// How long an area that acts once is shown.
const FLASH_MS: u32 = 350;
/// Past this, new areas go undrawn.
const AREAS_MAX: usize = 1024;

#[derive(Default)]
pub(super) struct TimedVisuals {
    /// Each cast, with the tick of its event.
    casts: FxHashMap<UnitId, (CastEvent, Tick)>,
    areas: Vec<(Effect, Tick)>,
    time: Time,
}

#[derive(Clone, Copy, Default)]
struct Time {
    tick: Tick,
    tick_hz: u32,
}

/// An area as it is drawn.
#[derive(Serialize)]
pub(super) struct AreaView {
    at: Vec2,
    radians: f32,
    #[serde(flatten)]
    shape: Shape,
    tone: Tone,
    /// Whether it is only a warning so far.
    is_pending: bool,
    /// From 1, down to 0 as it ends.
    strength: f32,
}

#[derive(Serialize)]
#[serde(tag = "shape", rename_all = "snake_case")]
enum Shape {
    Sector { radius_m: f32, degrees: u32 },
    Line { length_m: f32, width_m: f32 },
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Tone {
    /// It heals, or is for its caster's allies.
    Help,
    /// An attack that cannot hurt the player.
    Attack,
    /// An enemy's attack.
    Danger,
}

impl TimedVisuals {
    /// Adds the events of the client's last update, and drops expired visuals.
    pub fn update(&mut self, client: &Client) {
        if client.events().iter().any(|event| matches!(event, Event::ChangedSpace)) {
            *self = Self::default();
        }
        let Some((tick, content)) = client.session().tick().zip(client.content()) else { return };
        let time = Time { tick, tick_hz: content.game.settings.tick_hz };
        self.time = time;
        for event in client.events() {
            let Event::Happened(happening) = event else { continue };
            if let Some(cast) = happening.get::<CastEvent>() {
                self.casts.insert(cast.unit, (cast, happening.tick));
            } else if let Some(effect @ Effect { area: Some(_), .. }) = happening.get()
                && effect.kind != EffectKind::Wall
                && self.areas.len() < AREAS_MAX
            {
                self.areas.push((effect, happening.tick));
            }
        }
        self.casts.retain(|_, (cast, began)| time.ms_since(*began) < cast.duration_ms as f32);
        self.areas.retain(|(effect, began)| time.ms_since(*began) < life_ms(effect));
    }

    /// Another unit's cast under way.
    pub fn casting(&self, unit: UnitId) -> Option<Casting> {
        let &(CastEvent { skill, phase, duration_ms, .. }, began) = self.casts.get(&unit)?;
        let progress = self.time.ms_since(began) / duration_ms as f32;
        (phase != CastPhase::Stopped).then_some(Casting { skill, phase, progress })
    }

    pub fn areas(&self, client: &Client) -> Vec<AreaView> {
        self.areas.iter().filter_map(|(effect, began)| area_view(effect, self.time.ms_since(*began), client)).collect()
    }
}

impl Time {
    fn ms_since(self, tick: Tick) -> f32 {
        self.tick.saturating_sub(tick) as f32 * 1000.0 / self.tick_hz as f32
    }
}

fn life_ms(effect: &Effect) -> f32 {
    let lasts = matches!(
        effect.kind,
        EffectKind::Damage | EffectKind::Heal | EffectKind::Buff | EffectKind::Run | EffectKind::Screen
    );
    (effect.delay_ms.unwrap_or(0) + effect.duration_ms.filter(|_| lasts).unwrap_or(0) + FLASH_MS) as f32
}

fn area_view(effect: &Effect, age_ms: f32, client: &Client) -> Option<AreaView> {
    let metres = |cm: u32| cm as f32 / 100.0;
    let row = client.tables()?.groups.get(effect.group)?.rows.get(usize::from(effect.row))?;
    let is_ours = client
        .unit(effect.caster)
        .zip(client.own())
        .is_some_and(|(it, own)| it.relation_to(own.allegiance()) != Relation::Enemy);
    Some(AreaView {
        at: effect.place_cm.map(|cm| cm.as_vec2() / 100.0).or_else(|| Some(client.unit(effect.target?)?.at_m))?,
        radians: effect.heading.unwrap_or_default().direction().to_angle() as f32,
        shape: match effect.area? {
            Area::Circle { radius_cm } => Shape::Sector { radius_m: metres(radius_cm), degrees: 360 },
            Area::Cone { radius_cm, degrees } => Shape::Sector { radius_m: metres(radius_cm), degrees },
            Area::Line { length_cm, width_cm } => {
                Shape::Line { length_m: metres(length_cm), width_m: metres(width_cm) }
            }
        },
        tone: match (effect.kind, row.who) {
            (EffectKind::Heal, _) | (_, Who::Allies) => Tone::Help,
            _ if is_ours => Tone::Attack,
            _ => Tone::Danger,
        },
        is_pending: age_ms < effect.delay_ms.unwrap_or(0) as f32,
        strength: ((life_ms(effect) - age_ms) / FLASH_MS as f32).min(1.0),
    })
}
