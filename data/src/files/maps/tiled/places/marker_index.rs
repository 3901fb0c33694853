//! Finds the objects that a property names or links.

use std::cell::OnceCell;
use std::collections::HashMap;

use super::marker::Marker;
use crate::LIST_ITEMS_MAX;
use crate::files::maps::tiled::document::Property;
use crate::files::names::{Suggester, quoted};

pub struct MarkerIndex<'a> {
    by_id: HashMap<u32, &'a Marker>,
    by_name: HashMap<String, Vec<&'a Marker>>,
    suggester: OnceCell<Suggester>,
}

impl<'a> MarkerIndex<'a> {
    pub fn new(markers: &'a [Marker]) -> Self {
        let mut by_name: HashMap<String, Vec<&Marker>> = HashMap::new();
        for marker in markers {
            if let Some(name) = &marker.name {
                by_name.entry(name.clone()).or_default().push(marker);
            }
        }
        Self { by_id: markers.iter().map(|marker| (marker.id, marker)).collect(), by_name, suggester: OnceCell::new() }
    }

    /// For each name or link in a property, how a message calls it and every object that it means.
    pub fn find(&self, property: &Property) -> Vec<Result<(String, &[&'a Marker]), String>> {
        let text = property.value.trim();
        if property.is_link {
            let marker = text.parse().ok().and_then(|id| self.by_id.get(&id));
            let found = marker.map(|marker| (format!("object {text}"), std::slice::from_ref(marker)));
            return vec![found.ok_or_else(|| format!("links object {}, which is a wall or is gone", quoted(text)))];
        }
        let named = |name| match self.by_name.get(name) {
            Some(markers) => Ok((quoted(name), markers.as_slice())),
            None => {
                let hint = self.suggester.get_or_init(|| Suggester::new(self.by_name.keys())).hint(name);
                Err(format!("there is no object {} in this map{hint}", quoted(name)))
            }
        };
        let names = self.names(text);
        if names.len() > LIST_ITEMS_MAX {
            return vec![Err(format!("is over the limit of {LIST_ITEMS_MAX} items"))];
        }
        names.into_iter().map(named).collect()
    }

    /// Splits a list as a table's cell is split, but for names that hold a space or a comma themselves.
    fn names<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let is_name = |text: &str| self.by_name.contains_key(text);
        if is_name(text) {
            return vec![text];
        }
        let items = text.split([',', '|', '\n', '，', '、']).map(str::trim).filter(|item| !item.is_empty());
        let words = |item: &'t str| match !is_name(item) && item.split_whitespace().any(is_name) {
            true => item.split_whitespace().take(LIST_ITEMS_MAX + 1).collect(),
            false => vec![item],
        };
        items.flat_map(words).take(LIST_ITEMS_MAX + 1).collect()
    }
}
