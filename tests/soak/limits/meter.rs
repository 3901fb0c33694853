//! Serves a folder, and measures the CPU time of the tick thread from each tick to the next.

use std::{
    fs,
    sync::Mutex,
    time::{Duration, Instant},
};

use cpu_time::{ProcessTime, ThreadTime};
use tempfile::TempDir;
use tickwright::{
    Host, HostOptions,
    client::Connection,
    prelude::*,
    sim::{Editions, InputQueue},
};

use super::files::{File, tables, write};
use crate::rig::{SECRET, on_free_ports};

const TICK_TIME_MAX: Duration = Duration::from_millis(250);
const REFUSAL_TIME_MAX: Duration = Duration::from_secs(10);
/// Long enough for the most monsters to come.
const STEP_TICKS: u64 = 150;
/// So many casts of the most summons use up a tick's effects.
const CASTS: usize = 16;

#[derive(Default)]
struct Readings {
    thread_time: Option<Duration>,
    longest_tick: Duration,
    edition: u32,
    /// With a player, since the last edit.
    ticks_played: u64,
}

static READINGS: Mutex<Option<Readings>> = Mutex::new(None);

fn read<T>(read: impl FnOnce(&mut Readings) -> T) -> T {
    read(READINGS.lock().unwrap().get_or_insert_default())
}

fn measure_and_summon(editions: Res<Editions>, players: Query<&UnitId, With<InputQueue>>, mut orders: Orders) {
    if std::thread::current().name() != Some("tick") {
        return;
    }
    let now = ThreadTime::now().as_duration();
    let ticks_played = read(|it| {
        it.longest_tick = it.longest_tick.max(now - it.thread_time.replace(now).unwrap_or(now));
        if std::mem::replace(&mut it.edition, editions.number()) != editions.number() {
            it.ticks_played = 0;
        }
        it.ticks_played += u64::from(!players.is_empty());
        it.ticks_played
    });
    for &player in players.iter().filter(|_| ticks_played % 50 == 25) {
        (0..CASTS).for_each(|_| orders.run_group(player, "call", player));
    }
}

pub struct Served {
    name: &'static str,
    host: Host,
    player: Option<Connection>,
    folder: TempDir,
    slow_steps: Vec<&'static str>,
}

impl Served {
    pub fn start(name: &'static str, files: impl IntoIterator<Item = File>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        write(folder.path(), tables().into_iter().chain(files));
        let began = ProcessTime::now();
        let app = App::default().system(Phase::Act, measure_and_summon);
        let game = app.game_in(folder.path()).unwrap_or_else(|errors| panic!("{errors}"));
        let host = Host::start(&app, game, &HostOptions { watch: Some(folder.path().into()), ..on_free_ports() });
        let mut served = Self { name, host: host.unwrap(), player: None, folder, slow_steps: Vec::new() };
        served.play("loaded", began, 0);
        served
    }

    pub fn save(&mut self, step: &'static str, files: impl IntoIterator<Item = File>) {
        let (edition, began) = (read(|it| it.edition), ProcessTime::now());
        write(self.folder.path(), files);
        self.play(step, began, edition + 1);
    }

    fn play(&mut self, step: &'static str, began: ProcessTime, edition: u32) {
        let (deadline, mut ready_after) = (Instant::now() + Duration::from_secs(600), None);
        while read(|it| it.edition < edition || it.ticks_played < STEP_TICKS) {
            assert!(Instant::now() < deadline && self.host.is_running(), "{step}: it never played");
            if read(|it| it.edition >= edition) {
                ready_after.get_or_insert_with(|| began.elapsed());
            }
            // The client takes long over a large map, and may be timed out meanwhile.
            if self.player.as_mut().is_none_or(|player| player.update().is_err()) {
                self.player = Connection::guest(&self.host.listen.to_string(), "ada", SECRET).ok();
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        let longest = read(|it| std::mem::take(&mut it.longest_tick));
        let (name, ready_s) = (self.name, ready_after.unwrap_or_default().as_secs_f32());
        report(format!("{name}, {step}: longest tick {} ms; ready after {ready_s:.1} s", longest.as_millis()));
        self.slow_steps.extend((longest > TICK_TIME_MAX).then_some(step));
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        assert!(std::thread::panicking() || self.slow_steps.is_empty(), "a tick was held by {:?}", self.slow_steps);
    }
}

pub fn refuse(name: &str, map: File) {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), tables().into_iter().chain([map]));
    let began = ProcessTime::now();
    let errors = App::default().game_in(folder.path()).map(drop).expect_err(name);
    let (time, first) = (began.elapsed(), errors.iter().next().unwrap());
    report(format!("{name}: refused after {:.1} s with `{first}`", time.as_secs_f32()));
    assert!(time < REFUSAL_TIME_MAX);
}

/// The times are CPU times. The memory, which only Linux tells, includes the client's.
fn report(line: String) {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak_kb = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse().ok());
    println!("limits: {line}; peak {} MB", peak_kb.unwrap_or(0u64) / 1000);
}
