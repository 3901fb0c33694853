//! Sharing out the zones of a tick between threads.

use rayon::prelude::*;
use tickwright_net::{Encoder, Outbox};

use super::{context::TickContext, zone::Zone};

/// Waking other threads is worth it once it would take this much off the tick.
const PARALLEL_GAIN_MS_MIN: f32 = 1.0;
/// A thread that finishes its share early can take another.
const SHARES_PER_THREAD: usize = 4;

/// The buffers of each share. Its zones use them in turn, so they stay in the CPU cache.
#[derive(Default)]
pub(super) struct Workers(Vec<Worker>);

#[derive(Default)]
struct Worker {
    encoder: Encoder,
    outbox: Outbox,
}

impl Workers {
    /// The outbox is the same on one thread as on several.
    pub fn tick(&mut self, zones: &mut [&mut Zone], context: TickContext, outbox: &mut Outbox) {
        let mut shares = share_out(zones);
        self.0.resize_with(self.0.len().max(shares.len()), Worker::default);
        if let [all] = &mut shares[..] {
            return all.iter_mut().for_each(|zone| zone.tick(context, &mut self.0[0].encoder, outbox));
        }
        shares.into_par_iter().with_max_len(1).zip(&mut self.0).for_each(|(share, Worker { encoder, outbox })| {
            share.iter_mut().for_each(|zone| zone.tick(context, encoder, outbox));
        });
        self.0.iter_mut().for_each(|worker| outbox.append(&mut worker.outbox));
    }
}

/// Runs of zones that took about the same time in the last tick. A zone that took more has a share of its own.
fn share_out<'a, 'z>(zones: &'a mut [&'z mut Zone]) -> Vec<&'a mut [&'z mut Zone]> {
    let costs_ms = zones.iter().map(|zone| zone.cost.total_ms);
    let (total_ms, longest_ms) = costs_ms.fold((0.0, 0.0f32), |(total, longest), ms| (total + ms, longest.max(ms)));
    if total_ms - longest_ms < PARALLEL_GAIN_MS_MIN || rayon::current_num_threads() == 1 {
        return vec![zones];
    }
    let share_ms_max = total_ms / (SHARES_PER_THREAD * rayon::current_num_threads()) as f32;
    let mut share_ms = 0.0;
    let joins_the_share = |last: &&mut Zone, next: &&mut Zone| {
        share_ms += last.cost.total_ms;
        let fits = share_ms + next.cost.total_ms <= share_ms_max;
        if !fits {
            share_ms = 0.0;
        }
        fits
    };
    zones.chunk_by_mut(joins_the_share).collect()
}
