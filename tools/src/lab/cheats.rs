//! What a hacked client can do: it plays as usual, and rewrites its inputs on their way out.

use tickwright_client::Session;
use tickwright_net::wire::{FIRST_SEQUENCE, InputHeader};
use tickwright_sim::{Clock, QUARTERS_PER_TICK};

use super::file::CheatEntry;

impl CheatEntry {
    pub(super) fn forge(self, tick_hz: u32, session: &Session, payload: &[u8]) -> Vec<u8> {
        let clock = Clock { tick: session.newest_step(), hz: tick_hz };
        let mut inputs = Vec::new();
        let Ok(header) = InputHeader::read(payload, clock.tick, FIRST_SEQUENCE, &mut inputs) else {
            return payload.to_vec();
        };
        inputs.truncate(inputs.len().saturating_sub(clock.ticks_in(self.bank_ms.whole()) as usize));
        let backdate_quarters = clock.ticks_in(u64::from(self.backdate_ms.whole()) * QUARTERS_PER_TICK);
        for input in &mut inputs {
            if self.never_confirm {
                input.heard_lag = u8::MAX;
            }
            input.view_lag_quarters =
                (u64::from(input.view_lag_quarters) + backdate_quarters).min(u8::MAX.into()) as u8;
        }
        let mut forged = Vec::new();
        header.write(inputs.into_iter(), &mut forged);
        forged
    }
}
