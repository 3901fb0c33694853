//! A scene, checked against its game: the ground, and who stands where.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use glam::IVec2;
use tickwright_data::{Bounds, Camp, Game, Gate, MAP_SIDE_TILES_MAX, Map, Problem, UNIT_SKILLS_MAX, UnitRow};
use tickwright_net::{Conditions, Ticket};
use tickwright_server::GameCode;
use tickwright_sim::{Body, Loadout, Obstacle, Terrain};
use toml::Spanned;

use super::{
    SERVER_VIEW,
    file::{ActorEntry, GateEntry, MapEntry, MonsterEntry, SceneFile, Source},
    script::{self, Step},
};

const FILE_BYTES_MAX: usize = 1 << 20;
/// Every actor sees every other, so a trace grows with the square of this.
const ACTORS_MAX: usize = 64;
const OPEN_SIDE_M: u32 = 200;

/// A scene that is ready to [`play`](Self::play).
pub struct Scene {
    pub(super) title: String,
    pub(super) length_ms: u32,
    /// The game, reduced to one space.
    pub(super) game: Game,
    pub(super) actors: Vec<Actor>,
    /// The steps, each with its time in milliseconds, in order.
    pub(super) steps: Vec<(u32, Step)>,
}

pub(super) struct Actor {
    pub ticket: Ticket,
    pub row: UnitRow,
    pub at_cm: IVec2,
    pub health: Option<u32>,
    rtt_ms: Option<f64>,
    jitter_ms: Option<f64>,
    loss_percent: Option<f64>,
}

impl Scene {
    /// Reads a scene's file. It is played in `game` or, without that, in the game that it names or the app's.
    pub fn load(code: &GameCode, path: &Path, game: Option<Game>) -> Result<Self> {
        let mut text = String::new();
        File::open(path)
            .and_then(|file| file.take(FILE_BYTES_MAX as u64 + 1).read_to_string(&mut text))
            .with_context(|| format!("{}: cannot be read", path.display()))?;
        ensure!(text.len() <= FILE_BYTES_MAX, "{}: is over the limit of {FILE_BYTES_MAX} bytes", path.display());
        Self::parse(code, &text, path, game)
    }

    /// As [`load`](Self::load), given the text of the file.
    pub fn parse(code: &GameCode, text: &str, path: &Path, game: Option<Game>) -> Result<Self> {
        let source = Source { path, text };
        let file = source.parse()?;
        let mut game = match (game, &file.game) {
            (Some(game), _) => game,
            (None, Some(folder)) => {
                code.game_in(&beside(path, folder)).map_err(|errors| source.problem(folder.span(), errors))?
            }
            (None, None) => code.game()?,
        };
        let scene_game = set_up_game(source, &file, &game)?;
        let actors = place_actors(source, &file, &scene_game)?;
        let mut steps = script::steps(source, &file, &actors, &scene_game.tables)?;

        let mut reloads: Vec<_> = file.reload.iter().map(Spanned::get_ref).collect();
        reloads.sort_by_key(|reload| reload.ms.whole());
        for reload in reloads {
            let reloaded = game.reload(&beside(path, &reload.game));
            game = reloaded.map_err(|errors| source.problem(reload.game.span(), errors))?.game;
            steps.push((reload.ms.whole(), Step::Reload(set_up_game(source, &file, &game)?)));
        }
        steps.sort_by_key(|(ms, _)| *ms);

        let title = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { title, length_ms: (file.seconds.0 * 1000.0).round() as u32, game: scene_game, actors, steps })
    }

    /// The warnings from loading the game's files.
    pub fn warnings(&self) -> Vec<Problem> {
        self.game.warnings()
    }

    /// The actors' names, in the file's order.
    pub fn actor_names(&self) -> impl Iterator<Item = &str> {
        self.actors.iter().map(|actor| &*actor.ticket.name)
    }
}

fn beside(path: &Path, folder: &Spanned<String>) -> PathBuf {
    path.parent().unwrap_or(path).join(folder.as_ref())
}

/// A copy of the game with the scene's map, monsters, named gates and settings.
fn set_up_game(source: Source, file: &SceneFile, game: &Game) -> Result<Game> {
    let mut game = with_scene_map(source, file, game.clone())?;
    game.settings.grace_ms = file.grace_ms.map_or(game.settings.grace_ms, |ms| ms.whole());
    let space = &mut game.spaces[0];
    space.is_pvp = file.pvp.unwrap_or(space.is_pvp);
    for MonsterEntry { unit, at, team } in file.monster.iter().map(Spanned::get_ref) {
        source.find(&game.tables.units, "units", unit)?;
        let bounds = Bounds::point(at.as_ref().cm());
        let (min_cm, max_cm) = space.map.bounds_cm();
        source.require(Bounds { min_cm, max_cm }.encloses(bounds), at.span(), "this is off the map")?;
        let (unit, team) = (unit.to_string(), team.clone().unwrap_or(Camp::DEFAULT_TEAM.into()));
        let camp = Camp { name: None, bounds, unit, count: 1, team, patrol_cm: Vec::new(), is_patrol_a_loop: false };
        Arc::make_mut(&mut space.map).camps.push(camp);
    }
    for GateEntry { name, at, size, .. } in file.gate.iter().map(Spanned::get_ref).filter(|it| it.name.is_some()) {
        Arc::make_mut(&mut space.map).gates.push(Gate {
            name: name.clone(),
            bounds: Bounds { min_cm: at.cm(), max_cm: at.cm() + size.as_ref().cm() },
            starts_open: true,
            open_ms: None,
            closed_ms: None,
            triggers: Vec::new(),
            team: None,
            guards: Vec::new(),
        });
    }
    Ok(game)
}

