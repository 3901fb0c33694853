//! Sending a zone's snapshots: on the thread that ticks it or, once that takes long, on several.

use std::{
    sync::Mutex,
    time::{Duration, Instant},
};

use rayon::prelude::*;
use slab::Slab;
use smallvec::SmallVec;
use tickwright_net::{Census, ClientId, Encoder, Outbox, Replicator, Sender};
use tickwright_sim::Space;

use super::{context::TickContext, play::Play};

/// The memory of this many clients is loaded together, before their snapshots are made.
const PREFETCHED_PLAYS: usize = 16;

/// What the threads that share one zone's snapshots keep from tick to tick.
#[derive(Default)]
pub(super) struct SnapshotThreads {
    bands: Vec<Band>,
    /// One for each band.
    encoders: Vec<Encoder>,
    /// That of the last tick, on all threads together.
    time: Duration,
}

/// One thread's share. It is a band of the map, so that little is encoded twice.
#[derive(Default)]
struct Band {
    outbox: Outbox,
    /// The clients whose units are gone, each with its play's slot.
    removed: Vec<(usize, ClientId)>,
    time: Duration,
}

/// What is the same for every snapshot of a zone in one tick.
pub(super) struct SnapshotJob<'a> {
    pub space: &'a Space,
    pub context: TickContext<'a>,
    /// The slot of the one play whose snapshot is counted, and the count.
    pub sample: (Option<usize>, Mutex<&'a mut Census>),
}

impl SnapshotThreads {
    /// Each client's bytes are the same on one thread as on several.
    pub fn send(
        &mut self,
        job: &SnapshotJob,
        (plays, replicator): (&mut Slab<Play>, &mut Replicator),
        (encoder, outbox): (&mut Encoder, &mut Outbox),
        removed: &mut Vec<ClientId>,
    ) {
        let wanted_count = (self.time.div_duration_f32(job.context.shared_after) as usize).saturating_add(1);
        if wanted_count == 1 || rayon::current_num_threads() == 1 {
            let sender = replicator.senders(std::slice::from_mut(encoder)).next().expect("one was asked for");
            self.time = job.send(sender, plays.iter_mut(), outbox, |_, client| removed.push(client));
            return;
        }
        let count = wanted_count.min(rayon::current_num_threads());
        self.bands.resize_with(count, Band::default);
        self.encoders.resize_with(count, Encoder::default);
        // The first band writes straight to the outbox, which spares copying it.
        std::mem::swap(outbox, &mut self.bands[0].outbox);
        let shares: Vec<_> = share_out(plays, count)
            .into_iter()
            .zip(replicator.senders(&mut self.encoders))
            .zip(&mut self.bands)
            .collect();
        shares.into_par_iter().for_each(|((plays, sender), Band { outbox, removed, time })| {
            *time = job.send(sender, plays.into_iter(), outbox, |slot, client| removed.push((slot, client)));
        });
        std::mem::swap(outbox, &mut self.bands[0].outbox);
        self.bands[1..].iter_mut().for_each(|band| outbox.append(&mut band.outbox));
        self.time = self.bands.iter_mut().map(|band| std::mem::take(&mut band.time)).sum();
        let mut found: Vec<_> = self.bands.iter_mut().flat_map(|band| band.removed.drain(..)).collect();
        found.sort_by_key(|&(slot, _)| slot);
        removed.extend(found.into_iter().map(|(_, client)| client));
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

impl SnapshotJob<'_> {
    /// Gives the time that it took.
    fn send<'a>(
        &self,
        mut sender: Sender,
        mut plays: impl Iterator<Item = (usize, &'a mut Play)>,
        outbox: &mut Outbox,
        mut report: impl FnMut(usize, ClientId),
    ) -> Duration {
        let (started, &Self { space, context: TickContext { now, is_thin, .. }, sample: (sampled, ref census) }) =
            (Instant::now(), self);
        sender.prepare();
        let mut group = SmallVec::<[_; PREFETCHED_PLAYS]>::new();
        loop {
            group.extend(plays.by_ref().take(PREFETCHED_PLAYS));
            if group.is_empty() {
                break;
            }
            sender.prefetch(group.iter().map(|(_, play)| (&play.viewer, play.entity)));
            for (slot, play) in group.drain(..) {
                let mut census = (Some(slot) == sampled).then(|| census.lock().expect("only one thread takes it"));
                let census = census.as_deref_mut().map(|census| &mut **census);
                if play.send_snapshot((space, &mut sender), (now, is_thin), outbox, census).is_none() {
                    report(slot, play.client);
                }
            }
        }
        started.elapsed()
    }
}
