//! The whole client, short of a transport: what a game sets, and what it draws.

use std::time::Duration;

use glam::Vec2;
use tickwright_data::{SkillId, SpaceDef, Tables};
use tickwright_net::{
    Content, Event, Mirror, Replica,
    wire::{Malformed, Notice, Visit},
};
use tickwright_sim::{Actor, Barrier, Facing, Input, Obstacle, UnitId, Walk};

use crate::{
    Corrections, Endpoint, Error, Projectile, Session, Target, Unit,
    interpolation::Interpolator,
    prediction::Predictor,
    projectiles::Projectiles,
    route::Route,
    stream::{Completed, Stream},
};

/// What a player sees of the game, and what they ask of it.
#[derive(Default)]
pub struct Client {
    pub(crate) session: Session,
    pub(crate) scene: Option<Scene>,
    pub(crate) target: Target,
    /// The skill with `hold_ms` that was pressed last, and whether its key has been let go since.
    pub(crate) held: Option<(SkillId, bool)>,
    pub(crate) route: Route,
    pub(crate) stream: Stream,
    content: Option<Content>,
    corrections: Corrections,
    /// Those since the last update, and those that it published.
    arriving_events: Vec<Event>,
    events: Vec<Event>,
}

pub(crate) struct Scene {
    pub content: Content,
    visit: Visit,
    space: SpaceDef,
    mirror: Mirror,
    pub predictor: Predictor,
    pub interpolator: Interpolator,
    projectiles: Projectiles,
    barriers: Vec<(UnitId, Barrier)>,
}

impl Client {
    /// Sets how to walk and where to look, which hold until they are changed.
    pub fn set_input(&mut self, Input { walk, facing, .. }: Input) {
        self.set_walk(walk);
        self.session.input.facing = facing;
    }

    /// Walks the way that a vector points, at full speed. Zero stops.
    pub fn walk(&mut self, direction: Vec2) {
        self.set_walk(Walk::along(direction));
    }

    /// Walks straight to a point, and stops there or at what is in the way. [`go_to`](Self::go_to) goes round.
    ///
    /// A portal, a teleport or a respawn ends the walk.
    pub fn walk_to(&mut self, point_m: Vec2) {
        self.set_walk(Walk::to(point_m));
    }

    /// Looks along an angle from +x towards +y. One that is not finite changes nothing.
    pub fn face(&mut self, radians: f32) {
        if radians.is_finite() {
            self.session.input.facing = Facing::from_radians(radians);
        }
    }

    /// What happened between the last update and the one before it, in order.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Has the next update publish the last one's events again, because the game has not seen them.
    #[cfg(feature = "netcode")]
    pub(crate) fn hold_events(&mut self) {
        self.arriving_events.splice(..0, self.events.drain(..));
    }

