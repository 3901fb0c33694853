//! Transactions and commits. Under the shared lock, a batch reads what it needs, works in memory, and writes what
//! changed together with each outcome. An id that has an outcome is never applied again.

use std::collections::{HashMap, HashSet};

use super::deliveries::Receivers;
use super::link::{Fault, Link, to_json, unreadable};
use super::{Report, characters, records};
use crate::book::RecordBook;
use crate::job::{CommitGroup, Job};
use crate::{Commit, Operation, Outcome, RecordError};

const READ_OUTCOMES: &str = "SELECT id, outcome FROM {batch} JOIN outcomes ON id = item ->> 0";
const WRITE_OUTCOMES: &str = "INSERT INTO outcomes (id, outcome) SELECT item ->> 0, item ->> 1 FROM {batch}";
const FORGET: &str = "DELETE FROM outcomes WHERE id IN (SELECT item ->> 0 FROM {batch})";

pub async fn apply(link: &mut Link, jobs: &[Job], report: &mut Report) -> Result<(), Fault> {
    let (mut transactions, mut groups, mut forgotten) = (Vec::new(), Vec::new(), Vec::new());
    for job in jobs {
        match job {
            Job::Transact(transaction) => transactions.push(transaction),
            Job::Commit(group) => groups.push(group),
            Job::Forget(forget) => forgotten.push([id_text(forget.id)]),
            _ => {}
        }
    }
    link.batch(FORGET, forgotten).await?;

    let commit_ids = groups.iter().flat_map(|group| &group.commits).map(|commit| commit.id);
    let known = read_outcomes(link, transactions.iter().map(|it| it.id).chain(commit_ids)).await?;
    let mut seen: HashSet<u128> = known.keys().copied().collect();
    transactions.retain(|transaction| seen.insert(transaction.id));
    groups.retain(|group| group.commits.iter().all(|commit| seen.insert(commit.id)));
    report.outcomes = known;
    if transactions.is_empty() && groups.is_empty() {
        return Ok(());
    }

    let commits = || groups.iter().flat_map(|group| &group.commits);
    let operations = transactions.iter().flat_map(|transaction| transaction.operations.iter().flatten());
    let operations = operations.chain(commits().flat_map(|commit| &commit.operations));
    let mut book = records::read(link, operations.map(Operation::key).collect()).await?;
    let saved = save_givers(link, &groups).await?;
    let names = commits().flat_map(|commit| &commit.parcels).flat_map(|parcel| [&parcel.from, &parcel.to]);
    let mut receivers = Receivers::read(link, names.filter_map(Option::as_deref).collect()).await?;

    let mut fresh = Vec::new();
    for transaction in transactions {
        let operations = transaction.operations.as_deref().map_err(Clone::clone);
        fresh.push((transaction.id, operations.and_then(|operations| book.transact(operations))));
    }
    for group in &groups {
        let is_saved = |name: &str| saved.get(name) == Some(&group.number);
        for commit in &group.commits {
            fresh.push((commit.id, carry_out(commit, group, is_saved, &mut book, &mut receivers)));
        }
    }

    records::write(link, book).await?;
    report.delivered = receivers.write(link).await?;
    link.batch(WRITE_OUTCOMES, fresh.iter().map(|(id, outcome)| (id_text(*id), to_json(outcome))).collect()).await?;
    report.outcomes.extend(fresh);
    Ok(())
}

/// Delivers a commit's parcels to their receivers or, if it fails, back to those givers whose saves lack them.
fn carry_out(
    commit: &Commit,
    group: &CommitGroup,
    is_saved: impl Fn(&str) -> bool,
    book: &mut RecordBook,
    receivers: &mut Receivers,
) -> Outcome {
    let has_given = |name: &str| is_saved(name) && receivers.contains(name);
    let unsaved = commit.parcels.iter().filter_map(|parcel| parcel.from.as_deref()).find(|name| !has_given(name));
    let unknown =
        commit.parcels.iter().filter_map(|parcel| parcel.to.as_deref()).find(|name| !receivers.contains(name));
    let outcome = match (&group.rejection, unsaved, unknown) {
        (Some(rejection), ..) => Err(rejection.clone()),
        (_, Some(name), _) => Err(RecordError::Invalid(format!("`{name}` is no longer on this server"))),
        (.., Some(name)) => Err(RecordError::Invalid(format!("there is no character `{name}`"))),
        (None, None, None) => book.transact(&commit.operations),
    };
    for parcel in &commit.parcels {
        let receiver = match outcome {
            Ok(_) => parcel.to.as_deref(),
            Err(_) => parcel.from.as_deref().filter(|name| is_saved(name) && receivers.contains(name)),
        };
        if let Some(name) = receiver {
            receivers.deliver(name, &parcel.goods);
        }
    }
    outcome
}

/// Gives those whose documents are now the stored ones, each with the number of its group.
async fn save_givers<'a>(link: &mut Link, groups: &[&'a CommitGroup]) -> Result<HashMap<&'a str, u64>, Fault> {
    let givers =
        || groups.iter().flat_map(|&group| group.givers.iter().map(move |(name, save)| (&**name, save, group.number)));
    let saves: Vec<_> = givers().map(|(name, save, _)| (name, save)).collect();
    let ticks = characters::save(link, &saves).await?;
    let written = givers().filter(|(name, save, _)| ticks.get(*name) == Some(&save.tick));
    Ok(written.map(|(name, _, number)| (name, number)).collect())
}

async fn read_outcomes(link: &mut Link, ids: impl Iterator<Item = u128>) -> Result<HashMap<u128, Outcome>, Fault> {
    let mut outcomes = HashMap::new();
    for row in link.batch(READ_OUTCOMES, ids.map(|id| [id_text(id)]).collect()).await? {
        let id = u128::from_str_radix(&row.text(0)?, 16).map_err(unreadable)?;
        outcomes.insert(id, serde_json::from_str(&row.text(1)?).map_err(unreadable)?);
    }
    Ok(outcomes)
}

fn id_text(id: u128) -> String {
    format!("{id:032x}")
}
