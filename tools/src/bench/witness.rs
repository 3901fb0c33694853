//! The players who decode their snapshots, so that a benchmark cannot be fast by being wrong.

use anyhow::{Context, Result, ensure};
use bevy_ecs::prelude::EntityRef;
use rustc_hash::FxHashMap;
use tickwright_net::{
    BUDGET_BYTES_PER_TICK, Content, Mirror,
    wire::{BitReader, FRAMING_BYTES_MAX, PAYLOAD_BYTES_MAX, SnapshotHeader},
};
use tickwright_server::{Server, Zone};
use tickwright_sim::{
    Buffs, Cell, Facing, Gait, Health, Hidden, InputQueue, Position, Side, Space, Stage, Tick, UnitId,
};

pub(super) struct Witness {
    pub player: usize,
    mirror: Mirror,
    /// The newest tick, and how many bytes came for it.
    received: (Tick, usize),
}

/// How up to date the witnesses' units have been.
#[derive(Default)]
pub(super) struct Freshness {
    /// Of those within 5 m: how many were current, and how many there were.
    pub near: (usize, usize),
    /// For each witness and unit: in how many ticks it was in view, and in how many current.
    seen: FxHashMap<(usize, UnitId), (u32, u32)>,
}

impl Freshness {
    /// The least share of ticks that brought news of any one unit, of those that stayed in view for this many.
    pub fn least_share(&self, ticks: u32) -> f64 {
        let stayed = self.seen.values().filter(|(in_view, _)| *in_view >= ticks);
        stayed.map(|&(in_view, current)| f64::from(current) / f64::from(in_view)).fold(1.0, f64::min)
    }

    fn note(&mut self, Witness { player, mirror, .. }: &Witness, space: &Space) {
        let (Some(own), tick) = (mirror.own(), space.clock().tick) else { return };
        for replica in mirror.others() {
            let position = space.entity(replica.id()).ok().and_then(|entity| space.world().get::<Position>(entity));
            let is_near = position.is_some_and(|position| position.metres().distance(own.position.metres()) <= 5.0);
            let (is_current, seen) = (replica.tick() == tick, self.seen.entry((*player, replica.id())).or_default());
            *seen = (seen.0 + 1, seen.1 + u32::from(is_current));
            self.near = (self.near.0 + usize::from(is_near && is_current), self.near.1 + usize::from(is_near));
        }
    }
}

impl Witness {
    pub fn new(player: usize, content: &Content) -> Self {
        Self { player, mirror: Mirror::new(content, 0).expect("a game has a space"), received: (0, 0) }
    }

    pub fn see(&mut self, header: &SnapshotHeader, reader: &mut BitReader) -> Result<()> {
        let earlier_bytes = if self.received.0 == header.tick { self.received.1 } else { 0 };
        self.received = (header.tick, earlier_bytes + reader.bits_left() / 8 + FRAMING_BYTES_MAX);
        Ok(self.mirror.apply(header, reader, &mut Vec::new())?)
    }

    /// Every unit that was sent has to be right and, within the budget, every unit in view has to have been sent.
    fn check(&self, space: &Space, in_view: impl Fn(Cell, Side) -> usize) -> Result<()> {
        let (world, tick) = (space.world(), space.clock().tick);
        let own = self.mirror.own().context("it has no unit")?;
        let unit = world.entity(space.entity(own.replica.id())?);
        ensure!(unit.get() == Some(&own.position), "its own place is wrong");
        let centre = *unit.get::<Cell>().context("its unit has no cell")?;

        let expected_count = in_view(centre, Side::of_entity(unit).context("its unit has no id")?);

        let mut current_count = 1;
        for replica in self.mirror.others().filter(|replica| replica.tick() == tick) {
            let unit = world.entity(space.entity(replica.id())?);
            let error_cm = unit.get::<Position>().map(|position| (position.cm() - replica.at_cm()).abs().max_element());
            let is_right = error_cm.is_some_and(|error_cm| error_cm <= 1)
                && unit.get::<Health>().copied() == replica.get()
                && unit.get::<Buffs>().cloned() == replica.get()
                && unit.get::<Facing>().copied() == replica.get()
                && unit.get::<Gait>().copied() == replica.get();
            ensure!(is_right, "it has {:?} wrong", replica.id());
            current_count += 1;
        }
        let had_room_for_any_chunk = self.received.1 + PAYLOAD_BYTES_MAX <= BUDGET_BYTES_PER_TICK;
        let is_whole = current_count == expected_count && current_count == self.mirror.others().count() + 1;
        ensure!(is_whole || !had_room_for_any_chunk, "it has {current_count} of {expected_count} units in view");
        Ok(())
    }
}

/// Checks the witnesses against the server, and returns the sum over all players of how many each has in view.
pub(super) fn check_all(witnesses: &[Witness], server: &Server, freshness: &mut Freshness) -> Result<usize> {
    let check = |Zone { space, plays, .. }: &Zone| {
        let is_here = |witness: &&Witness| plays.iter().any(|(_, play)| play.client.index() == witness.player);
        witnesses.iter().filter(is_here).for_each(|witness| freshness.note(witness, space));
        check_space(witnesses.iter().filter(is_here), space)
    };
    server.zones().iter().map(check).sum()
}

fn check_space<'a>(witnesses: impl Iterator<Item = &'a Witness>, space: &Space) -> Result<usize> {
    let mut counts = FxHashMap::<Cell, usize>::default();
    let mut hidden = Vec::new();
    let mut units = space.world().try_query::<(EntityRef, &Cell)>().context("the space has no cells")?;
    for (unit, &cell) in units.iter(space.world()) {
        match Side::of_entity(unit).filter(|_| unit.contains::<Hidden>()) {
            Some(side) => hidden.push((cell, side)),
            None => *counts.entry(cell).or_default() += 1,
        }
    }
    let grid = space.world().resource::<Stage>().grid;
    let seen_by_all = |centre| grid.view(centre).filter_map(|cell| counts.get(&cell)).sum::<usize>();
    let in_view =
        |centre, side| seen_by_all(centre) + hidden.iter().filter(|it| it.1 == side && grid.sees(centre, it.0)).count();
    for witness in witnesses {
        let failure = || format!("player {} disagrees with the server at tick {}", witness.player, space.clock().tick);
        witness.check(space, in_view).with_context(failure)?;
    }
    let by_cell: FxHashMap<Cell, usize> = counts.keys().map(|&cell| (cell, seen_by_all(cell))).collect();
    let players = units.iter(space.world()).filter(|(unit, _)| unit.contains::<InputQueue>());
    Ok(players.filter_map(|(_, cell)| by_cell.get(cell)).sum())
}
