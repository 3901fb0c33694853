//! Chooses a bot's inputs, with a full client or with a blind one.

use std::{sync::Arc, time::Duration};

use rand::{Rng, RngExt, seq::IndexedRandom};
use tickwright_client::{Client, Content, Endpoint, Session, Target, Unit};
use tickwright_data::{AimKind, Game, Relation, SkillId, SkillRow};
use tickwright_sim::Order;

use super::Wanderer;

const CAST_INTERVAL_MS: std::ops::Range<u64> = 1000..3000;

/// What bots do.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Behaviour {
    /// Walk, and turn every second or two
    Walk,
    /// Walk, and cast about once in two seconds
    Fight,
}

pub(super) struct BotController {
    kind: ClientKind,
    behaviour: Behaviour,
    wanderer: Wanderer,
    cast_at: Duration,
}

/// To stay cheap, most bots confirm snapshots without decoding them.
enum ClientKind {
    Full(Box<Client>),
    Blind(Box<Session>, Option<Arc<Game>>),
}

impl BotController {
    pub fn new(is_full: bool, behaviour: Behaviour) -> Self {
        let kind = if is_full { ClientKind::Full(Box::default()) } else { ClientKind::Blind(Box::default(), None) };
        Self { kind, behaviour, wanderer: Wanderer::default(), cast_at: Duration::ZERO }
    }

    pub fn full(&self) -> Option<&Client> {
        if let ClientKind::Full(client) = &self.kind { Some(client) } else { None }
    }

    pub fn choose_input(&mut self, now: Duration, random: &mut impl Rng) {
        let input = self.wanderer.input(now, random);
        let wants_to_cast = self.behaviour == Behaviour::Fight && now >= self.cast_at;
        if wants_to_cast {
            self.cast_at = now + Duration::from_millis(random.random_range(CAST_INTERVAL_MS));
        }
        match &mut self.kind {
            ClientKind::Full(client) => {
                client.set_input(input);
                if let Some((skill, target)) = wants_to_cast.then(|| choose_cast(client, random)).flatten() {
                    client.cast(skill, target);
                }
            }
            ClientKind::Blind(session, game) => {
                session.input.walk = input.walk;
                session.input.facing = input.facing;
                if let Some(game) = game.as_ref().filter(|_| wants_to_cast) {
                    session.input.order = choose_blindly(game, random).map(Order::Cast);
                }
            }
        }
    }
}

/// Any skill that is ready and has a use: at the nearest enemy, or on the bot itself.
fn choose_cast(client: &Client, random: &mut impl Rng) -> Option<(SkillId, Target)> {
    let own = client.own()?;
    let tables = client.tables()?;
    let allegiance = own.allegiance();
    let away_m = |unit: &Unit| unit.at_m.distance(own.at_m);
    let is_enemy = |unit: &Unit| unit.relation_to(allegiance) == Relation::Enemy && unit.is_targetable();
    let enemy = client.units().filter(is_enemy).min_by(|a, b| away_m(a).total_cmp(&away_m(b)));
    let usable = |pressed: SkillId| {
        let row = tables.skills.get(client.cooldown(pressed).filter(|it| it.wait.is_zero())?.skill)?;
        let target = match row.aim {
            AimKind::Caster | AimKind::Ally => Target::Own,
            AimKind::Direction => enemy.map_or(Target::Own, |enemy| Target::Unit(enemy.id())),
            AimKind::Dead | AimKind::Corpse => return None,
            _ => Target::Unit(enemy.filter(|enemy| away_m(enemy) * 100.0 < row.range_cm as f32)?.id()),
        };
        client.can_pay(row).then_some((pressed, target))
    };
    client.skills().into_iter().filter_map(usable).collect::<Vec<_>>().choose(random).copied()
}

/// Any skill of a guest's that needs no target.
fn choose_blindly(game: &Game, random: &mut impl Rng) -> Option<SkillId> {
    let tables = &game.tables;
    let skills = tables.units[tables.units.find(&game.settings.player_unit)?].skills.iter().copied();
    let usable = skills.filter(|&skill| {
        matches!(tables.skills[skill], SkillRow { aim: AimKind::Caster | AimKind::Direction, level: 1, .. })
    });
    usable.collect::<Vec<_>>().choose(random).copied()
}

impl Endpoint for BotController {
    fn receive(&mut self, now: Duration, payload: &[u8]) {
        match &mut self.kind {
            ClientKind::Full(client) => client.receive(now, payload),
            ClientKind::Blind(session, _) => session.receive(now, payload),
        }
    }

    fn update(&mut self, now: Duration, send: impl FnMut(&[u8])) {
        match &mut self.kind {
            ClientKind::Full(client) => client.update(now, send),
            ClientKind::Blind(session, _) => session.update(now, send),
        }
    }

    fn begin(&mut self, content: &Content) {
        match &mut self.kind {
            ClientKind::Full(client) => client.begin(content),
            ClientKind::Blind(session, game) => {
                *game = Some(content.game.clone());
                session.begin(content);
            }
        }
    }

    fn restart(&mut self) {
        match &mut self.kind {
            ClientKind::Full(client) => client.restart(),
            ClientKind::Blind(session, _) => session.restart(),
        }
    }

    fn session(&self) -> &Session {
        match &self.kind {
            ClientKind::Full(client) => client.session(),
            ClientKind::Blind(session, _) => session,
        }
    }
}
