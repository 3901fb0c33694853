//! Where a map came from. That is no part of its value: it is neither compared nor serialised.

#[cfg(feature = "files")]
use std::sync::{Arc, Mutex};

#[cfg(feature = "files")]
use crate::files::MapSource;

#[derive(Default)]
pub(crate) struct Origin {
    /// Whether it was handed to [`Game::with_map`](crate::Game::with_map), so that reloads leave it be.
    pub is_given: bool,
    /// Behind a lock, since a map that is saved again with the same value keeps its `Arc` but not its lines.
    #[cfg(feature = "files")]
    source: Mutex<Option<Arc<MapSource>>>,
}

#[cfg(feature = "files")]
impl Origin {
    pub fn source(&self) -> Option<Arc<MapSource>> {
        self.source.lock().expect("nothing panics under this lock").clone()
    }

    pub fn set_source(&self, source: Option<Arc<MapSource>>) {
        *self.source.lock().expect("nothing panics under this lock") = source;
    }
}

impl Clone for Origin {
    fn clone(&self) -> Self {
        Self {
            is_given: self.is_given,
            #[cfg(feature = "files")]
            source: Mutex::new(self.source()),
        }
    }
}

impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::fmt::Debug for Origin {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("..")
    }
}
