//! Giving goods back after the database has rejected a commit.
//!
//! Any one giver's document may be to blame, so each is written apart. A row says that a giver has yet to be, which
//! makes its refund apply once, even if a crash has the commit sent again.

use std::collections::HashSet;

use super::link::{Fault, Link, Text, bigint};
use super::transactions::id_text;
use crate::job::Refund;

const OWE: &str = "
    INSERT INTO refunds (commit_id, giver, tenure)
    SELECT item ->> 0, item ->> 1, CAST(item ->> 2 AS BIGINT) FROM {batch} WHERE true ON CONFLICT DO NOTHING";
/// A later tenure has begun from a save that still had the goods, and is owed nothing.
const TAKE: &str = "
    DELETE FROM refunds
    WHERE (commit_id, giver, tenure) IN (SELECT item ->> 0, item ->> 1, CAST(item ->> 2 AS BIGINT) FROM {batch})
    RETURNING commit_id, giver";

/// A refund, and whom it is for.
pub struct Debt<'a> {
    pub giver: &'a str,
    pub tenure: u64,
    pub refund: Refund,
}

pub async fn owe(link: &mut Link, debts: &[Debt<'_>]) -> Result<(), Fault> {
    link.batch(OWE, debts.iter().map(key).collect()).await.map(drop)
}

/// Returns those that were owed, which they now no longer are.
pub async fn take<'a>(link: &mut Link, mut debts: Vec<Debt<'a>>) -> Result<Vec<Debt<'a>>, Fault> {
    let mut owed = HashSet::new();
    for row in link.batch(TAKE, debts.iter().map(key).collect()).await? {
        owed.insert((row.text(0)?, row.text(1)?));
    }
    debts.retain(|debt| owed.remove(&(id_text(debt.refund.commit_id), debt.giver.to_owned())));
    Ok(debts)
}

fn key<'a>(debt: &Debt<'a>) -> (String, Text<'a>, i64) {
    (id_text(debt.refund.commit_id), Text(debt.giver), bigint(debt.tenure))
}