    /// Every unit in view: the player's own, and then the others in no order.
    pub fn units(&self) -> impl Iterator<Item = Unit<'_>> {
        let others = self.scene.iter().flat_map(|scene| scene.mirror.others().filter_map(|other| scene.draw(other)));
        self.own().into_iter().chain(others)
    }

    /// The player's own unit.
    pub fn own(&self) -> Option<Unit<'_>> {
        self.scene.as_ref()?.draw_own(self.session.input.facing)
    }

    /// One unit, if it is in view.
    pub fn unit(&self, unit: UnitId) -> Option<Unit<'_>> {
        let scene = self.scene.as_ref()?;
        scene.mirror.other(unit).map_or_else(|| self.own().filter(|own| own.id() == unit), |other| scene.draw(other))
    }

    /// The gates and raised walls in view.
    pub fn barriers(&self) -> impl Iterator<Item = (UnitId, Barrier)> {
        let stands = |barrier: &Barrier| barrier.stands_at(self.session.newest_step());
        self.scene.iter().flat_map(|scene| &scene.barriers).copied().filter(move |(_, barrier)| stands(barrier))
    }

    /// The projectiles in flight, as they should be drawn in this frame.
    pub fn projectiles(&self) -> impl Iterator<Item = Projectile<'_>> {
        self.scene.iter().flat_map(|scene| scene.projectiles.draw(|unit| Some(self.unit(unit)?.at_m)))
    }

    /// The tables, in which to look up the skills, buffs and groups that events and components name.
    ///
    /// They follow the server's reloads. For a moment after one, an id may be of a row that they lack.
    pub fn tables(&self) -> Option<&Tables> {
        self.content().map(|content| &*content.game.tables)
    }

    /// The game's settings, tables and maps.
    pub fn content(&self) -> Option<&Content> {
        self.content.as_ref()
    }

    /// The space that the player is in, with its map.
    pub fn space(&self) -> Option<&SpaceDef> {
        self.scene.as_ref().map(|scene| &scene.space)
    }

    /// Where the newest step has put the player's unit, without the smoothing that it is drawn with.
    pub fn predicted_m(&self) -> Option<Vec2> {
        Some(self.scene.as_ref()?.predictor.predicted_cm()?.as_vec2() / 100.0)
    }

    /// Where the newest snapshot has the player's unit, which is about a round trip behind the prediction.
    pub fn confirmed_m(&self) -> Option<Vec2> {
        Some(self.scene.as_ref()?.mirror.own()?.position.metres())
    }

    /// How often the prediction has been wrong.
    pub fn corrections(&self) -> Corrections {
        self.scene.as_ref().map_or(self.corrections, |scene| scene.predictor.corrections)
    }

    /// How far behind the newest snapshot other units are drawn.
    pub fn interpolation_delay(&self) -> Duration {
        self.scene.as_ref().map(|scene| scene.interpolator.delay()).unwrap_or_default()
    }

    fn take_notices(&mut self) {
        for notice in std::mem::take(&mut self.session.notices) {
            match notice {
                Notice::Fragment { bytes, is_last } => {
                    if self.take_fragment(&bytes, is_last).is_err() {
                        self.session.end(Error::Unreadable("the server sent private data that cannot be read".into()));
                    }
                }
                notice => self.arriving_events.push(Event::Notice(notice)),
            }
        }
    }

    fn take_fragment(&mut self, bytes: &[u8], is_last: bool) -> Result<(), Malformed> {
        let schema = &self.content.as_ref().ok_or(Malformed)?.schema;
        match self.stream.receive(bytes, is_last, schema, self.session.tick().unwrap_or_default())? {
            Completed::Nothing => {}
            Completed::Private => {
                self.scene.iter_mut().for_each(|it| it.mirror.set_private(self.stream.private_values()))
            }
            Completed::Event(event) => self.arriving_events.push(Event::Happened(event)),
        }
        Ok(())
    }

    /// Keeps the scene to the visit that the session is in.
    fn follow_visit(&mut self) {
        let welcome = self.session.visit;
        if let Some(Scene { mirror, predictor, barriers, .. }) =
            self.scene.take_if(|scene| Some(scene.visit) != welcome.map(|welcome| welcome.visit))
        {
            let units = mirror.own().map(|own| &own.replica).into_iter().chain(mirror.others()).map(Replica::id);
            let left = units.filter(|unit| barriers.iter().all(|(barrier, _)| barrier != unit)).map(Event::Left);
            self.arriving_events.extend(left.chain([Event::ChangedSpace]));
            (self.corrections, self.target) = (predictor.corrections, Target::Own);
        }
        let (None, Some(welcome), Some(content)) = (&self.scene, welcome, &self.content) else { return };
        let (space_index, tick_hz) = (welcome.space_index as usize, content.game.settings.tick_hz);
        let Some(mut mirror) = Mirror::new(content, space_index) else {
            return self.session.end(Error::Unreadable("the game's content lacks the space to play in".into()));
        };
        mirror.set_private(self.stream.private_values());
        let mut predictor = Predictor::new(content.terrain(space_index), tick_hz);
        predictor.corrections = self.corrections;
        self.scene = Some(Scene {
            content: content.clone(),
            visit: welcome.visit,
            space: content.game.spaces[space_index].clone(),
            mirror,
            predictor,
            interpolator: Interpolator::new(tick_hz),
            projectiles: Projectiles::new(tick_hz),
            barriers: Vec::new(),
        });
    }
}

impl Scene {
    fn draw<'a>(&'a self, replica: &'a Replica) -> Option<Unit<'a>> {
        let is_unit = self.barriers.iter().all(|(id, _)| *id != replica.id());
        let (at_m, facing_radians) = self.interpolator.pose(replica.id()).filter(|_| is_unit)?;
        Some(self.unit(replica, false, at_m, facing_radians))
    }

