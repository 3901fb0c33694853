//! The invitations that players have not answered.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use tickwright_sim::{Clock, Tick};

const INVITATION_MS: u32 = 60_000;
/// Open to one player at once. A newer one replaces the oldest.
const INVITATIONS_MAX: usize = 8;

/// By guest: each host, with the tick in which its invitation ends.
#[derive(Resource, Default, Serialize, Deserialize)]
pub(super) struct Invitations(BTreeMap<String, Vec<(String, Tick)>>);

impl Invitations {
    pub fn add(&mut self, host: &str, guest: &str, clock: Clock) {
        let open = self.0.entry(guest.into()).or_default();
        open.retain(|(earlier, until)| earlier != host && *until > clock.tick);
        open.drain(..open.len().saturating_sub(INVITATIONS_MAX - 1));
        open.push((host.into(), clock.tick + clock.ticks_in(INVITATION_MS)));
    }

    /// Uses an invitation up, and says whether it was open.
    pub fn take(&mut self, host: &str, guest: &str, clock: Clock) -> bool {
        let invitation = self.0.get_mut(guest).and_then(|open| open.extract_if(.., |(from, _)| from == host).next());
        invitation.is_some_and(|(_, until)| until > clock.tick)
    }

    pub fn forget(&mut self, guest: &str) {
        self.0.remove(guest);
    }
}
