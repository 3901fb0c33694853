//! A small game with an ogre, and a space in which players act by inputs.

use std::{collections::BTreeMap, fs, sync::Arc};

pub use glam::{IVec2, Vec2, vec2};
pub use tickwright_data::Map;
use tickwright_data::{Game, Shape};
pub use tickwright_sim::*;

pub const OGRE_HEALTH: u32 = 1000;
/// On the line of the passage, 5 m before its mouth.
pub const HOME_M: Vec2 = vec2(35.0, 15.5);
/// 2.5 m into the passage.
pub const NOOK_M: Vec2 = vec2(42.5, 15.5);
pub const OPEN_M: Vec2 = vec2(29.0, 15.5);

const UNITS: &str = "id,health,mana,speed_mps,radius_m,skills,buffs,ai
    hero,1000000,,6,0.4,shoot slay poison meteor lob stun call_imp call_dog possess ambush snipe barrage,,
    imp,1000000,,0,0.3,shoot,,pet
    dog,1000000,,6,0.3,nip,,pet
    ogre,1000,,4,0.8,club,,brute
    hunter,1000,,4,0.8,club,,hunter
    archer,1000,,4,0.8,spit,,brute
    curser,1000,,4,0.8,club hex,,brute
    drained,1000,,4,0.8,club zap,,brute
    shy,1000,,4,0.8,club,,shy
    lobber,1000,,4,0.8,spit,,lobber
    goblin,1000,,4,0.4,club,,brute
    turret,1000,,0,0.8,club,,brute
    cow,1000,,4,0.8,,,brute
    boss,1000,100,4,0.8,rage club,hide,boss";
const SKILLS: &str = "id,aim,range_m,cooldown_ms,cost
    shoot,enemy,100,200
    slay,enemy,100
    poison,enemy,100
    meteor,enemy,100
    lob,enemy,100
    stun,enemy,100
    possess,enemy,100
    ambush,enemy,100
    snipe,enemy,100
    barrage,point,100
    call_imp,point,100
    call_dog,point,100
    nip,enemy,1,200
    club,enemy,1,500
    spit,enemy,10,500
    hex,enemy,20,500
    zap,enemy,20,500,10
    rage,self,,600000,60";
const EFFECTS: &str = "group,do,who,amount,buff,unit,speed_mps,delay_ms,duration_ms,then,area
    shoot,damage,,50
    slay,damage,,5000
    poison,buff,,,poisoned
    poison_tick,damage,,400
    barrage,damage,,50,,,,,,,circle 2
    meteor,damage,,5000,,,,1000
    lob,projectile,,,,,5,,,slay
    stun,buff,,,stunned
    possess,possess,,,,,,,4000
    ambush,damage,,5000
    ambush,dispel,self,,hidden
    snipe,damage,,100
    snipe,buff,self,,hidden
    unveil,dispel,self,,lurking
    call_imp,summon,,,,imp
    call_dog,summon,,,,dog
    nip,damage,,50
    club,damage,,1
    spit,damage,,1
    zap,damage,,1
    hex,buff,,,slowed
    rage,buff,,,enraged
    rage,dispel,,,hide
    rage,summon,,,,goblin
    rage,summon,,,,goblin,,,600000
    rage,summon,,,,goblin,,9000";
const BUFFS: &str = "id,duration_ms,control,speed,every_ms,on_tick,on_hit
    poisoned,20000,,,1000,poison_tick
    stunned,8000,stun
    slowed,1000,,50%
    hidden,,stealth
    lurking,,stealth,,,,unveil
    safe,,invulnerable
    rolling,400,invulnerable
    enraged
    hide";
const AI: &str = "id,aggro_m,leash_m,keep_m\nshy,,15,3\nlobber,,15\nbrute,,15\nhunter,12,15\nboss,,15\npet,,100";
const TACTICS: &str = "ai,skill,on,when,min_range_m\nlobber,spit,,,4\nboss,rage,self,caster.health < 800\nboss,club";

/// The game of these tables, each a name and its CSV text, on one map.
pub fn stage(tables: &[(&str, &str)], map: Map) -> Stage {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("game.toml"), "player_unit = 'hero'").unwrap();
    for (table, text) in tables {
        let lines: Vec<_> = text.lines().map(str::trim).collect();
        fs::write(folder.path().join(table).with_extension("csv"), lines.join("\n")).unwrap();
    }
    let game = Game::load(folder.path()).unwrap_or_else(|errors| panic!("{errors}"));
    Stage::new(Arc::new(game.with_map("field", map)), 0)
}

pub fn cm(at_m: Vec2) -> IVec2 {
    (at_m * 100.0).round().as_ivec2()
}

pub struct Field {
    pub space: Space,
    /// The next input of each player. Its order is given once.
    inputs: BTreeMap<UnitId, Input>,
    pub hits: Vec<Hit>,
}

impl Field {
    /// Open ground up to x = 40, and then rock, with a passage 1 m wide at y = 15.5.
    pub fn with_passage() -> Self {
        Self::with_walls(|x, y| x >= 40 && y != 15)
    }

    /// 140 x 30 m.
    pub fn with_walls(is_solid: impl Fn(i32, i32) -> bool) -> Self {
        let row = |y| (0..140).map(|x| if is_solid(x, y) { '#' } else { '.' }).collect();
        Self::with_map(Map::from_rows(&(0..30).map(row).collect::<Vec<String>>()))
    }

    /// As [`with_passage`](Self::with_passage), but of any width, and drawn with shapes around y = 15.
    pub fn with_drawn_passage(width_cm: i32) -> Self {
        let mut map = Map::open(140, 30);
        for [top, bottom] in [[0, 1500 - width_cm / 2], [1500 + width_cm / 2, 3000]] {
            let corners = [[4000, top], [5000, top], [5000, bottom], [4000, bottom]];
            map.add_shape(Shape { points_cm: corners.map(IVec2::from).into(), closed: true });
        }
        Self::with_map(map)
    }

