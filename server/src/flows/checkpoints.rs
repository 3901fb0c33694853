//! Filling the journal's pages from all parts, with a checkpoint now and then.

use crate::{
    address::ZoneId,
    faults::FaultKind,
    journal::{Checkpoint, Entry, Page},
    server::Server,
};

/// Images go on being taken until they come to this many units for each tick's time. An empty space counts as a few.
const IMAGED_UNITS_PER_TICK: usize = 1000;
const EMPTY_SPACE_UNITS: usize = 20;

pub(crate) fn begin_journal(server: &mut Server) {
    server.journal.turn_on();
    server.zones.log.is_on = true;
    server.directory.log.is_on = true;
    server.storage.unconfirmed.log.is_on = true;
    server.storage.requests.has_store = true;
    server.storage.requests.mark = server.journal.page().mark;
    begin_checkpoint(server);
    take_images(server, usize::MAX);
}

/// Between two ticks the parts do not read each other's state in a replay, so their order does not matter.
pub(crate) fn gather_changes(server: &mut Server) {
    server.zones.flush();
    server.journal.extend(server.zones.log.changes.drain(..).map(Entry::Zones));
    server.journal.extend(server.directory.log.changes.drain(..).map(Entry::Directory));
    server.journal.extend(server.storage.unconfirmed.log.changes.drain(..).map(Entry::Writes));
}

pub(crate) fn take_page(server: &mut Server) -> Page {
    gather_changes(server);
    let (mut page, page_time) = server.journal.turn_page(server.now);
    let requests = &mut server.storage.requests;
    requests.mark = page.mark + 1;
    page.is_urgent = std::mem::take(&mut requests.is_urgent) || !page.on_synced.is_empty();
    page.is_worth_syncing = page.is_urgent || !requests.is_empty() || server.directory.players().iter().len() > 0;
    if server.journal.is_checkpoint_due(server.last_tick()) {
        begin_checkpoint(server);
    }
    let page_ticks = (page_time * server.content.game.settings.tick_hz).as_secs().max(1);
    take_images(server, IMAGED_UNITS_PER_TICK * page_ticks as usize);
    page
}

fn begin_checkpoint(server: &mut Server) {
    let parts = (&server.directory, &server.storage.unconfirmed);
    server.journal.begin_checkpoint(Checkpoint {
        tick: server.last_tick(),
        game: server.content.game.clone(),
        parts: bincode::serde::encode_to_vec(parts, bincode::config::standard()).expect("it is plain data"),
        // The realm is imaged first, in the same page as the directory, because its ticks change that.
        zones: server.zones.iter().map(|zone| zone.id).chain([ZoneId::REALM]).collect(),
        opened_count: server.zones.opened_count,
    });
}

pub(crate) fn load_parts(server: &mut Server, bytes: &[u8]) -> Result<(), bincode::error::DecodeError> {
    let config = bincode::config::standard().with_limit::<{ 1 << 30 }>();
    ((server.directory, server.storage.unconfirmed), _) = bincode::serde::decode_from_slice(bytes, config)?;
    Ok(())
}

fn take_images(server: &mut Server, unit_count: usize) {
    let mut units_left = unit_count;
    while units_left > 0
        && let Some((id, mut save)) = server.journal.next_unimaged()
    {
        if !server.zones.contains(id) || server.zones[id].panic.is_some() {
            continue;
        }
        units_left = units_left.saturating_sub(EMPTY_SPACE_UNITS + server.zones[id].unit_count());
        match server.zones.continue_image(id, &mut save, unit_count) {
            Ok(None) => return server.journal.postpone_image(id, save),
            Ok(Some(image)) => server.journal.extend([Entry::Image(Box::new(image))]),
            Err(panic) => {
                // Recovery leaves out a zone that has no image, and its characters come back as they were saved.
                let space = &server.zones[id].address.space;
                let message = format_args!("`{space}` has no checkpoint, so a crash would restart it: {panic}");
                server.faults.note(FaultKind::NoCheckpoint, space, message, server.now);
            }
        }
    }
}
