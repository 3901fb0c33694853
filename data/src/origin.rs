//! What a game remembers of its files: their warnings, and how to read further maps.

#[cfg(feature = "files")]
use crate::Problem;

/// It is about a game's files and not its content, so it is not serialised, and does not make two games unequal.
#[derive(Clone, Debug, Default)]
pub struct GameOrigin {
    /// The warnings of its tables. Each map keeps its own.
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