    fn with_map(map: Map) -> Self {
        let tables = [
            ("units", UNITS),
            ("skills", SKILLS),
            ("effects", EFFECTS),
            ("buffs", BUFFS),
            ("ai", AI),
            ("tactics", TACTICS),
        ];
        Self::on(stage(&tables, map))
    }

    pub fn on(stage: Stage) -> Self {
        Self { space: Space::new(&Rules::default(), stage, 1, 0), inputs: BTreeMap::new(), hits: Vec::new() }
    }

    pub fn apply(&mut self, command: Command) -> UnitId {
        self.space.apply(&command).unwrap()
    }

    pub fn spawn(&mut self, kind: &str, team: &str, at_m: Vec2) -> UnitId {
        self.apply(Command::Spawn(Box::new(NewUnit { team: Some(team.into()), ..NewUnit::at(kind, cm(at_m)) })))
    }

    pub fn monster(&mut self, kind: &str, at_m: Vec2) -> UnitId {
        self.spawn(kind, "monsters", at_m)
    }

    /// A player. Monsters in view wake before this returns.
    pub fn hero(&mut self, at_m: Vec2) -> UnitId {
        let hero = self.spawn("hero", "heroes", at_m);
        self.apply(Command::Possess(hero));
        self.tick();
        hero
    }

    pub fn give(&mut self, unit: UnitId, buff: &str) {
        self.apply(Command::Buff(unit, buff.into()));
    }

    pub fn teleport(&mut self, unit: UnitId, to_m: Vec2) {
        self.apply(Command::Teleport(unit, cm(to_m)));
        self.tick();
        self.tick();
    }

    pub fn walk(&mut self, hero: UnitId, to_m: Vec2) {
        self.inputs.entry(hero).or_default().walk = Walk::to(to_m);
    }

    /// Has a player cast in the next tick.
    pub fn press(&mut self, hero: UnitId, skill: &str, target: UnitId) {
        let skill = self.space.world().resource::<Editions>().tables().skills.find(skill).unwrap();
        let aim = Aim::Unit(target, cm(self.at_m(target)));
        let input = self.inputs.entry(hero).or_default();
        (input.order, input.aim) = (Some(Order::Cast(skill)), aim);
    }

    pub fn cast(&mut self, hero: UnitId, skill: &str, target: UnitId) {
        self.press(hero, skill, target);
        self.tick();
    }

    /// Shoots as fast as the skill allows, which would kill an ogre in 4 s.
    pub fn shoot_for(&mut self, time_ms: u32, hero: UnitId, target: UnitId) {
        for _ in 0..self.space.clock().ticks_in(time_ms) {
            self.cast(hero, "shoot", target);
        }
    }

    pub fn tick(&mut self) {
        let world = self.space.world();
        let is_played = |&(_, entity): &(UnitId, _)| world.get::<InputQueue>(entity).is_some();
        let played: Vec<_> = world.resource::<Roster>().iter().filter(is_played).collect();
        for (unit, _) in played {
            let next = self.inputs.entry(unit).or_default();
            let input = Input { order: next.order.take(), ..*next };
            self.apply(Command::Input { unit, step: self.space.clock().tick + 1, input });
        }
        let hits = &mut self.hits;
        self.space.tick(&mut Untimed, |world, _| {
            hits.extend(world.resource::<EventBuffer>().of::<Hit>().map(|(.., hit)| *hit));
        });
    }

    pub fn wait(&mut self, time_ms: u32) {
        self.wait_until(time_ms, |_| false);
    }

    /// Says whether it came true in time.
    pub fn wait_until(&mut self, time_ms: u32, mut is_done: impl FnMut(&mut Self) -> bool) -> bool {
        (0..self.space.clock().ticks_in(time_ms)).any(|_| {
            self.tick();
            is_done(self)
        })
    }

    pub fn get<T: bevy_ecs::component::Component + Clone>(&self, unit: UnitId) -> T {
        self.space.world().get::<T>(self.space.entity(unit).unwrap()).unwrap().clone()
    }

    pub fn health(&self, unit: UnitId) -> u32 {
        self.get::<Health>(unit).0
    }

    pub fn at_m(&self, unit: UnitId) -> Vec2 {
        self.get::<Position>(unit).cm().as_vec2() / 100.0
    }

    pub fn buffs(&self, unit: UnitId) -> Vec<String> {
        let tables = self.space.world().resource::<Editions>().tables();
        self.get::<Buffs>(unit).0.iter().map(|held| tables.buffs[held.buff].id.clone()).collect()
    }

    pub fn count_of(&self, kind: &str) -> usize {
        let world = self.space.world();
        let kind = Kind(world.resource::<Editions>().tables().units.find(kind).unwrap());
        world.resource::<Roster>().iter().filter(|&(_, entity)| world.get(entity) == Some(&kind)).count()
    }

    pub fn has_hit(&self, from: UnitId, to: UnitId) -> bool {
        self.hits.iter().any(|hit| (hit.from, hit.to) == (from, to))
    }

    pub fn is_home_and_whole(&self, monster: UnitId) -> bool {
        self.health(monster) == OGRE_HEALTH && self.at_m(monster).distance(HOME_M) < 0.5
    }
}

/// A monster at home before the passage, and a player.
pub fn duel(kind: &str, hero_m: Vec2) -> (Field, UnitId, UnitId) {
    let mut field = Field::with_passage();
    let monster = field.monster(kind, HOME_M);
    let hero = field.hero(hero_m);
    (field, monster, hero)
}
