//! Sending a world's commits to the store, each with its givers as they are without their goods.
//!
//! It has to come before anything else saves a giver after the tick: that save would lack the goods, with no commit.

use std::{collections::BTreeMap, sync::Arc};

use tickwright_net::NAME_BYTES_MAX;
use tickwright_sim::{Character, Command, SentCommit, UnitId};
use tickwright_store::{Commit, DOCUMENT_BYTES_MAX, GOODS_BYTES_MAX, PARCELS_MAX, Parcel, RecordError};

use super::saving;
use crate::{
    address::ZoneId,
    server::Server,
    storage::{CommitBatch, Document, WriteChange},
};

/// Leaves room for the rest of a document.
const COMPONENT_BYTES_MAX: usize = DOCUMENT_BYTES_MAX / 2;

/// A giver's name and document, by its unit.
type Givers = BTreeMap<UnitId, (String, Document)>;
/// The same, or else why it cannot give.
type Captures = BTreeMap<UnitId, Result<(String, Document), String>>;

pub(super) fn send(server: &mut Server, zone: ZoneId, mut commits: Vec<SentCommit>) {
    // A refund changes its giver, so all are captured again until no commit fails.
    let givers = loop {
        let mut captures = Captures::new();
        let outcomes: Vec<_> = commits.iter().map(|commit| check(server, zone, commit, &mut captures)).collect();
        if outcomes.iter().all(Result::is_ok) {
            break captures.into_iter().filter_map(|(unit, giver)| Some((unit, giver.ok()?))).collect();
        }
        for (commit, outcome) in std::mem::take(&mut commits).into_iter().zip(outcomes) {
            match outcome {
                Ok(()) => commits.push(commit),
                Err(why) => refuse(server, zone, commit, why),
            }
        }
    };
    // A refund may have panicked. Then the whole tick is undone, with the commits that have no giver.
    if server.zones[zone].panic.is_none() {
        send_batches(server, zone, commits, givers);
    }
}

/// Says why a commit cannot be sent, or else captures its givers.
fn check(server: &Server, zone: ZoneId, commit: &SentCommit, captures: &mut Captures) -> Result<(), String> {
    if !server.storage.requests.has_store {
        return Err("this server has no store".into());
    } else if commit.parcels.len() > PARCELS_MAX {
        return Err(format!("a commit can move {PARCELS_MAX} parcels of goods"));
    }
    for (from, to, goods) in &commit.parcels {
        if to.as_ref().is_some_and(|name| name.len() > NAME_BYTES_MAX) {
            return Err(format!("a receiver's name can have {NAME_BYTES_MAX} bytes"));
        }
        if goods.json.len() > GOODS_BYTES_MAX {
            return Err(format!("these `{}` take more than {GOODS_BYTES_MAX} bytes of JSON", goods.kind));
        }
        if let Some(unit) = *from {
            captures
                .entry(unit)
                .or_insert_with(|| capture_giver(server, zone, unit))
                .as_ref()
                .map_err(String::clone)?;
        }
    }
    Ok(())
}

/// No part of the document may be from an earlier save, as that could still hold the goods.
fn capture_giver(server: &Server, zone: ZoneId, unit: UnitId) -> Result<(String, Document), String> {
    let player = server.directory.players().of_unit(zone, unit).ok_or("a giver is not a character in this space")?;
    let name = player.name();
    if player.is_in_doubt() || !saving::is_settled(server, player) {
        return Err(format!("`{name}` cannot be saved just now"));
    }
    match server.zones[zone].space.capture(unit) {
        Ok((character, unsaved)) if unsaved.is_empty() && component_bytes(&character) <= COMPONENT_BYTES_MAX => {
            Ok((name.into(), saving::document(server, player, character)))
        }
        _ => Err(format!("`{name}` cannot be saved")),
    }
}

fn component_bytes(character: &Character) -> usize {
    let components = character.components.values().map(|json| json.text().len());
    components.chain(character.unread_goods.iter().map(|goods| goods.json.len())).sum()
}

fn refuse(server: &mut Server, zone: ZoneId, SentCommit { id, parcels, .. }: SentCommit, why: String) {
    for (unit, goods) in parcels.into_iter().filter_map(|(from, _, goods)| Some((from?, goods))) {
        // A giver that is gone, or whose world has failed, still has the goods in its last save.
        _ = server.zones.command(zone, &Command::Refund(unit, goods));
    }
    _ = server.zones.command(zone, &Command::Committed(id, Err(RecordError::Invalid(why))));
}

/// Commits that share no giver go in separate batches, so that trouble with one holds up no other.
fn send_batches(server: &mut Server, zone: ZoneId, commits: Vec<SentCommit>, mut givers: Givers) {
    let mark = server.storage.requests.mark;
    for commits in group_by_givers(commits) {
        let units: Vec<_> = commits.iter().flat_map(givers_of).collect();
        let name_givers = |SentCommit { id, parcels, operations }| {
            let parcel = |(from, to, goods): (Option<UnitId>, _, _)| Parcel {
                from: from.map(|unit| givers[&unit].0.clone()),
                to,
                goods,
            };
            Commit { id, parcels: parcels.into_iter().map(parcel).collect(), operations }
        };
        let commits = commits.into_iter().map(name_givers).collect();
        let mut saves = Vec::new();
        for (name, document) in units.iter().filter_map(|unit| givers.remove(unit)) {
            let tenure = server.directory.player(&name).expect("it was just captured").lease.tenure;
            saves.push(saving::remember(server, &name, tenure, Arc::new(document)));
        }
        let batch = CommitBatch { zone, givers: saves, commits, mark };
        server.storage.unconfirmed.change(WriteChange::Committing(batch.clone()));
        server.storage.requests.commit(batch.givers, batch.commits.into(), mark);
    }
}

fn givers_of(commit: &SentCommit) -> impl Iterator<Item = UnitId> {
    commit.parcels.iter().filter_map(|(from, ..)| *from)
}

/// Each group keeps the order of its commits, and the groups are in the order of their first.
fn group_by_givers(commits: Vec<SentCommit>) -> impl Iterator<Item = Vec<SentCommit>> {
    // A union-find over the commits' indices, in which each group's root is its first.
    let mut parents: Vec<usize> = (0..commits.len()).collect();
    let root_of = |parents: &mut [usize], mut index: usize| {
        while parents[index] != index {
            parents[index] = parents[parents[index]];
            index = parents[index];
        }
        index
    };
    let mut first_commit_of = BTreeMap::new();
    for (index, commit) in commits.iter().enumerate() {
        for giver in givers_of(commit) {
            let earlier = *first_commit_of.entry(giver).or_insert(index);
            let (a, b) = (root_of(&mut parents, earlier), root_of(&mut parents, index));
            parents[a.max(b)] = a.min(b);
        }
    }
    let mut groups = BTreeMap::<usize, Vec<_>>::new();
    for (index, commit) in commits.into_iter().enumerate() {
        groups.entry(root_of(&mut parents, index)).or_default().push(commit);
    }
    groups.into_values()
}
