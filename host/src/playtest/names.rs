//! What the playtest calls a row.

use std::collections::BTreeMap;

/// A row's `client.name`, or else its id.
pub(super) fn title<'a>(id: &'a str, client_columns: &'a BTreeMap<String, String>) -> &'a str {
    client_columns.get("name").map_or(id, String::as_str)
}
