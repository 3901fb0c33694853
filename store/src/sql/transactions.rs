//! Transactions and commits. Under the shared lock, a batch reads what it needs, works in memory, and writes what
//! changed together with each outcome. An id that has an outcome is never applied again.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::deliveries::Receivers;
use super::link::{Fault, Link, to_json, unreadable};
use super::refunds::{self, Debt};
use super::{Report, records};
use crate::book::RecordBook;
use crate::job::{CommitGroup, Job, Refund};
use crate::{Commit, GOODS_BYTES_MAX, Operation, Outcome, PARCELS_MAX, RecordError};

const READ_OUTCOMES: &str = "SELECT id, outcome FROM {batch} JOIN outcomes ON id = item ->> 0";
const WRITE_OUTCOMES: &str = "INSERT INTO outcomes (id, outcome) SELECT item ->> 0, item ->> 1 FROM {batch}";
const FORGET: &str = "DELETE FROM outcomes WHERE id IN (SELECT item ->> 0 FROM {batch})";

/// The givers have been written already. Returns the characters that a repeat may have delivered to the first time,
/// whose answer may have been lost.
pub async fn apply<'a>(link: &mut Link, jobs: &'a [Job], report: &mut Report) -> Result<BTreeSet<&'a str>, Fault> {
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
    report.outcomes = read_outcomes(link, transactions.iter().map(|it| it.id).chain(commit_ids)).await?;
    let mut seen: HashSet<u128> = report.outcomes.keys().copied().collect();
    transactions.retain(|transaction| seen.insert(transaction.id));

    let mut debts = Vec::new();
    for (giver, save) in jobs.iter().flat_map(Job::saves) {
        debts.extend(save.refunds.iter().map(|refund| Debt { giver, tenure: save.tenure, refund: refund.clone() }));
    }
    let mut earlier_receivers: BTreeSet<_> = debts.iter().map(|debt| debt.giver).collect();
    let (mut commits, mut new_debts, mut fresh) = (Vec::new(), Vec::new(), Vec::new());
    for group in groups {
        // Commits are carried out in order, so one before a known one has had its outcome forgotten.
        let last_known = group.commits.iter().rposition(|commit| report.outcomes.contains_key(&commit.id));
        for (index, commit) in group.commits.iter().enumerate() {
            let is_new = Some(index) > last_known && seen.insert(commit.id);
            match (&group.rejection, is_new) {
                (None, true) => commits.push((group, commit)),
                (None, false) => {
                    debts.extend(debts_of(group, commit));
                    earlier_receivers.extend(names_in(commit));
                }
                (Some(rejection), true) => {
                    new_debts.extend(debts_of(group, commit));
                    fresh.push((commit.id, Err(rejection.clone())));
                }
                (Some(_), false) => {}
            }
        }
    }
    refunds::owe(link, &new_debts).await?;
    let mut debts = refunds::take(link, debts).await?;
    debts.retain(|debt| report.written.contains(debt.giver));

    let names = commits.iter().flat_map(|(_, commit)| names_in(commit)).chain(debts.iter().map(|debt| debt.giver));
    let mut receivers = Receivers::read(link, names.collect()).await?;
    for Debt { giver, refund, .. } in debts {
        earlier_receivers.remove(giver);
        refund.goods.iter().for_each(|goods| receivers.deliver(giver, goods));
    }
    if !transactions.is_empty() || !commits.is_empty() {
        let operations = transactions.iter().flat_map(|transaction| transaction.operations.iter().flatten());
        let operations = operations.chain(commits.iter().flat_map(|(_, commit)| &commit.operations));
        let mut book = records::read(link, operations.map(Operation::key).collect()).await?;
        for transaction in transactions {
            let operations = transaction.operations.as_deref().map_err(Clone::clone);
            fresh.push((transaction.id, operations.and_then(|operations| book.transact(operations))));
        }
        for (group, commit) in commits {
            let has_given = |name: &str| report.written.contains(name) && group.givers.iter().any(|it| it.0 == name);
            fresh.push((commit.id, carry_out(commit, has_given, &mut book, &mut receivers)));
        }
        records::write(link, book).await?;
    }

    report.delivered = receivers.write(link).await?;
    link.batch(WRITE_OUTCOMES, fresh.iter().map(|(id, outcome)| (id_text(*id), to_json(outcome))).collect()).await?;
    report.outcomes.extend(fresh);
    Ok(earlier_receivers)
}

/// Delivers a commit's parcels to their receivers or, if it fails, back to those givers whose saves lack them.
fn carry_out(
    commit: &Commit,
    has_given: impl Fn(&str) -> bool,
    book: &mut RecordBook,
    receivers: &mut Receivers,
) -> Outcome {
    let checked = validate(commit, &has_given, receivers).map_err(RecordError::Invalid);
    let outcome = checked.and_then(|()| book.transact(&commit.operations));
    for parcel in &commit.parcels {
        let receiver = match outcome {
            Ok(_) => parcel.to.as_deref(),
            Err(_) => parcel.from.as_deref().filter(|name| has_given(name)),
        };
        if let Some(name) = receiver {
            receivers.deliver(name, &parcel.goods);
        }
    }
    outcome
}

fn validate(commit: &Commit, has_given: impl Fn(&str) -> bool, receivers: &Receivers) -> Result<(), String> {
    if commit.parcels.len() > PARCELS_MAX {
        return Err(format!("a commit may have {PARCELS_MAX} parcels, not {}", commit.parcels.len()));
    }
    for parcel in &commit.parcels {
        if parcel.goods.json.len() > GOODS_BYTES_MAX {
            return Err(format!("goods may have {GOODS_BYTES_MAX} bytes, not {}", parcel.goods.json.len()));
        }
        if let Some(name) = parcel.from.as_deref().filter(|name| !has_given(name)) {
            return Err(format!("`{name}` is no longer on this server"));
        }
        if let Some(name) = parcel.to.as_deref().filter(|name| !receivers.contains(name)) {
            return Err(format!("there is no character `{name}`"));
        }
    }
    Ok(())
}

fn names_in(commit: &Commit) -> impl Iterator<Item = &str> {
    commit.parcels.iter().flat_map(|parcel| [&parcel.from, &parcel.to]).filter_map(Option::as_deref)
}

fn debts_of<'a>(group: &'a CommitGroup, commit: &Commit) -> impl Iterator<Item = Debt<'a>> {
    let givers = group.givers.iter();
    givers.filter_map(|(giver, save)| Some(Debt { giver, tenure: save.tenure, refund: Refund::of(commit, giver)? }))
}

async fn read_outcomes(link: &mut Link, ids: impl Iterator<Item = u128>) -> Result<HashMap<u128, Outcome>, Fault> {
    let mut outcomes = HashMap::new();
    for row in link.batch(READ_OUTCOMES, ids.map(|id| [id_text(id)]).collect()).await? {
        let id = u128::from_str_radix(&row.text(0)?, 16).map_err(unreadable)?;
        outcomes.insert(id, serde_json::from_str(&row.text(1)?).map_err(unreadable)?);
    }
    Ok(outcomes)
}

pub fn id_text(id: u128) -> String {
    format!("{id:032x}")
}
