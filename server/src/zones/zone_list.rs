//! Opening, changing and closing zones. Every change is logged for the journal here.

use std::{
    collections::{HashMap, HashSet},
    io,
    ops::{Index, IndexMut},
    sync::Arc,
};

use tickwright_data::{Game, catch_panic};
use tickwright_sim::{Command, CommandError, Input, Json, Rules, Space, Tick, UnitId};

use super::{
    change::ZoneChange,
    failures::Failures,
    loader::{Loader, Plan, catch_up},
    open_zones::OpenZones,
    terrains::Terrains,
    workers::Workers,
    zone::Zone,
};
use crate::{
    address::{Address, ZoneId},
    change_log::ChangeLog,
    seeds::Seeds,
};

/// Open and opening. Past this, those who need another wait.
pub(crate) const ZONES_MAX: usize = 16_384;

/// The open spaces of a server.
pub struct Zones {
    pub(super) game: Arc<Game>,
    /// The last tick that ran.
    pub(super) tick: Tick,
    pub(super) open: OpenZones,
    /// How many units were in the zones that skipped the last tick.
    pub(super) idle_unit_count: usize,
    pub(super) workers: Workers,
    pub(super) realm: Zone,
    pub(super) realm_rules: Rules,
    pub(super) loader: Loader,
    /// For reading each packet's inputs.
    pub(super) scratch: Vec<Input>,
    by_address: HashMap<Address, ZoneId>,
    opening: HashSet<Address>,
    pub(crate) opened_count: u64,
    pub(crate) failures: Failures,
    pub(crate) log: ChangeLog<ZoneChange>,
}

impl Zones {
    /// The realm counts as failed until it is opened or loaded.
    pub(crate) fn new(rules: &Rules, realm_rules: &Rules, game: Arc<Game>, tick: Tick) -> Self {
        let mut realm = new_realm(Space::without_map(realm_rules, &game, 0, tick));
        realm.panic = Some("it had no checkpoint to be recovered from".into());
        Self {
            game,
            tick,
            open: OpenZones::default(),
            idle_unit_count: 0,
            workers: Workers::default(),
            realm,
            realm_rules: realm_rules.clone(),
            loader: Loader::new(rules.clone()),
            scratch: Vec::new(),
            by_address: HashMap::new(),
            opening: HashSet::new(),
            opened_count: 0,
            failures: Failures::default(),
            log: ChangeLog::default(),
        }
    }

