//! Who owns which name. A batch runs under the shared lock, so of two names that look alike only one finds room.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::link::{Fault, Link, Text, unreadable};
use crate::job::{CallerId, Job, Question};
use crate::{Owner, skeletons};

const BACKEND: &str = "backend";
const READ: &str = "SELECT name, owner FROM {batch} JOIN names ON name = item ->> 0";
const READ_SKELETONS: &str = "
    SELECT skeleton FROM {batch} JOIN names ON skeleton = item ->> 0
    UNION SELECT folded_skeleton FROM {batch} JOIN names ON folded_skeleton = item ->> 0";
const WRITE: &str = "
    INSERT INTO names (name, owner, skeleton, folded_skeleton)
    SELECT item ->> 0, item ->> 1, item ->> 2, item ->> 3 FROM {batch} WHERE true
    ON CONFLICT (name) DO UPDATE SET owner = excluded.owner";
const READ_WITHOUT_SKELETONS: &str = "SELECT name FROM names WHERE skeleton IS NULL LIMIT 10000";
const WRITE_SKELETONS: &str = "
    UPDATE names SET skeleton = item ->> 1, folded_skeleton = item ->> 2 FROM {batch} WHERE name = item ->> 0
    RETURNING name";

/// Answers the questions in order. Those about a name that has no owner are left out.
pub async fn apply(link: &mut Link, jobs: &[Job]) -> Result<HashMap<CallerId, Owner>, Fault> {
    let questions = jobs.iter().filter_map(|job| if let Job::Name(question) = job { Some(question) } else { None });
    let mut owners = HashMap::new();
    for row in link.batch(READ, questions.clone().map(|question| [Text(&question.name)]).collect()).await? {
        owners.insert(row.text(0)?, decode(&row.text(1)?).ok_or_else(|| unreadable("it names no owner"))?);
    }
    let new = questions.clone().filter(|question| question.claimant.is_some() && !owners.contains_key(&question.name));
    let mut taken = taken_skeletons(link, new.flat_map(|question| skeletons(&question.name)).collect()).await?;

    let (mut answers, mut changed) = (HashMap::new(), BTreeMap::new());
    for Question { caller, name, claimant } in questions {
        if let Some(claimant) = *claimant {
            let skeletons = skeletons(name);
            let is_given = match (claimant, owners.get(name)) {
                (Owner::Guest(_), owner) => owner.is_none() && !skeletons.iter().any(|each| taken.contains(each)),
                (Owner::Backend, owner) => owner != Some(&Owner::Backend),
            };
            if is_given {
                owners.insert(name.clone(), claimant);
                taken.extend(skeletons.clone());
                changed.insert(name, (claimant, skeletons));
            }
        }
        answers.extend(owners.get(name).map(|&owner| (*caller, owner)));
    }
    let rows = changed
        .iter()
        .map(|(name, (owner, [written, folded]))| (Text(name), encode(*owner), Text(written), Text(folded)));
    link.batch(WRITE, rows.collect()).await?;
    Ok(answers)
}

/// Those of the skeletons that a stored name has.
async fn taken_skeletons(link: &mut Link, skeletons: Vec<String>) -> Result<HashSet<String>, Fault> {
    let rows = link.batch(READ_SKELETONS, skeletons.iter().map(|skeleton| [Text(skeleton)]).collect()).await?;
    rows.iter().map(|row| row.text(0)).collect()
}

/// Gives skeletons to the names that have none: those of format 1, and any that were added by hand.
pub async fn fill_in_skeletons(link: &mut Link) -> Result<(), Fault> {
    loop {
        let rows = link.script(READ_WITHOUT_SKELETONS).await?;
        let names = rows.iter().filter_map(|row| row.text(0).ok());
        let names: Vec<_> = names.map(|name| (skeletons(&name), name)).collect();
        if names.is_empty() {
            return Ok(());
        }
        let items = names.iter().map(|([written, folded], name)| [Text(name), Text(written), Text(folded)]);
        link.begin().await?;
        link.lock().await?;
        let filled = link.batch(WRITE_SKELETONS, items.collect()).await?;
        link.script("COMMIT").await?;
        if filled.is_empty() {
            return Ok(());
        }
    }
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
