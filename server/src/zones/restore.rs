//! Taking images of zones, and making zones again from the journal.

use anyhow::{Context, Result, ensure};
use tickwright_sim::{GradualSave, Json, Space, Tick};

use super::{
    change::Image,
    loader::Plan,
    zone::Zone,
    zone_list::{Zones, new_realm},
};
use crate::address::{Address, ZoneId};

impl Zones {
    /// Works on a zone's image, and gives it once it is complete. Fails with the message of a panic.
    pub(crate) fn continue_image(
        &mut self,
        id: ZoneId,
        save: &mut GradualSave,
        unit_count: usize,
    ) -> Result<Option<Image>, String> {
        let game = self.game.clone();
        self[id].continue_image(&game, save, unit_count)
    }

    /// Adds the world of an image, in place of any that has its id.
    pub(crate) fn load(&mut self, image: Image) -> Result<()> {
        let (id, address) = (image.zone, image.address.clone());
        let saved = image.into_saved(&self.game);
        if id == ZoneId::REALM {
            self.realm = new_realm(Space::load_without_map(&self.realm_rules, &self.game, &saved)?);
            return Ok(());
        }
        let space_index = self.game.space_index(&address.space).context("it holds a space that its game lacks")?;
        let builder = self.loader.builder();
        let space = Space::load(&builder.rules, builder.terrains.stage(&self.game, space_index), &saved)?;
        if self.contains(id) {
            self.close(id);
        }
        self.insert(Zone::new(id, address, space));
        Ok(())
    }

    /// Opens a space as it was once opened.
    pub(crate) fn reopen(
        &mut self,
        address: Address,
        parameters: Option<Json>,
        seed: u64,
        tick: Tick,
    ) -> Result<ZoneId> {
        ensure!(self.game.space(&address.space).is_some() && tick <= self.tick, "it opens what cannot be");
        let plan = Plan { address, parameters, game: self.game.clone(), seed, tick };
        let space = self.loader.builder().build(&plan);
        self.open(plan, space).map_err(anyhow::Error::msg)
    }

    /// Whether a world has changed, except by inputs, since the journal last took the log.
    pub(crate) fn has_unlogged_changes(&self) -> bool {
        !self.log.changes.is_empty() || self.iter().any(|zone| zone.is_edited)
    }

    pub(crate) fn replay_inputs(&mut self, id: ZoneId, bytes: &[u8]) -> Result<()> {
        self[id].replay_inputs(bytes).context("its inputs cannot be read")
    }

    /// Puts all unanswered transactions in the zones' outputs. After a recovery, the store may not have had them.
    pub(crate) fn resend_transactions(&mut self) {
        self.realm.resend_transactions();
        self.iter_mut().for_each(Zone::resend_transactions);
    }
}
