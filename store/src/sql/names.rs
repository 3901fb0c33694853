//! Who owns which name.

use std::collections::{BTreeMap, HashMap};

use super::link::{Fault, Link, Text, unreadable};
use crate::Owner;
use crate::job::{CallerId, Job};

const BACKEND: &str = "backend";
const READ: &str = "SELECT name, owner FROM {batch} JOIN names ON name = item ->> 0";
const WRITE: &str = "
    INSERT INTO names (name, owner) SELECT item ->> 0, item ->> 1 FROM {batch} WHERE true
    ON CONFLICT (name) DO UPDATE SET owner = excluded.owner";

/// Answers the questions in order. Those about a name that has no owner are left out.
pub async fn apply(link: &mut Link, jobs: &[Job]) -> Result<HashMap<CallerId, Owner>, Fault> {
    let questions = jobs.iter().filter_map(|job| if let Job::Name(question) = job { Some(question) } else { None });
    let mut owners = HashMap::new();
    for row in link.batch(READ, questions.clone().map(|question| [Text(&question.name)]).collect()).await? {
        owners.insert(row.text(0)?, decode(&row.text(1)?).ok_or_else(|| unreadable("it names no owner"))?);
    }

    let (mut answers, mut changed) = (HashMap::new(), BTreeMap::new());
    for question in questions {
        if let (Some(claimant), None) | (Some(claimant @ Owner::Backend), Some(Owner::Guest(_))) =
            (question.claimant, owners.get(&question.name))
        {
            owners.insert(question.name.clone(), claimant);
            changed.insert(&question.name, claimant);
        }
        answers.extend(owners.get(&question.name).map(|&owner| (question.caller, owner)));
    }
    link.batch(WRITE, changed.into_iter().map(|(name, owner)| (Text(name), encode(owner))).collect()).await?;
    Ok(answers)
}

fn encode(owner: Owner) -> String {
    match owner {
        Owner::Backend => BACKEND.to_owned(),
        Owner::Guest(digest) => hex::encode(digest),
    }
}

fn decode(text: &str) -> Option<Owner> {
    if text == BACKEND { Some(Owner::Backend) } else { hex::FromHex::from_hex(text).ok().map(Owner::Guest) }
}
