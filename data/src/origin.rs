//! What a game remembers of its files: their warnings, and how to read further maps.

#[cfg(feature = "files")]
use crate::{Game, Map, PROBLEMS_MAX, Problem};

/// It is about a game's files and not its content, so it is not serialised, and does not make two games unequal.
#[derive(Clone, Debug, Default)]
pub struct GameOrigin {
    /// Those of its tables. Each map keeps its own.
    #[cfg(feature = "files")]
    pub(crate) warnings: Vec<Problem>,
    #[cfg(feature = "files")]
    pub(crate) collision_classes: Vec<String>,
}

impl PartialEq for GameOrigin {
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
            self.origin.warnings.iter().cloned().chain(of_maps).take(PROBLEMS_MAX).collect();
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