    /// All of them, oldest first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Zone> {
        self.open.iter()
    }

    /// Those that may have clients, or have failed.
    pub(crate) fn active(&self) -> impl Iterator<Item = &Zone> {
        self.open.active()
    }

    /// One of them, if it is still open.
    pub fn get(&self, id: ZoneId) -> Option<&Zone> {
        self.open.get(id)
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Zone> {
        self.open.iter_mut()
    }

    pub(crate) fn realm_mut(&mut self) -> &mut Zone {
        &mut self.realm
    }

    pub(crate) fn last_tick(&self) -> Tick {
        self.tick
    }

    /// Whether an id is the realm's, or an open space's.
    pub(crate) fn contains(&self, id: ZoneId) -> bool {
        id == ZoneId::REALM || self.get(id).is_some()
    }

    pub(crate) fn at(&self, address: &Address) -> Option<ZoneId> {
        self.by_address.get(address).copied()
    }

    pub(crate) fn is_open_or_opening(&self, address: &Address) -> bool {
        self.by_address.contains_key(address) || self.opening.contains(address)
    }

    pub(crate) fn load_in_background(&mut self) -> io::Result<Terrains> {
        self.loader.start_thread().map(|()| self.loader.builder().terrains.clone())
    }

    /// The zone at an address, if it is open and has not failed. If it is not open, it will be soon.
    pub(crate) fn need(&mut self, address: &Address, parameters: Option<&Json>, seeds: &mut Seeds) -> Option<ZoneId> {
        if let Some(id) = self.at(address) {
            self[id].needed_at = self.tick;
            return self[id].panic.is_none().then_some(id);
        }
        let has_room = self.iter().len() + self.opening.len() < ZONES_MAX;
        if has_room && self.game.space_index(&address.space).is_some() && self.opening.insert(address.clone()) {
            let (address, parameters, game) = (address.clone(), parameters.cloned(), self.game.clone());
            self.loader.request(Plan { address, parameters, game, seed: seeds.draw(), tick: self.tick });
        }
        None
    }

    /// Opens the next space that has been loaded. It fails with the message of a panic.
    pub(crate) fn open_next(&mut self, seeds: &mut Seeds) -> Option<(Address, Result<ZoneId, String>)> {
        loop {
            let (plan, built) = self.loader.take_built(self.tick)?;
            self.opening.remove(&plan.address);
            if Arc::ptr_eq(&plan.game, &self.game) {
                return Some((plan.address.clone(), built.and_then(|space| self.open(plan, space))));
            }
            // A reload has outdated it.
            self.need(&plan.address, plan.parameters.as_ref(), seeds);
            self.loader.free(Box::new((plan, built)));
        }
    }

    pub(super) fn open(&mut self, plan: Plan, mut space: Space) -> Result<ZoneId, String> {
        if let Err(panic) = catch_panic(|| catch_up(&mut space, self.tick)) {
            self.loader.free(Box::new(space));
            return Err(panic);
        }
        let Plan { address, parameters, seed, tick, .. } = plan;
        self.opened_count += 1;
        let zone = ZoneId(self.opened_count);
        self.log.push(|| ZoneChange::Open { zone, address: address.clone(), parameters, seed, tick });
        self.insert(Zone::new(zone, address, space));
        Ok(zone)
    }

    pub(super) fn insert(&mut self, zone: Zone) {
        self.by_address.insert(zone.address.clone(), zone.id);
        self.open.insert(zone);
    }

    /// Replaces the realm with a new one.
    pub(crate) fn open_realm(&mut self, seed: u64) {
        self.log.push(|| ZoneChange::OpenRealm { seed });
        let mut space = Space::without_map(&self.realm_rules, &self.game, seed, self.tick);
        space.world_mut().insert_resource(Seeds::new(!seed));
        self.loader.free(Box::new(std::mem::replace(&mut self.realm, new_realm(space))));
    }

    pub(crate) fn close(&mut self, id: ZoneId) {
        self.log.push(|| ZoneChange::Close(id));
        let zone = self.open.remove(id).expect("the zone is open");
        self.by_address.remove(&zone.address);
        self.loader.free(zone);
    }

    pub(crate) fn command(&mut self, id: ZoneId, command: &Command) -> Result<UnitId, CommandError> {
        if !self.contains(id) {
            return Err(CommandError::Refused("no such space is open".into()));
        }
        self.flush_zone(id);
        self.log.push(|| ZoneChange::Command(id, command.clone()));
        self[id].contain(|zone| zone.space.apply(command)).unwrap_or(Err(CommandError::SpaceFailed))
    }

    /// A world to change directly. The journal then gets an image of all of it.
    pub(crate) fn edit(&mut self, id: ZoneId) -> &mut Space {
        self[id].is_edited = self.log.is_on;
        self[id].space.wake();
        &mut self[id].space
    }

    /// Swaps in edited tables and maps, and gives the zones whose maps have changed.
    pub(crate) fn reload(&mut self, game: Arc<Game>) -> Vec<ZoneId> {
        self.flush();
        self.log.push(|| ZoneChange::Reload(game.clone()));
        let (terrains, mut restaged) = (&self.loader.builder().terrains, Vec::new());
        for zone in self.open.iter_mut() {
            zone.contain(|zone| match game.space_index(&zone.address.space) {
                Some(index) => restaged.extend(zone.restage(terrains.stage(&game, index)).then_some(zone.id)),
                None => zone.space.reload(&game),
            });
        }
        self.realm.contain(|realm| realm.space.reload(&game));
        self.game = game;
        restaged
    }

    /// Drops something large, on the loader's thread.
    pub(crate) fn free(&self, garbage: impl Send + 'static) {
        self.loader.free(Box::new(garbage));
    }

    /// Inputs and edits gather in each zone, and have to be logged before anything else that it does.
    pub(crate) fn flush(&mut self) {
        if self.log.is_on {
            self.log.changes.extend(self.open.active_mut().filter_map(|zone| zone.take_change(&self.game)));
        }
    }

    fn flush_zone(&mut self, id: ZoneId) {
        self.log.changes.extend(self.open.get_mut(id).and_then(|zone| zone.take_change(&self.game)));
    }
}

pub(super) fn new_realm(space: Space) -> Zone {
    Zone::new(ZoneId::REALM, Address::new("realm", None), space)
}

impl Index<ZoneId> for Zones {
    type Output = Zone;

    fn index(&self, id: ZoneId) -> &Zone {
        if id == ZoneId::REALM { &self.realm } else { self.get(id).expect("the zone is open") }
    }
}

impl IndexMut<ZoneId> for Zones {
    #[inline]
    fn index_mut(&mut self, id: ZoneId) -> &mut Zone {
        if id == ZoneId::REALM { &mut self.realm } else { self.open.get_mut(id).expect("the zone is open") }
    }
}
