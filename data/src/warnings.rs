//! What a load found that may be a mistake, but is no error.

#[cfg(feature = "files")]
use crate::{Game, Map, PROBLEMS_MAX, Problem};

/// The warnings of a game's tables, which `Game::warnings` lists together with those of its maps.
///
/// They are about the files and not the content, so they are not serialised, and do not make two games unequal.
#[derive(Clone, Debug, Default)]
pub struct TableWarnings(#[cfg(feature = "files")] pub(crate) Vec<Problem>);

impl PartialEq for TableWarnings {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[cfg(feature = "files")]
impl Game {
    /// What the load or reload that made this game warned of, by file and line, up to [`PROBLEMS_MAX`].
    pub fn warnings(&self) -> Vec<Problem> {
        let of_maps = self.spaces.iter().flat_map(|space| space.map.warnings());
        let mut warnings: Vec<Problem> =
            self.table_warnings.0.iter().cloned().chain(of_maps).take(PROBLEMS_MAX).collect();
        warnings.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        warnings
    }
}

#[cfg(feature = "files")]
impl Map {
    /// What the reading of its file warned of.
    pub fn warnings(&self) -> Vec<Problem> {
        self.origin.source().map(|source| source.warnings.clone()).unwrap_or_default()
    }
}
