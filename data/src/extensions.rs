//! What a game's code adds to its files: words for the `do` column, tables of its own, and checks.

/// The additions that a game's files are compiled with. A [`Game`](crate::Game) keeps them for its reloads.
///
/// They are code and not content, so they are not serialised, and do not make two games unequal.
#[derive(Clone, Debug, Default)]
pub struct Extensions {
    #[cfg(feature = "files")]
    pub(crate) verbs: Vec<&'static str>,
    #[cfg(feature = "files")]
    pub(crate) tables: Vec<crate::files::OwnTableReader>,
    #[cfg(feature = "files")]
    pub(crate) checks: Vec<Check>,
}

/// Finds errors in a game that has compiled. On a reload it is given the running game too.
#[cfg(feature = "files")]
type Check = fn(&crate::Game, Option<&crate::Game>) -> Vec<crate::Problem>;

#[cfg(feature = "files")]
impl Extensions {
    /// Adds a check to every load and reload. It runs last, and only on a game without other errors.
    pub fn check(&mut self, check: Check) {
        self.checks.push(check);
    }
}

impl PartialEq for Extensions {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
