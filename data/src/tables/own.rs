//! The tables that a game's code declares. Their rows are kept as JSON, so any client can read them.

use std::{
    any::Any,
    fmt,
    ops::Deref,
    sync::{Arc, OnceLock},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// One of a game's own tables.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct OwnTable {
    /// Each row's key and its JSON, in the order of the file.
    rows: Vec<(String, String)>,
    /// The places of the rows, in order of key.
    by_key: Vec<u32>,
    /// Whether it stays on the server.
    is_secret: bool,
    /// The rows as the game's type, which every space shares.
    #[serde(skip)]
    typed: OnceLock<Arc<dyn Any + Send + Sync>>,
}

impl OwnTable {
    #[cfg(feature = "files")]
    pub(crate) fn new(rows: Vec<(String, String)>, is_secret: bool) -> Self {
        let mut by_key: Vec<u32> = (0..rows.len() as u32).collect();
        by_key.sort_by_key(|&place| &rows[place as usize].0);
        Self { rows, by_key, is_secret, typed: OnceLock::new() }
    }

    pub(crate) fn is_secret(&self) -> bool {
        self.is_secret
    }

    /// Each row's key and its JSON, in the order of the file.
    pub fn json_rows(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.rows.iter().map(|(key, json)| (&**key, &**json))
    }

    /// The place of the row with this key.
    pub fn place_of(&self, key: &str) -> Option<usize> {
        let key_at = |&place: &u32| self.rows.get(place as usize).map(|(key, _)| &**key);
        Some(self.by_key[self.by_key.binary_search_by_key(&Some(key), key_at).ok()?] as usize)
    }

    /// The rows in the order of the file, unless they are not of this type or have been read as another.
    pub fn rows<R: DeserializeOwned + Send + Sync + 'static>(&self) -> Option<&[R]> {
        if self.typed.get().is_none() {
            let rows: Option<Vec<R>> = self.json_rows().map(|(_, json)| serde_json::from_str(json).ok()).collect();
            // Another thread may have been quicker, with the same rows.
            drop(self.typed.set(Arc::new(rows?)));
        }
        self.typed.get()?.downcast_ref::<Vec<R>>().map(Vec::as_slice)
    }
}

impl PartialEq for OwnTable {
    fn eq(&self, other: &Self) -> bool {
        (&self.rows, self.is_secret) == (&other.rows, other.is_secret)
    }
}

impl fmt::Debug for OwnTable {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_map().entries(self.json_rows()).finish()
    }
}

macro_rules! names {
    ($($type:ident of $table:literal),+) => {$(
        #[doc = concat!("A column of a game's own table that has to name a row of `", $table, "`.")]
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub struct $type(String);

        impl Deref for $type {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }
    )+};
}

names!(UnitName of "units", SkillName of "skills", BuffName of "buffs", GroupName of "effects");
