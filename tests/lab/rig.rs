//! What the tests share: playing a scene many times, and reading its takes.

use std::{fs, path::PathBuf};

pub use glam::{Vec2, vec2};
use tickwright::{App, data::Game, lab::Scene};
pub use tickwright::{
    lab::{ActorReport, EventKind, Line, SERVER_VIEW, Sampling, Take},
    net::Conditions,
};

pub const SEEDS: usize = 200;
pub const BAD: Conditions =
    Conditions { rtt_ms: 150.0, jitter_ms: 15.0, loss_percent: 5.0, duplicate_percent: 0.0, reorder_percent: 0.0 };
pub const SPEED_M_PER_S: f32 = 6.0;
pub const TICK_MS: f32 = 1000.0 / 30.0;
/// How far a runner goes in a tick.
pub const STRIDE_M: f32 = SPEED_M_PER_S * TICK_MS / 1000.0;
pub const TOUCHING_M: f32 = 0.8;
/// Places are whole centimetres, held in an `f32`.
pub const ROUNDING_M: f32 = 0.001;

pub fn path_of(scene: &str) -> PathBuf {
    PathBuf::from(format!("{}/assets/lab/{scene}.toml", env!("CARGO_MANIFEST_DIR")))
}

/// A scene, and how to play it.
pub struct Trial {
    name: &'static str,
    game: Option<Game>,
    /// Seeds take these in turn.
    texts: Vec<String>,
    link: Conditions,
    sampling: Sampling,
    seed_count: usize,
}

pub fn scene(name: &'static str) -> Trial {
    let texts = vec![fs::read_to_string(path_of(name)).unwrap()];
    written(name, texts, None)
}

pub fn written(name: &'static str, texts: Vec<String>, game: Option<Game>) -> Trial {
    Trial { name, game, texts, link: BAD, sampling: Sampling::EveryTick, seed_count: SEEDS }
}

impl Trial {
    pub fn over(self, link: Conditions) -> Self {
        Self { link, ..self }
    }

    pub fn seeds(self, seed_count: usize) -> Self {
        Self { seed_count, ..self }
    }

    pub fn frame_by_frame(self) -> Self {
        Self { sampling: Sampling::EveryFrame, ..self }
    }

    /// Moves the deed at `ms` to each of some other times.
    pub fn retimed(self, ms: u32, times_ms: impl Iterator<Item = u32>) -> Self {
        let (text, key) = (&self.texts[0], format!("ms = {ms},"));
        assert_eq!(text.matches(&key).count(), 1);
        Self { texts: times_ms.map(|ms| text.replace(&key, &format!("ms = {ms},"))).collect(), ..self }
    }

    pub fn play(self) -> Takes {
        let parse = |text: &String| {
            Scene::parse(&tickwright::App::default(), text, &path_of(self.name), self.game.clone()).unwrap()
        };
        let (app, scenes): (_, Vec<_>) = (App::default(), self.texts.iter().map(parse).collect());
        let play = |(seed, scene): (u64, &Scene)| scene.play(&app, self.link, seed, self.sampling).unwrap();
        let all = (1..).zip(scenes.iter().cycle()).take(self.seed_count).map(play).collect();
        Takes { name: self.name, actors: scenes[0].actor_names().map(String::from).collect(), all }
    }
}

/// The time that [`Trial::retimed`] gave to a take.
pub fn time_of(take: &Take, times_ms: impl Iterator<Item = u32> + Clone) -> u32 {
    times_ms.cycle().nth(take.seed as usize - 1).unwrap()
}

pub struct Takes {
    name: &'static str,
    pub actors: Vec<String>,
    pub all: Vec<Take>,
}

