//! All that is known of one tick's cost.

use std::{sync::Arc, time::Duration};

use tickwright_net::Census;
use tickwright_sim::{Rules, Tick};

/// The parts of a tick that belong to no space.
#[derive(Clone, Copy)]
pub enum ServerTask {
    ReadPackets,
    TendSpaces,
    TendSessions,
    SaveCharacters,
    Journal,
    Reload,
    Console,
    Profiler,
}

const SERVER_TASK_NAMES: [&str; 8] =
    ["read_packets", "tend_spaces", "tend_sessions", "save_characters", "journal", "reload", "console", "profiler"];
/// What follows the systems in every space.
pub const ZONE_TASKS: [&str; 4] = ["capture_changes", "clear_events", "send_snapshots", "digest"];
/// How many of its longest laps explain a tick.
pub const TOP_LAPS: usize = 3;
/// The rest of a tick's time, such as waiting for other threads, or a system that panicked.
const UNACCOUNTED: &str = "unaccounted";

impl ServerTask {
    pub fn name(self) -> &'static str {
        SERVER_TASK_NAMES[self as usize]
    }
}

/// The systems of spaces and of the realm, in the order in which they run.
#[derive(Clone, Copy)]
pub struct SystemNames<'a> {
    pub in_spaces: &'a Rules,
    pub in_realm: &'a Rules,
}

impl SystemNames<'_> {
    /// The names that go with [`TickRecord::systems_ms`]. Systems of one name are told apart by a number.
    pub fn all(self) -> Vec<String> {
        let (first, rest) = SERVER_TASK_NAMES.split_at(1);
        let in_spaces = self.in_spaces.system_names().chain(ZONE_TASKS);
        let mut all: Vec<_> =
            first.iter().copied().chain(in_spaces).chain(rest.iter().copied()).map(String::from).collect();
        all.extend(self.in_realm.system_names().map(|name| format!("realm_{name}")));
        all.push(UNACCOUNTED.into());
        let numbered = |(index, name): (usize, &String)| match all[..index].iter().filter(|&it| it == name).count() {
            0 => name.clone(),
            earlier => format!("{name}_{}", earlier + 1),
        };
        all.iter().enumerate().map(numbered).collect()
    }
}

/// What explains a tick's time.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub players: u32,
    pub units: u32,
    pub casts: u32,
    pub packets: u32,
    pub datagrams: u32,
    pub bytes: u32,
}

#[derive(Clone, Default)]
pub struct TickRecord {
    pub tick: Tick,
    /// By the wall clock. When spaces tick in parallel, their systems add up to more.
    pub ms: f32,
    pub counts: Counts,
    pub census: Census,
    /// The rest is known only on a real clock.
    pub ended_at: Duration,
    pub late_ms: f32,
    pub network_ms: f32,
    pub console_requests: u32,
    pub is_overrun: bool,
    tasks_ms: [f32; SERVER_TASK_NAMES.len()],
    /// A map's instances count as one space, which keeps records small and labels few.
    spaces: Vec<Arc<str>>,
    /// A row of `part_count` for each space.
    parts_ms: Vec<f32>,
    part_count: usize,
    realm_ms: Vec<f32>,
}

impl TickRecord {
    /// Empties it, keeping its memory.
    pub fn reset(&mut self, systems: SystemNames) {
        (self.ms, self.counts, self.tasks_ms) = Default::default();
        self.part_count = systems.in_spaces.system_names().count() + ZONE_TASKS.len();
        self.realm_ms.clear();
        self.realm_ms.resize(systems.in_realm.system_names().count(), 0.0);
        self.spaces.clear();
        self.parts_ms.clear();
    }

    pub fn add_task(&mut self, task: ServerTask, time: Duration) {
        self.tasks_ms[task as usize] += time.as_secs_f32() * 1e3;
    }

