//! Capturing characters, and sending them to the store.

use std::{sync::Arc, time::Duration};

use tickwright_sim::{Character, Unsaved};
use tickwright_store::Urgency;

use crate::{
    directory::Player,
    faults::FaultKind,
    server::Server,
    storage::{Document, Save},
};

/// How long after its last save a session can be resumed.
const RESUMABLE_TIME: Duration = Duration::from_secs(600);

/// A character as it is to be saved, unless a game's system has removed its unit.
///
/// Its last save stands in while its world is half changed, and for each component that cannot be saved.
pub(super) fn capture(server: &mut Server, name: &str) -> Option<Arc<Document>> {
    let player = server.directory.player(name)?;
    let last_save = server.storage.saves.documents.get(name);
    if !is_settled(server, player) {
        return last_save.cloned();
    }
    let (mut character, unsaved) = server.zones[player.zone].space.capture(player.unit).ok()?;
    for Unsaved { name: component, why, .. } in &unsaved {
        let message = format_args!("the saved component `{component}` of `{name}` keeps its last value: {why}");
        server.faults.note(FaultKind::Unsaved, component, message, server.now);
    }
    if !unsaved.is_empty() {
        character.fill_from(&last_save?.character, &unsaved);
    }
    Some(Arc::new(document(server, player, character)))
}

/// Whether a character can be captured as it is. Saved without goods that no commit has taken yet, it would lose them.
pub(super) fn is_settled(server: &Server, player: &Player) -> bool {
    server.zones.get(player.zone).is_some_and(|zone| zone.panic.is_none() && !zone.space.has_unsent_goods(player.unit))
}

pub(super) fn document(server: &Server, player: &Player, character: Character) -> Document {
    let zone = &server.zones[player.zone];
    let mut document = Document::new(character);
    document.space = Some(zone.address.space.to_string());
    document.instance = zone.address.instance.clone();
    document.copy = zone.address.instance.is_some().then_some(zone.copy);
    document.login = Some(player.lease.login);
    document.resumable_until_s = (server.now + RESUMABLE_TIME).as_secs();
    document.saved_at_ms = server.now.as_millis() as u64;
    document.return_to = player.return_to.clone();
    document
}

/// Makes a document the character's last save, and gives it ready for the store.
pub(super) fn remember(server: &mut Server, name: &str, tenure: u64, document: Arc<Document>) -> Save {
    server.storage.saves.documents.insert(name.into(), document.clone());
    Save { name: name.into(), tenure, mark: server.storage.requests.mark, document }
}

pub(super) fn save(server: &mut Server, name: &str, urgency: Urgency) {
    let player = server.directory.player(name).filter(|player| !player.is_in_doubt());
    let Some(tenure) = player.map(|player| player.lease.tenure) else { return };
    let Some(document) = capture(server, name) else { return };
    let save = remember(server, name, tenure, document);
    server.storage.requests.save(save, urgency);
}

/// Asks the store for what has been sent to a character. Another server's commits are heard of only so.
pub(super) fn fetch_deliveries(server: &mut Server, name: &str) {
    if let Some(player) = server.directory.player(name).filter(|_| server.code.rules.has_goods()) {
        server.storage.requests.fetch(name, server.zones[player.zone].space.last_delivery(player.unit));
    }
}

pub(crate) fn save_those_in_turn(server: &mut Server) {
    if !server.storage.requests.has_store {
        return;
    }
    let character_count = server.directory.players().iter().len();
    for _ in 0..server.storage.saves.take_due_count(character_count, server.content.game.settings.tick_hz) {
        let Some(name) = server.directory.players().name_after(&server.storage.saves.last_in_turn).cloned() else {
            return;
        };
        save(server, &name, Urgency::Routine);
        fetch_deliveries(server, &name);
        server.storage.saves.last_in_turn = name;
    }
}

/// Saves every character, and frees its lease.
pub(crate) fn save_all_for_good(server: &mut Server) {
    let names: Vec<_> = server.directory.players().iter().map(|player| player.name().to_owned()).collect();
    names.iter().for_each(|name| save(server, name, Urgency::Leaving));
}
