//! Sending a zone's snapshots: on the thread that ticks it or, once that takes long, on several.

use std::{
    sync::Mutex,
    time::{Duration, Instant},
};

use rayon::prelude::*;
use slab::Slab;
use tickwright_net::{Census, Outbox, Replicator, Sender};
use tickwright_sim::Space;

use super::{
    play::Play,
    zone::{Beat, Errand, Task},
};

/// What the threads that share one zone's snapshots keep from tick to tick.
#[derive(Default)]
pub(super) struct Dispatch {
    bands: Vec<Band>,
    /// That of the last tick, on all threads together.
    time: Duration,
}

/// One thread's share. It is a band of the map, so that little is encoded twice.
#[derive(Default)]
struct Band {
    outbox: Outbox,
    /// Each with its play's slot.
    tasks: Vec<(usize, Task)>,
    time: Duration,
}

/// What is the same for every snapshot of a zone in one tick.
pub(super) struct Round<'a> {
    pub space: &'a Space,
    pub beat: Beat<'a>,
    /// The slot of the one play whose snapshot is counted, and the count.
    pub sample: (Option<usize>, Mutex<&'a mut Census>),
}

impl Dispatch {
    /// Each client's bytes, and the tasks, are the same on one thread as on several.
    pub fn send(
        &mut self,
        round: &Round,
        (plays, replicator): (&mut Slab<Play>, &mut Replicator),
        outbox: &mut Outbox,
        tasks: &mut Vec<Task>,
    ) {
        let wanted_count = (self.time.div_duration_f32(round.beat.shared_after) as usize).saturating_add(1);
        if wanted_count == 1 || rayon::current_num_threads() == 1 {
            let sender = replicator.senders(1).next().expect("one was asked for");
            self.time = round.send(sender, plays.iter_mut(), outbox, |_, task| tasks.push(task));
            return;
        }
        let count = wanted_count.min(rayon::current_num_threads());
        self.bands.resize_with(count, Band::default);
        // The first band writes straight to the outbox, which spares copying it.
        std::mem::swap(outbox, &mut self.bands[0].outbox);
        let shares: Vec<_> =
            share_out(plays, count).into_iter().zip(replicator.senders(count)).zip(&mut self.bands).collect();
        shares.into_par_iter().for_each(|((plays, sender), Band { outbox, tasks, time })| {
            *time = round.send(sender, plays.into_iter(), outbox, |slot, task| tasks.push((slot, task)));
        });
        std::mem::swap(outbox, &mut self.bands[0].outbox);
        self.bands[1..].iter_mut().for_each(|band| outbox.append(&mut band.outbox));
        self.time = self.bands.iter_mut().map(|band| std::mem::take(&mut band.time)).sum();
        let mut found: Vec<_> = self.bands.iter_mut().flat_map(|band| band.tasks.drain(..)).collect();
        found.sort_by_key(|&(slot, _)| slot);
        tasks.extend(found.into_iter().map(|(_, task)| task));
    }
}

/// Equal shares, from the top of the map down. Each is in the order of slots, as memory is.
fn share_out(plays: &mut Slab<Play>, count: usize) -> Vec<Vec<(usize, &mut Play)>> {
    let (share_length, mut ranks) = (plays.len().div_ceil(count), Vec::new());
    let placed: Vec<_> = plays.iter_mut().map(|(slot, play)| (play.viewer.row() as usize, slot, play)).collect();
    for &(row, ..) in &placed {
        ranks.resize(ranks.len().max(row + 1), 0);
        ranks[row] += 1;
    }
    // From how many each row has to how many come before it.
    ranks.iter_mut().fold(0, |before, rank| before + std::mem::replace(rank, before));
    let mut shares: Vec<_> = (0..count).map(|_| Vec::with_capacity(share_length)).collect();
    for (row, slot, play) in placed {
        shares[ranks[row] / share_length].push((slot, play));
        ranks[row] += 1;
    }
    shares
}

impl Round<'_> {
    /// Gives the time that it took.
    fn send<'a>(
        &self,
        mut sender: Sender,
        plays: impl Iterator<Item = (usize, &'a mut Play)>,
        outbox: &mut Outbox,
        mut report: impl FnMut(usize, Task),
    ) -> Duration {
        let (started, &Self { space, beat: Beat { now, is_thin, .. }, sample: (sampled, ref census) }) =
            (Instant::now(), self);
        sender.prepare();
        for (slot, play) in plays {
            let mut census = (Some(slot) == sampled).then(|| census.lock().expect("only one thread takes it"));
            let census = census.as_deref_mut().map(|census| &mut **census);
            let errand = match play.send_snapshot((space, &mut sender), (now, is_thin), outbox, census) {
                Some(()) => play.wayfarer.look(space, play.character, space.clock().tick),
                None => Some(Errand::UnitIsGone),
            };
            errand.into_iter().for_each(|errand| report(slot, Task::For(play.client, errand)));
        }
        started.elapsed()
    }
}
