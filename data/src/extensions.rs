//! What a game's code adds to its files: words for the `do` column, and tables of its own.

/// The additions that a game's files are compiled with. A [`Game`](crate::Game) keeps them for its reloads.
///
/// They are code and not content, so they are not serialised, and do not make two games unequal.
#[derive(Clone, Debug, Default)]
pub struct Extensions {
    #[cfg(feature = "files")]
    pub(crate) verbs: Vec<&'static str>,
    #[cfg(feature = "files")]
    pub(crate) tables: Vec<crate::files::OwnTableReader>,
}

impl PartialEq for Extensions {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
