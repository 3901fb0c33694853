//! Numbering inputs: when each is taken, and keeping it until the server has run it.

use std::{collections::VecDeque, time::Duration};

use tickwright_net::wire::SnapshotHeader;
use tickwright_sim::{BANK_MS, Input, QUARTERS_PER_TICK, Tick, Walk};

use crate::clock::OffsetEstimator;

/// An input is aimed this far ahead of its tick, on top of what jitter and the frame rate call for.
const MARGIN_S: f64 = 0.003;
/// With this much unanswered, the link is down and the unit stands still.
const UNANSWERED_S_MAX: f64 = 3.0;
/// Steps that are later than this get an empty input, because the server would drop them before they arrived.
const CATCH_UP_S_MAX: f64 = BANK_MS as f64 / 2000.0;

pub(crate) struct Steps {
    tick_hz: f64,
    /// From the time of sending to the server's time at arrival.
    uplink: OffsetEstimator,
    /// The time in ticks by the input clock, as of `updated_at`. Step `n` is due at `n`.
    time: Option<f64>,
    updated_at: Duration,
    frame_s: f64,
    /// The server has run every step up to `last_run`, and has the inputs up to `last_received`.
    last_run: Tick,
    last_received: Tick,
    /// For the steps after `last_run`, with when the player gave each.
    unanswered: VecDeque<(Input, Option<Duration>)>,
    /// The walks of the last two steps, the newest first.
    recent_walks: [Walk; 2],
    pub feedback: Vec<Duration>,
    /// Whether the last snapshot showed that the server had stopped waiting for late inputs.
    were_inputs_dropped: bool,
    /// The newest tick for which the state of the player's own unit has arrived.
    heard: Tick,
    /// The moment, in ticks, at which others were last drawn.
    pub view_time: Option<f64>,
}

impl Steps {
    pub fn new(tick_hz: u32) -> Self {
        Self {
            tick_hz: tick_hz.into(),
            uplink: OffsetEstimator::new(32, 0.9),
            time: None,
            updated_at: Duration::ZERO,
            frame_s: 0.0,
            last_run: 0,
            last_received: 0,
            unanswered: VecDeque::new(),
            recent_walks: [Walk::Stay; 2],
            feedback: Vec::new(),
            were_inputs_dropped: false,
            heard: 0,
            view_time: None,
        }
    }

    pub fn time(&self) -> Option<f64> {
        self.time
    }

    pub fn newest(&self) -> Tick {
        self.last_run + self.unanswered.len() as u64
    }

    /// The inputs of the steps after `step`, which the server has not run yet.
    pub fn after(&self, step: Tick) -> impl ExactSizeIterator<Item = Input> {
        self.unanswered.iter().skip(step.saturating_sub(self.last_run) as usize).map(|(input, _)| *input)
    }

    pub fn were_inputs_dropped(&self) -> bool {
        self.were_inputs_dropped
    }

    pub fn last_received(&self) -> Tick {
        self.last_received
    }

    /// Marks the unconfirmed inputs to be sent again, to the new space.
    pub fn change_space(&mut self) {
        self.last_received = self.last_run;
        self.unanswered.iter_mut().for_each(|(input, _)| *input = input.in_another_space());
    }

    /// Learns that a packet sent at `sent_at` waited `held` for `tick` to begin.
    pub fn measure(&mut self, sent_at: Duration, tick: Tick, held: Duration) {
        self.uplink.measure(tick as f64 / self.tick_hz - held.as_secs_f64() - sent_at.as_secs_f64());
    }

    pub fn answer(&mut self, now: Duration, header: &SnapshotHeader) {
        let run_count = (header.last_step.saturating_sub(self.last_run) as usize).min(self.unanswered.len());
        self.feedback.extend(self.unanswered.drain(..run_count).filter_map(|(_, at)| Some(now.saturating_sub(at?))));
        self.were_inputs_dropped =
            (header.tick - header.last_step) as f64 >= f64::from(BANK_MS) / 1000.0 * self.tick_hz;
        if header.is_first {
            self.heard = header.tick;
        }
        self.last_run = self.last_run.max(header.last_step);
        self.last_received = header.last_received.max(self.last_run);
    }

    /// Takes the steps that are due, all with this input. Only the first step gets its order.
    pub fn take(&mut self, now: Duration, input: &mut Input) {
        // A step waits for a frame, so up to one frame passes before its input is sent.
        let frame_s = now.saturating_sub(std::mem::replace(&mut self.updated_at, now)).as_secs_f64();
        self.frame_s += 0.1 * (frame_s.min(1.0 / self.tick_hz) - self.frame_s);
        let Some(lead_s) = self.uplink.offset_s(now, MARGIN_S + self.frame_s) else { return };
        let time = (now.as_secs_f64() + lead_s) * self.tick_hz;
        let is_first = self.time.replace(time).is_none();

        let due = (time as Tick).min(self.last_run + (UNANSWERED_S_MAX * self.tick_hz) as u64);
        let owed = due.saturating_sub(self.newest());
        if is_first || owed as f64 > CATCH_UP_S_MAX * self.tick_hz {
            (0..owed).for_each(|_| self.push(&mut Input { facing: input.facing, ..Input::default() }, None));
        } else {
            (0..owed).for_each(|_| self.push(input, Some(now)));
        }
        // A key press takes the next step ahead of its time, and so shows in this frame. A stick that changes all
        // the time does not, since that would only make every input older.
        let [last, before] = self.recent_walks;
        let is_key_press = ![last, Walk::Stay].contains(&input.walk) && [before, Walk::Stay].contains(&last);
        if (is_key_press || input.order.is_some()) && self.newest() == time as Tick {
            self.push(input, Some(now));
        }
    }

    fn push(&mut self, input: &mut Input, given_at: Option<Duration>) {
        let step = self.newest() + 1;
        let heard_lag = step.saturating_sub(self.heard).try_into().unwrap_or(u8::MAX);
        let view_lag = self.view_time.map_or(0.0, |view_time| (step as f64 - view_time) * QUARTERS_PER_TICK as f64);
        let taken = Input { heard_lag, view_lag_quarters: view_lag.round() as u8, order: input.order.take(), ..*input };
        self.unanswered.push_back((taken, given_at));
        self.recent_walks = [input.walk, self.recent_walks[0]];
    }
}
