//! A game of a few tables on a field with one wall, and what its players see and hear.

use std::{
    fs,
    ops::{Deref, DerefMut},
    sync::Arc,
};

use tempfile::TempDir;
pub use tickwright::{
    client::{Client, Target},
    data::{Area, Tables},
};
use tickwright::{
    data::{Settings, Shape},
    net::wire::Named,
};

pub use crate::play::*;

/// Two enemies, who start 5 m apart.
pub const ADA: usize = 0;
pub const BOB: usize = 1;
pub const ADA_M: Vec2 = vec2(50.0, 50.0);
pub const BOB_M: Vec2 = vec2(55.0, 50.0);
/// The wall runs from x = 40 to 60.
pub const WALL_Y_M: f32 = 44.0;
pub const EAST: Target = Target::Direction(Vec2::X);
pub const NORTH: Target = Target::Direction(Vec2::NEG_Y);

pub const HEALTH: u32 = 1000;
pub const UNITS: &str = "id,health,mana,mana_per_s,speed_mps,radius_m,respawn_ms,attr.power,buffs
    man,1000,100,10,6,0.4,1000,10,
    imp,30,,,,,,3,";

/// The hits of each tick, counted in the world, since a client that cannot keep up is not sent them all.
#[derive(Resource, Default)]
pub struct HitCounts(pub Vec<usize>);

fn count_hits(events: Res<EventBuffer>, mut counts: ResMut<HitCounts>) {
    counts.0.push(events.of::<Hit>().count());
}

pub struct Fight {
    harness: Harness,
    folder: TempDir,
}

impl Deref for Fight {
    type Target = Harness;

    fn deref(&self) -> &Harness {
        &self.harness
    }
}

impl DerefMut for Fight {
    fn deref_mut(&mut self) -> &mut Harness {
        &mut self.harness
    }
}

impl Fight {
    /// Ada and Bob are men, and have every skill.
    pub fn new(skills: &str, effects: &str, buffs: &str) -> Self {
        Self::at_rate(30, skills, effects, buffs)
    }

    pub fn at_rate(tick_hz: u32, skills: &str, effects: &str, buffs: &str) -> Self {
        Self::of_tables(tick_hz, &[("skills", skills), ("effects", effects), ("buffs", buffs)])
    }

