//! Acting on what the store answers.

use std::sync::Arc;

use tickwright_sim::{Character, Command};
use tickwright_store::{Answer, ClaimError, Delivery, FETCHED_DELIVERIES_MAX};

use super::{departure, saving, transactions};
use crate::{
    server::Server,
    storage::{Claim, Claimed, Document, WriteChange},
};

pub(crate) fn take(server: &mut Server, answer: Answer) {
    match answer {
        Answer::Claimed { name, tenure, document, identity } => {
            match document.map_or_else(|| Ok(Document::new(Character::default())), |json| Document::read(&json)) {
                Ok(document) => {
                    let claimed = Claimed { tenure, identity, document: Arc::new(document) };
                    server.storage.claims.set(name, Claim::Held(claimed), server.now);
                }
                Err(why) => {
                    tracing::error!(?name, "a saved character cannot be read, and is left as it is: {why:#}");
                    server.storage.requests.release(&name, tenure);
                    refuse_claim(server, name, ClaimError::Unreadable);
                }
            }
        }
        Answer::Refused { name, why } => refuse_claim(server, name, why),
        Answer::Reclaimed { name, tenure } => {
            if is_held(server, &name, tenure) {
                departure::begin_lingering(server, &name, server.linger_ms);
                saving::fetch_deliveries(server, &name);
            }
        }
        Answer::Saved { name, tenure, tick } => confirm_departure(server, name, tenure, tick),
        Answer::Lost { name, tenure } => {
            if is_held(server, &name, tenure) {
                tracing::warn!(?name, "a character has moved on without this server, which lets it go");
                departure::abandon(server, &name);
            }
            confirm_departure(server, name, tenure, u64::MAX);
        }
        Answer::Delivered { name, deliveries } => deliver(server, &name, deliveries),
        Answer::Transacted { id, outcome } => transactions::take_outcome(server, id, outcome),
    }
}

fn is_held(server: &Server, name: &str, tenure: u64) -> bool {
    server.directory.player(name).is_some_and(|player| player.lease.tenure == tenure)
}

fn refuse_claim(server: &mut Server, name: String, why: ClaimError) {
    let is_temporary = matches!(why, ClaimError::Unavailable | ClaimError::Full);
    server.storage.claims.set(name, Claim::Refused { reason: why.to_string(), is_temporary }, server.now);
}

fn confirm_departure(server: &mut Server, name: String, tenure: u64, mark: u64) {
    let unconfirmed = &mut server.storage.unconfirmed;
    if unconfirmed.departures().get(&name).is_some_and(|save| save.tenure == tenure && save.mark <= mark) {
        unconfirmed.change(WriteChange::Saved(name));
    }
}

/// Deliveries that cannot be applied now stay in the database, and are fetched again.
fn deliver(server: &mut Server, name: &str, mut deliveries: Vec<Delivery>) {
    let Some(player) = server.directory.player(name).filter(|player| !player.is_in_doubt()) else { return };
    let last_applied = server.zones[player.zone].space.last_delivery(player.unit);
    let is_cut_short = deliveries.len() as u64 >= FETCHED_DELIVERIES_MAX;
    deliveries.retain(|delivery| delivery.number > last_applied);
    let (Some(first), Some(last)) = (deliveries.first(), deliveries.last()) else { return };
    if first.number > last_applied + 1 {
        server.storage.requests.fetch(name, last_applied);
    } else if is_cut_short {
        server.storage.requests.fetch(name, last.number);
    }
    _ = server.zones.command(player.zone, &Command::Deliver(player.unit, deliveries));
}