impl Takes {
    #[track_caller]
    pub fn assert_in(&self, percent: usize, claim: &str, holds: impl Fn(&Take) -> bool) {
        let failed: Vec<u64> = self.all.iter().filter(|take| !holds(take)).map(|take| take.seed).collect();
        println!("{}: {claim}: {} of {}", self.name, self.all.len() - failed.len(), self.all.len());
        let is_rare = failed.len() * 100 <= (100 - percent) * self.all.len();
        assert!(is_rare, "{}: `{claim}` is false of the seeds {failed:?}", self.name);
    }

    #[track_caller]
    pub fn assert_always(&self, claim: &str, holds: impl Fn(&Take) -> bool) {
        self.assert_in(100, claim, holds);
    }

    #[track_caller]
    pub fn assert_uncorrected_in(&self, percent: usize) {
        self.assert_in(percent, "nobody is corrected", |take| {
            self.actors.iter().all(|actor| take.largest_correction_m(actor) < 0.01 - ROUNDING_M)
        });
    }

    #[track_caller]
    pub fn assert_no_overlap(&self) {
        self.assert_always("no bodies overlap", |take| {
            take.view(SERVER_VIEW).all(|line| {
                let places_m: Vec<Vec2> = line.units.values().map(|unit| unit.at_m).collect();
                let is_clear = |(index, at_m): (usize, &Vec2)| {
                    places_m[..index].iter().all(|other_m| at_m.distance(*other_m) > TOUCHING_M - ROUNDING_M)
                };
                places_m.iter().enumerate().all(is_clear)
            })
        });
    }

    #[track_caller]
    pub fn assert_screens_end_as_the_server_does(&self) {
        self.assert_always("every screen ends where the server does", |take| {
            let agrees = |view, unit| take.end_m(view, unit).distance(take.end_m(SERVER_VIEW, unit)) < 0.01;
            self.actors.iter().all(|view| self.actors.iter().all(|unit| agrees(view, unit)))
        });
    }

    pub fn report(&self, actor: &str) -> ActorReport {
        let report = ActorReport::of(self.all.iter().map(|take| take.largest_correction_m(actor)).collect());
        println!("{}: {actor}: {report:?}", self.name);
        report
    }
}

pub trait Reading {
    /// When and where a view shows a unit.
    fn track(&self, view: &str, unit: &str) -> Vec<(u32, Vec2)>;
    fn first_ms(&self, view: &str, is_it: impl Fn(&Line) -> bool) -> Option<u32>;

    fn end_m(&self, view: &str, unit: &str) -> Vec2 {
        self.track(view, unit).last().unwrap().1
    }

    /// Where a view first shows a unit at or after a time.
    fn at_m(&self, view: &str, unit: &str, ms: u32) -> Vec2 {
        self.track(view, unit).into_iter().find(|(shown_ms, _)| *shown_ms >= ms).unwrap().1
    }

    /// The furthest that an actor moves between two lines of their own screen.
    fn largest_move_m(&self, actor: &str) -> f32 {
        self.track(actor, actor).windows(2).map(|pair| pair[0].1.distance(pair[1].1)).fold(0.0, f32::max)
    }

    fn event_ms(&self, view: &str, kind: EventKind) -> Option<u32> {
        self.first_ms(view, |line| line.events.iter().any(|event| event.kind == kind))
    }

    fn has_event(&self, kind: EventKind) -> bool {
        self.event_ms(SERVER_VIEW, kind).is_some()
    }

    fn buff_ms(&self, view: &str, unit: &str, buff: &str) -> Option<u32> {
        self.first_ms(view, |line| line.units[unit].buffs.iter().any(|held| held == buff))
    }
}

impl Reading for Take {
    fn track(&self, view: &str, unit: &str) -> Vec<(u32, Vec2)> {
        self.view(view).filter_map(|line| Some((line.ms, line.units.get(unit)?.at_m))).collect()
    }

    fn first_ms(&self, view: &str, is_it: impl Fn(&Line) -> bool) -> Option<u32> {
        self.view(view).find(|line| is_it(line)).map(|line| line.ms)
    }
}