    fn draw_own(&self, facing: Facing) -> Option<Unit<'_>> {
        Some(self.unit(&self.mirror.own()?.replica, true, self.predictor.drawn_m(), facing.radians()))
    }

    fn unit<'a>(&'a self, replica: &'a Replica, is_own: bool, at_m: Vec2, facing_radians: f32) -> Unit<'a> {
        Unit { at_m, facing_radians, is_own, replica, tables: &self.content.game.tables, is_pvp: self.space.is_pvp }
    }

    /// Moves projectiles on to this frame, and launches those of the casts that the player has just released.
    fn advance_projectiles(&mut self, now: Duration) {
        self.projectiles.advance(now, self.mirror.own().map_or(0, |own| own.last_step));
        let pulses = std::mem::take(&mut self.predictor.new_pulses);
        if pulses.is_empty() && !self.projectiles.has_own_aimed() {
            return;
        }
        let mut projectiles = std::mem::take(&mut self.projectiles);
        if let Some(own) = self.draw_own(Facing::default()) {
            let walls = self.predictor.terrain.walls();
            let others: Vec<Unit> = self.mirror.others().filter_map(|other| self.draw(other)).collect();
            let find = |unit| self.draw(self.mirror.other(unit)?);
            pulses.iter().for_each(|pulse| projectiles.predict(pulse, &own, walls, find));
            projectiles.stop_own_aimed(&own, &others, self.predictor.solid_barriers());
        }
        self.projectiles = projectiles;
    }

    /// Takes note of an event, and says whether the game is to be told of it. Barriers come and go without any.
    fn note(&mut self, event: &Event) -> bool {
        match event {
            Event::Entered(id) => {
                let barrier = self.mirror.other(*id).and_then(barrier_of);
                self.barriers.extend(barrier.map(|barrier| (*id, barrier)));
                barrier.is_none()
            }
            Event::Left(id) => {
                self.interpolator.forget(*id);
                self.barriers.extract_if(.., |(barrier, _)| barrier == id).count() == 0
            }
            Event::Happened(happening) => {
                self.projectiles.note(happening);
                true
            }
            Event::TookOver(id) => {
                self.interpolator.forget(*id);
                self.predictor.change_unit();
                true
            }
            Event::ChangedSpace | Event::Notice(_) | Event::Resynchronised => true,
        }
    }
}

/// The barrier that a unit is, unless it has numbers that no game could give, and that could overflow in prediction.
fn barrier_of(replica: &Replica) -> Option<Barrier> {
    replica.get().filter(|&Barrier { obstacle: Obstacle { from_cm, to_cm, radius_cm }, raised_at, .. }| {
        let lengths_cm = [from_cm.x, from_cm.y, to_cm.x, to_cm.y, radius_cm];
        lengths_cm.iter().all(|cm| (-Actor::PLACE_CM_MAX..=Actor::PLACE_CM_MAX).contains(cm))
            // One that an effect or a system raises in the middle of a tick counts from the next.
            && raised_at <= replica.tick() + 1
    })
}

impl Endpoint for Client {
    fn receive(&mut self, now: Duration, payload: &[u8]) {
        let first_new_event = self.arriving_events.len();
        let header = self.session.receive_with(now, payload, |header, reader| {
            self.scene.as_mut().ok_or(Malformed)?.mirror.apply(header, reader, &mut self.arriving_events)
        });
        self.follow_visit();
        self.take_notices();
        let now = self.session.clock.time(now);
        let (Some(header), Some(scene), Some(steps)) = (header, &mut self.scene, &self.session.steps) else { return };
        self.arriving_events.extract_if(first_new_event.., |event| !scene.note(event)).for_each(drop);
        scene.projectiles.measure(now, header.tick);
        for (id, barrier) in &mut scene.barriers {
            let changed = scene.mirror.other(*id).filter(|replica| replica.changed_at() == header.tick);
            *barrier = changed.and_then(barrier_of).unwrap_or(*barrier);
        }
        let placed_before = scene.predictor.placed_at();
        if scene.mirror.own().is_some_and(|own| own.replica.tick() == header.tick) {
            scene.predictor.reconcile(&scene.mirror, steps, (&scene.content.game.tables, &scene.barriers));
        }
        scene.interpolator.record(now, header.tick, &scene.mirror, |unit| scene.predictor.neighbour_ahead(unit));
        if let (Some(before), Some(placed_at)) = (placed_before, scene.predictor.placed_at())
            && placed_at != before
        {
            self.end_goal_from_before(placed_at);
        }
    }

    fn update(&mut self, now: Duration, send: impl FnMut(&[u8])) {
        crate::route::follow(self);
        self.take_release();
        self.take_aim();
        self.session.update(now, send);
        let now = self.session.clock.time(now);
        self.take_notices();
        self.events.clear();
        self.events.append(&mut self.arriving_events);
        if let (Some(scene), Some(steps)) = (&mut self.scene, &self.session.steps) {
            scene.predictor.advance(&scene.mirror, steps, (&scene.content.game.tables, &scene.barriers));
            scene.interpolator.advance(now, |unit| scene.predictor.neighbour_ahead(unit));
            scene.advance_projectiles(now);
        }
    }

    fn begin(&mut self, content: &Content) {
        self.session.begin(content);
        self.content = Some(content.clone());
        if let Some(scene) = &mut self.scene {
            scene.content = content.clone();
            let edited = content.game.spaces.iter().find(|space| space.name == scene.space.name);
            scene.space.is_pvp = edited.unwrap_or(&scene.space).is_pvp;
        }
        self.follow_visit();
    }

    fn restart(&mut self) {
        if let Some(content) = &self.content {
            let refusals = self.stream.restart(&content.schema, self.session.tick().unwrap_or_default());
            self.arriving_events.extend(refusals.into_iter().map(Event::Happened));
        }
        self.session.restart();
        self.follow_visit();
    }

    fn session(&self) -> &Session {
        &self.session
    }
}