    /// Any tables, which may include other `units`.
    pub fn of_tables(tick_hz: u32, tables: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("game.toml"), format!("tick_hz = {tick_hz}\nplayer_unit = 'man'")).unwrap();
        for (table, text) in [("units", UNITS)].iter().chain(tables) {
            let lines: Vec<_> = text.lines().map(str::trim).collect();
            fs::write(folder.path().join(table).with_extension("csv"), lines.join("\n")).unwrap();
        }
        let game = Game::load(folder.path()).unwrap_or_else(|errors| panic!("{errors}"));
        let loadout = Loadout { skills: Some(game.tables.skills.iter().map(|(id, _)| id).collect()), buffs: vec![] };
        Self::start(game, folder, [ADA, BOB].map(|player| Ticket { loadout: loadout.clone(), ..ticket(player) }))
    }

    /// Ada is of this kind, and Bob is a mage.
    pub fn built_in(kind: &str) -> Self {
        let tickets = [(ADA, kind), (BOB, "mage")].map(|(who, kind)| Ticket { unit: Some(kind.into()), ..ticket(who) });
        Self::start(Game::built_in(), tempfile::tempdir().unwrap(), tickets)
    }

    fn start(Game { tables, settings, .. }: Game, folder: TempDir, tickets: [Ticket; 2]) -> Self {
        let mut map = Map::open(100, 100);
        let wall_y_cm = (WALL_Y_M * 100.0) as i32;
        map.add_shape(Shape { points_cm: vec![ivec2(4000, wall_y_cm), ivec2(6000, wall_y_cm)], closed: false });
        let field = game(map, &[ADA_M.into(), BOB_M.into()]);
        let settings = Settings { first_space: field.settings.first_space.clone(), ..settings };
        let app = App::default().system(Phase::Resolve, count_hits);
        let mut harness = Harness::new(&app, Game { tables, settings, ..field }, 1);
        harness.space().world_mut().init_resource::<HitCounts>();
        for ticket in tickets {
            harness.join(ticket, PERFECT);
        }
        harness.run(ms(1200));
        Self { harness, folder }
    }

    /// Replaces text in tables, given as (table, old, new), and reloads.
    pub fn edit(&mut self, edits: &[(&str, &str, &str)]) {
        for (table, old, new) in edits {
            let path = self.folder.path().join(table).with_extension("csv");
            let text = fs::read_to_string(&path).unwrap();
            assert!(text.contains(old), "{table} lacks {old}");
            fs::write(path, text.replace(old, new)).unwrap();
        }
        let edited = self.server.content().game.reload(self.folder.path()).unwrap_or_else(|errors| panic!("{errors}"));
        self.reload(edited.game);
    }

    pub fn tables(&self) -> Arc<Tables> {
        self.server.content().game.tables.clone()
    }

    pub fn ids(&self) -> [UnitId; 2] {
        [ADA, BOB].map(|player| self.own_id(player))
    }

    pub fn client(&mut self, player: usize) -> &mut Client {
        &mut self.players[player].client
    }

    pub fn wait(&mut self, time_ms: u32) {
        self.run(ms(time_ms.into()));
    }

    pub fn press(&mut self, player: usize, skill: &str, target: Target) {
        let skill = self.client(player).skill(skill).unwrap();
        self.client(player).cast(skill, target);
    }

    /// Presses a skill, and lets time pass.
    pub fn cast(&mut self, player: usize, skill: &str, target: impl IntoTarget, wait_ms: u32) {
        self.press(player, skill, target.into_target());
        self.wait(wait_ms);
    }

    /// A unit of Ada's team that nobody plays.
    pub fn spawn_ally(&mut self, kind: &str, at_m: Vec2) -> UnitId {
        let near_cm = Some((at_m * 100.0).as_ivec2());
        let new = NewUnit { kind: kind.into(), team: ticket(ADA).team, near_cm, ..NewUnit::default() };
        self.space().apply(&Command::Spawn(Box::new(new))).unwrap()
    }

    pub fn remove(&mut self, unit: UnitId) {
        self.space().apply(&Command::Remove(unit)).unwrap();
    }

    pub fn give(&mut self, unit: UnitId, buff: &str) {
        self.space().apply(&Command::Buff(unit, buff.into())).unwrap();
    }

    pub fn set_health(&mut self, unit: UnitId, points: u32) {
        self.unit(unit).insert(Health(points));
    }

    /// A component, as Ada's client has it.
    pub fn seen<T: Named>(&self, unit: UnitId) -> T {
        self.players[ADA].client.unit(unit).expect("it is in view").get().unwrap()
    }

    pub fn seen_m(&self, unit: UnitId) -> Vec2 {
        self.players[ADA].client.unit(unit).expect("it is in view").at_m
    }

    pub fn health(&self, unit: UnitId) -> u32 {
        self.seen::<Health>(unit).0
    }

    pub fn buffs(&self, unit: UnitId) -> Vec<String> {
        self.seen::<Buffs>(unit).0.iter().map(|held| self.tables().buffs[held.buff].id.clone()).collect()
    }

    pub fn heard_with_ticks<E: Named>(&self, player: usize) -> Vec<(Tick, E)> {
        let read = |event: &Event| match event {
            Event::Happened(happening) => Some((happening.tick, happening.get()?)),
            _ => None,
        };
        self.players[player].events.iter().filter_map(read).collect()
    }

    pub fn heard<E: Named>(&self, player: usize) -> Vec<E> {
        self.heard_with_ticks(player).into_iter().map(|(_, event)| event).collect()
    }

    pub fn refusals(&self, player: usize) -> Vec<Refusal> {
        self.heard::<CastRefused>(player).iter().map(|refused| refused.why).collect()
    }

    /// Each hit that Ada heard a unit take.
    pub fn damage_to(&self, unit: UnitId) -> Vec<u32> {
        self.amounts(unit, false)
    }

    pub fn healing_to(&self, unit: UnitId) -> Vec<u32> {
        self.amounts(unit, true)
    }

    /// The ticks from each hit that Ada heard of to the next.
    pub fn ticks_between_hits(&self) -> Vec<u64> {
        self.heard_with_ticks::<Hit>(ADA).windows(2).map(|pair| pair[1].0 - pair[0].0).collect()
    }

    fn amounts(&self, unit: UnitId, is_heal: bool) -> Vec<u32> {
        let hits = self.heard::<Hit>(ADA).into_iter();
        hits.filter(|hit| hit.to == unit && hit.is_heal == is_heal).map(|hit| hit.amount).collect()
    }

    #[track_caller]
    pub fn assert_at(&self, unit: UnitId, expected_m: Vec2) {
        let at_m = self.seen_m(unit);
        assert!(at_m.distance(expected_m) < 0.05, "it is at {at_m}, not {expected_m}");
    }
}

pub trait IntoTarget {
    fn into_target(self) -> Target;
}

impl IntoTarget for Target {
    fn into_target(self) -> Target {
        self
    }
}

impl IntoTarget for UnitId {
    fn into_target(self) -> Target {
        Target::Unit(self)
    }
}

impl IntoTarget for Vec2 {
    fn into_target(self) -> Target {
        Target::Point(self)
    }
}

/// A place this far east and south of Ada's start.
pub fn from_ada(east_m: f32, south_m: f32) -> Vec2 {
    ADA_M + vec2(east_m, south_m)
}