    pub fn add_space(&mut self, name: &Arc<str>, parts_ms: &[f32]) {
        let row = self.spaces.iter().rposition(|known| known == name).unwrap_or_else(|| {
            self.spaces.push(name.clone());
            self.parts_ms.resize(self.spaces.len() * self.part_count, 0.0);
            self.spaces.len() - 1
        });
        self.parts_ms[row * self.part_count..].iter_mut().zip(parts_ms).for_each(|(total_ms, ms)| *total_ms += ms);
    }

    pub fn add_realm(&mut self, systems_ms: &[f32]) {
        self.realm_ms.iter_mut().zip(systems_ms).for_each(|(total_ms, ms)| *total_ms += ms);
    }

    /// Each space with the times of its parts.
    pub fn spaces(&self) -> impl Iterator<Item = (&str, &[f32])> {
        self.spaces.iter().map(|name| &**name).zip(self.parts_ms.chunks(self.part_count.max(1)))
    }

    /// Every time that was taken: in which space, if any, and for which of the [`SystemNames`].
    pub fn laps(&self) -> impl Iterator<Item = (Option<&str>, usize, f32)> {
        let tasks = self.tasks_ms.iter().chain(&self.realm_ms).enumerate();
        let tasks = tasks.map(|(task, &ms)| (None, if task == 0 { 0 } else { self.part_count + task }, ms));
        let parts =
            |(space, parts_ms)| (1..).zip(parts_ms).map(move |(index, ms): (_, &f32)| (Some(space), index, *ms));
        let timed_ms: f32 = self.tasks_ms.iter().chain(&self.realm_ms).chain(&self.parts_ms).sum();
        let unaccounted = (None, self.timed_count(), (self.ms - timed_ms).max(0.0));
        tasks.chain(self.spaces().flat_map(parts)).chain([unaccounted])
    }

    /// The time of each of the [`SystemNames`]: in all, or in one space.
    pub fn systems_ms(&self, only: Option<&str>) -> Vec<f32> {
        let mut all_ms = vec![0.0; self.timed_count() + 1];
        let laps = self.laps().filter(|(space, ..)| only.is_none() || *space == only);
        laps.for_each(|(_, index, ms)| all_ms[index] += ms);
        all_ms
    }

    fn timed_count(&self) -> usize {
        self.part_count + SERVER_TASK_NAMES.len() + self.realm_ms.len()
    }

    /// The longest laps, in words.
    pub fn blame(&self, names: &[String]) -> String {
        let describe = |(space, index, ms): (Option<&str>, usize, f32)| {
            let place = space.map(|space| format!(" in {}", space.escape_debug())).unwrap_or_default();
            format!("{}{place} {ms:.1} ms", names[index])
        };
        self.top(TOP_LAPS).into_iter().map(describe).collect::<Vec<_>>().join(", ")
    }

    /// Enters it in a list of the slowest ticks, the slowest first, if it is one of them.
    pub fn rank_among(&self, slowest: &mut Vec<Self>, count_max: usize) {
        if let Some(rank) = Some(slowest.partition_point(|slow| slow.ms >= self.ms)).filter(|&rank| rank < count_max) {
            slowest.truncate(count_max - 1);
            slowest.insert(rank, self.clone());
        }
    }

    /// The longest laps, longest first.
    pub fn top(&self, count: usize) -> Vec<(Option<&str>, usize, f32)> {
        let mut laps: Vec<_> = self.laps().collect();
        laps.sort_unstable_by(|a, b| b.2.total_cmp(&a.2));
        laps.truncate(count);
        laps
    }
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn time_that_no_system_took_is_blamed_on_none() {
        let systems = SystemNames { in_spaces: &Rules::default(), in_realm: &Rules::without_map() };
        let mut record = TickRecord::default();
        record.reset(systems);
        record.add_space(&"field".into(), &[2.0]);
        record.add_task(ServerTask::ReadPackets, Duration::from_millis(1));
        record.ms = 50.0;
        assert!(record.blame(&systems.all()).starts_with("unaccounted 47.0 ms"));
        assert_eq!(record.systems_ms(None).iter().sum::<f32>(), 50.0);
    }
}
