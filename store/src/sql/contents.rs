//! Reading a whole database, for tests.

use super::link::{Fault, Link};
use crate::{Contents, Delivery, Goods, Record};

const DOCUMENTS: &str = "SELECT name, CAST(document AS TEXT) FROM characters WHERE document IS NOT NULL";
const RECORDS: &str = "SELECT key, version, value FROM records";
const DELIVERIES: &str =
    "SELECT name, number, kind, goods FROM deliveries JOIN characters ON receiver = characters.id ORDER BY number";

pub async fn read(link: &mut Link) -> Result<Contents, Fault> {
    let mut contents = Contents::default();
    for row in link.script(DOCUMENTS).await? {
        contents.documents.insert(row.text(0)?, row.text(1)?);
    }
    for row in link.script(RECORDS).await? {
        contents.records.insert(row.text(0)?, Record { version: row.number(1)?, value: row.text(2)? });
    }
    for row in link.script(DELIVERIES).await? {
        let goods = Goods { kind: row.text(2)?, json: row.text(3)? };
        contents.deliveries.entry(row.text(0)?).or_default().push(Delivery { number: row.number(1)?, goods });
    }
    Ok(contents)
}