fn with_scene_map(source: Source, file: &SceneFile, mut game: Game) -> Result<Game> {
    let Some(map) = &file.map else { return Ok(game.with_map("lab", Map::open(OPEN_SIDE_M, OPEN_SIDE_M))) };
    match map.as_ref() {
        MapEntry::Rows(rows) => {
            let width = rows.first().map_or(0, String::len);
            let is_even = rows.iter().all(|row| row.len() == width && row.chars().all(|mark| "#.".contains(mark)));
            source.require(is_even, map.span(), "a map's rows are all as long, and hold only `#` and `.`")?;
            let fits = [width, rows.len()].iter().all(|side| (1..=MAP_SIDE_TILES_MAX as usize).contains(side));
            source.require(fits, map.span(), format!("a map's sides are 1 to {MAP_SIDE_TILES_MAX} tiles long"))?;
            Ok(game.with_map("lab", Map::from_rows(rows)))
        }
        MapEntry::Space(name) => {
            game.spaces.retain(|space| space.name == *name);
            source.require(!game.spaces.is_empty(), map.span(), format!("the game has no space `{name}`"))?;
            game.settings.first_space.clone_from(name);
            // Each actor would otherwise get a copy of their own.
            game.spaces[0].is_instanced = false;
            Ok(game)
        }
    }
}

fn place_actors(source: Source, file: &SceneFile, game: &Game) -> Result<Vec<Actor>> {
    let entries = file.actor.as_ref();
    let fits = (1..=ACTORS_MAX).contains(&entries.len());
    source.require(fits, file.actor.span(), format!("a scene has 1 to {ACTORS_MAX} actors"))?;
    let terrain = Terrain::new(game.spaces[0].map.clone());
    let mut actors = Vec::<Actor>::new();
    let mut bodies = Vec::new();
    for entry in entries {
        let actor = Actor::new(source, entry, game)?;
        let ActorEntry { name, at, .. } = entry.as_ref();
        let is_taken = name.as_ref() == SERVER_VIEW || actors.iter().any(|it| it.ticket.name == *name.as_ref());
        source.require(!is_taken, name.span(), format!("the name `{name}` is taken"))?;
        let body = Body { radius_cm: actor.row.radius_cm };
        let has_room = terrain.nearest_free(actor.at_cm, body, &bodies[..]) == Some(actor.at_cm);
        source.require(has_room, at.span(), format!("`{name}` would be in a wall, in an actor or off the map"))?;
        bodies.push(Obstacle::body(actor.at_cm, body));
        actors.push(actor);
    }
    Ok(actors)
}

impl Actor {
    fn new(source: Source, entry: &Spanned<ActorEntry>, Game { tables, settings, .. }: &Game) -> Result<Self> {
        let ActorEntry { name, unit, team, skills, health, at, rtt, jitter, loss, .. } = entry.as_ref();
        let unit = unit.clone().unwrap_or_else(|| Spanned::new(entry.span(), settings.player_unit.clone()));
        let row = tables.units[source.find(&tables.units, "units", &unit)?].clone();
        if let Some(health) = health {
            let is_within = (1..=row.health).contains(health.as_ref());
            source.require(is_within, health.span(), format!("the health of `{unit}` is from 1 to {}", row.health))?;
        }
        let fits = skills.as_ref().is_none_or(|names| names.len() <= UNIT_SKILLS_MAX);
        source.require(fits, entry.span(), format!("an actor has at most {UNIT_SKILLS_MAX} skills"))?;
        let find_all = |names: &Vec<_>| names.iter().map(|name| source.find(&tables.skills, "skills", name)).collect();
        let loadout = Loadout { skills: skills.as_ref().map(find_all).transpose()?, buffs: Vec::new() };

        let ticket = Ticket { unit: Some(row.id.clone()), team: team.clone(), loadout, ..Ticket::named(name.as_ref()) };
        crate::Harness::check_ticket(&ticket).map_err(|error| source.problem(entry.span(), error))?;
        Ok(Self {
            ticket,
            row,
            at_cm: at.as_ref().cm(),
            health: health.as_ref().map(|health| *health.as_ref()),
            rtt_ms: rtt.map(|it| it.0),
            jitter_ms: jitter.map(|it| it.0),
            loss_percent: loss.map(|it| it.0),
        })
    }

    /// The link that everyone has, with whatever this actor overrides.
    pub fn link(&self, common: Conditions) -> Conditions {
        Conditions {
            rtt_ms: self.rtt_ms.unwrap_or(common.rtt_ms),
            jitter_ms: self.jitter_ms.unwrap_or(common.jitter_ms),
            loss_percent: self.loss_percent.unwrap_or(common.loss_percent),
            ..common
        }
    }
}
