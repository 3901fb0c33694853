//! Readying a server that has been replayed from its journal to play on.

use tickwright_store::{Request, Urgency};

use super::{checkpoints, departure, lifecycle, membership, outputs};
use crate::{calls::PendingCalls, directory::Presence, seeds::Seeds, server::Server, storage::CommitBatch};

pub(crate) fn resume(server: &mut Server, seed: u64) {
    server.seeds = Seeds::new(seed);
    server.calls = PendingCalls::starting_at(server.seeds.draw());
    checkpoints::begin_journal(server);
    resend_writes(server);
    reclaim_characters(server);
    for name in server.directory.groups().all_members().map(String::from).collect::<Vec<_>>() {
        membership::leave_groups(server, &name);
    }
    lifecycle::open_first_zone(server);
    lifecycle::open_waiting_instances(server);
}

/// Commits come first: a departure after one lacks its goods, and must not be written without it.
fn resend_writes(server: &mut Server) {
    let storage = &mut server.storage;
    for CommitBatch { givers, commits, mark, .. } in storage.unconfirmed.batches().cloned() {
        storage.requests.commit(givers, commits.into(), mark);
    }
    for (name, save) in storage.unconfirmed.departures() {
        let urgency = if server.directory.player(name).is_some() { Urgency::Progress } else { Urgency::Leaving };
        storage.requests.save(save.clone(), urgency);
    }
    for (&id, operations) in storage.unconfirmed.transactions() {
        storage.requests.transact(id, operations.clone());
    }
    server.zones.resend_transactions();
    for (zone, mut output) in server.zones.take_outputs() {
        outputs::send_writes(server, zone, &mut output);
    }
}

/// Asks the store whether each is still this server's. One whose zone had no image is left to its last save.
fn reclaim_characters(server: &mut Server) {
    let recovered_mark = server.storage.requests.mark - 1;
    let players = server.directory.players().iter();
    for (name, zone, tenure) in players.map(|it| (it.name().to_owned(), it.zone, it.lease.tenure)).collect::<Vec<_>>() {
        server.directory.update_player(&name, |player| player.set_presence(Presence::InDoubt));
        if server.zones.contains(zone) {
            server.storage.requests.push(Request::Reclaim { name, tenure, tick: recovered_mark });
        } else {
            departure::abandon(server, &name);
        }
    }
}
