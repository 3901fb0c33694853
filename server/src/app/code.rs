//! All that a game has added to its app.

use std::{
    any::TypeId,
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use tickwright_data::{Errors, Extensions, Game};
use tickwright_net::{Content, Registry};
use tickwright_sim::Rules;

use crate::{
    directory::{Groups, Instances, Players},
    profile::SystemNames,
    realm::RealmOrderQueue,
    seeds::Seeds,
    zones::check_camps,
};

/// Says why some JSON is not what an endpoint takes.
pub(crate) type BodyCheck = fn(&[u8]) -> Result<(), String>;

/// What an [`App`](crate::App) has been given. An app dereferences to it.
#[derive(Clone)]
pub struct GameCode {
    /// The systems and the state of every space.
    pub rules: Rules,
    /// What reaches clients.
    pub registry: Registry,
    pub(crate) realm_rules: Rules,
    pub(crate) endpoints: BTreeMap<String, BodyCheck>,
    pub(super) extensions: Extensions,
    pub(super) folder: Option<PathBuf>,
    pub(super) features: BTreeSet<TypeId>,
}

impl Default for GameCode {
    fn default() -> Self {
        let mut extensions = Extensions::default();
        extensions.check(check_camps);
        let mut realm_rules = Rules::without_map();
        realm_rules.resource::<Players>().resource::<Groups>().resource::<Instances>().resource::<RealmOrderQueue>();
        realm_rules.saved_resource::<Seeds>("seeds");
        Self {
            rules: Rules::default(),
            registry: Registry::default(),
            realm_rules,
            endpoints: BTreeMap::new(),
            extensions,
            folder: None,
            features: BTreeSet::new(),
        }
    }
}

impl GameCode {
    /// Compiles the game in this app's [`folder`](crate::App::folder) or, if it names none, the built-in game.
    pub fn game(&self) -> Result<Game, Errors> {
        self.folder.as_deref().map_or_else(|| Ok(self.built_in_game()), |folder| self.game_in(folder))
    }

    /// Compiles the game in any folder, with this app's tables and `do` words.
    pub fn game_in(&self, folder: &Path) -> Result<Game, Errors> {
        Game::load_with(folder, &self.extensions)
    }

    /// The game that needs no folder.
    pub fn built_in_game(&self) -> Game {
        Game { extensions: self.extensions.clone(), ..Game::built_in() }
    }

    /// The folder that a command is to use, if not the built-in game.
    pub fn choose_folder(&self, given: Option<PathBuf>) -> Option<PathBuf> {
        given.or_else(|| self.folder.clone())
    }

    /// What clients of a game under these rules fetch, and its bytes.
    pub fn content(&self, mut game: Arc<Game>) -> (Content, Vec<u8>) {
        // A game from the journal has none.
        Arc::make_mut(&mut game).extensions = self.extensions.clone();
        Content::encode(game, Arc::new(self.registry.schema().clone()))
    }

    /// What the profiler times.
    pub fn system_names(&self) -> SystemNames<'_> {
        SystemNames { in_spaces: &self.rules, in_realm: &self.realm_rules }
    }
}
