//! Making a character's unit in a zone, for a login or a transfer.

use glam::IVec2;
use tickwright_net::Ticket;
use tickwright_sim::{Character, Command, CommandError, NewUnit, UnitId};

use super::membership;
use crate::{address::ZoneId, server::Server};

/// Spreads a rush of logins and transfers, so that those already playing see no slow tick. The others wait.
const ARRIVALS_PER_TICK_MAX: usize = 64;

pub(super) fn has_time_for_one(server: &Server) -> bool {
    server.arrival_count < ARRIVALS_PER_TICK_MAX
}

/// Without a position, or without room near it, the unit appears at one of the map's starts.
pub(super) fn spawn(
    server: &mut Server,
    zone: ZoneId,
    ticket: &Ticket,
    mut character: Character,
    near_cm: Option<IVec2>,
) -> Result<UnitId, CommandError> {
    if ticket.unit.is_some() && ticket.unit != character.unit {
        character = without_body(character);
    }
    let game = &server.content.game;
    let own_kind = character.unit.as_ref().filter(|kind| game.tables.units.find(kind).is_some());
    let mut new = Box::new(NewUnit {
        kind: ticket.unit.as_ref().or(own_kind).unwrap_or(&game.settings.player_unit).clone(),
        name: Some(ticket.name.clone()),
        team: membership::team_of(server, ticket),
        summoner: None,
        loadout: ticket.loadout.clone(),
        near_cm,
        character: Some(character),
    });
    let unit = match server.zones.command(zone, &Command::Spawn(new.clone())) {
        Err(CommandError::NoRoom) if new.near_cm.take().is_some() => server.zones.command(zone, &Command::Spawn(new)),
        spawned => spawned,
    }?;
    if let Some(goods) = server.storage.withheld_goods.get(&ticket.name) {
        server.zones.command(zone, &Command::WithholdGoods(unit, goods.clone()))?;
    }
    Ok(unit)
}

/// What a character keeps when its ticket names another kind of unit.
fn without_body(character: Character) -> Character {
    Character {
        unit: None,
        at_cm: None,
        health: None,
        mana: None,
        cooldowns_ms: Default::default(),
        buffs: Vec::new(),
        pets: Vec::new(),
        ..character
    }
}
