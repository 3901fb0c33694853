//! The deliveries that wait for each character. They go by its id, so they follow it through a change of name.

use std::collections::{BTreeMap, BTreeSet};

use super::link::{Fault, Link, Text, bigint};
use crate::job::Job;
use crate::{Delivery, FETCHED_DELIVERIES_MAX, Goods};

const READ_RECEIVERS: &str = "
    SELECT name, characters.id, coalesce(last_number, 0) FROM {batch}
    JOIN characters ON name = item ->> 0
    LEFT JOIN delivery_counts ON receiver = characters.id
    WHERE characters.id IS NOT NULL";
/// For a row that was added by hand, and has not been claimed since.
const GIVE_IDS: &str = "
    UPDATE characters SET id = {random_id} WHERE id IS NULL AND name IN (SELECT item ->> 0 FROM {batch})
    RETURNING name, id, CAST(0 AS BIGINT)";
const APPEND: &str = "
    INSERT INTO deliveries (receiver, number, kind, goods)
    SELECT item ->> 0, CAST(item ->> 1 AS BIGINT), item ->> 2, item ->> 3 FROM {batch}";
const WRITE_COUNTS: &str = "
    INSERT INTO delivery_counts (receiver, last_number)
    SELECT item ->> 0, CAST(item ->> 1 AS BIGINT) FROM {batch} WHERE true
    ON CONFLICT (receiver) DO UPDATE SET last_number = excluded.last_number";
/// `CROSS JOIN` keeps SQLite from starting with the whole table of deliveries.
const FETCH: &str = "
    SELECT name, number, kind, goods FROM {batch} CROSS JOIN characters CROSS JOIN deliveries
    WHERE name = item ->> 0 AND receiver = characters.id
        AND number > CAST(item ->> 1 AS BIGINT)
        AND number < CAST(item ->> 2 AS BIGINT) + (
            SELECT min(number) FROM deliveries WHERE receiver = characters.id AND number > CAST(item ->> 1 AS BIGINT))
    ORDER BY number";
const DELETE_APPLIED: &str = "
    DELETE FROM deliveries WHERE (receiver, number) IN (
        SELECT receiver, number FROM {batch} CROSS JOIN characters CROSS JOIN deliveries
        WHERE name = item ->> 0 AND receiver = characters.id AND number <= CAST(item ->> 1 AS BIGINT))";

/// Deliveries by the name of their receiver.
pub type Delivered = BTreeMap<String, Vec<Delivery>>;

/// The characters that a batch may deliver to, by name. It runs under the shared lock, so their numbers cannot change.
pub struct Receivers(BTreeMap<String, Receiver>);

struct Receiver {
    id: String,
    last_number: u64,
    added: Vec<Delivery>,
}

impl Receivers {
    pub async fn read(link: &mut Link, names: BTreeSet<&str>) -> Result<Self, Fault> {
        let mut receivers = BTreeMap::new();
        for sql in [READ_RECEIVERS, GIVE_IDS] {
            let missing = names.iter().filter(|name| !receivers.contains_key(**name));
            for row in link.batch(sql, missing.map(|name| [Text(name)]).collect()).await? {
                let receiver = Receiver { id: row.text(1)?, last_number: row.number(2)?, added: Vec::new() };
                receivers.insert(row.text(0)?, receiver);
            }
        }
        Ok(Self(receivers))
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn deliver(&mut self, name: &str, goods: &Goods) {
        let receiver = self.0.get_mut(name).expect("the caller has checked the name");
        receiver.last_number += 1;
        receiver.added.push(Delivery { number: receiver.last_number, goods: goods.clone() });
    }

    pub async fn write(mut self, link: &mut Link) -> Result<Delivered, Fault> {
        self.0.retain(|_, receiver| !receiver.added.is_empty());
        let mut rows = Vec::new();
        for Receiver { id, added, .. } in self.0.values() {
            rows.extend(
                added.iter().map(|it| (Text(id), bigint(it.number), Text(&it.goods.kind), Text(&it.goods.json))),
            );
        }
        link.batch(APPEND, rows).await?;
        link.batch(WRITE_COUNTS, self.0.values().map(|it| (Text(&it.id), bigint(it.last_number))).collect()).await?;
        Ok(self.0.into_iter().map(|(name, receiver)| (name, receiver.added)).collect())
    }
}

/// Does the batch's fetches, and reads the first deliveries that wait for `others`.
pub async fn fetch(link: &mut Link, jobs: &[Job], others: BTreeSet<&str>) -> Result<Delivered, Fault> {
    let asked = jobs.iter().flat_map(|job| if let Job::Fetch(after) = job { &after[..] } else { &[] });
    let mut wanted: BTreeMap<_, _> = others.into_iter().map(|name| (name, 0)).collect();
    wanted.extend(asked.map(|(name, last)| (name.as_str(), *last)));
    let items = wanted.into_iter().map(|(name, last)| (Text(name), bigint(last), FETCHED_DELIVERIES_MAX));
    let mut fetched = Delivered::new();
    for row in link.batch(FETCH, items.collect()).await? {
        let goods = Goods { kind: row.text(2)?, json: row.text(3)? };
        fetched.entry(row.text(0)?).or_default().push(Delivery { number: row.number(1)?, goods });
    }
    Ok(fetched)
}

/// Deletes each character's deliveries up to a number.
pub async fn delete_applied(link: &mut Link, applied: impl Iterator<Item = (&str, u64)>) -> Result<(), Fault> {
    link.batch(DELETE_APPLIED, applied.map(|(name, last)| (Text(name), bigint(last))).collect()).await.map(drop)
}
