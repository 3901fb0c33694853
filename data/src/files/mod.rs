//! Reads a game's folder. Every reader adds what it finds wrong to one list and carries on, so that a designer
//! sees all problems at once.

mod built_in;
mod changes;
mod describe;
mod folder;
mod maps;
mod names;
mod problem;
mod references;
mod reload;
mod settings;
mod sheet;
mod tables;
#[cfg(feature = "watch")]
mod watch;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::folder::Folder;
pub(crate) use self::maps::MapSource;
pub use self::names::hint;
use self::problem::panic_as_error;
pub use self::problem::{Errors, Problem};
pub use self::reload::Reloaded;
use self::settings::{SettingsFile, Spaces};
use self::sheet::Sheets;
pub(crate) use self::tables::OwnTableReader;
#[cfg(feature = "watch")]
pub use self::watch::Watcher;
use crate::{Extensions, Game, GameOrigin, Map, PROBLEMS_MAX, SpaceDef, Tables};

impl Game {
    /// Compiles the game in a folder, or lists all that is wrong with it.
    pub fn load(folder: &Path) -> Result<Self, Errors> {
        Self::load_with(folder, &Extensions::default())
    }

    /// The same, for a game whose code adds to what its files may say.
    pub fn load_with(folder: &Path, extensions: &Extensions) -> Result<Self, Errors> {
        panic_as_error(|| compile(Folder::Disk(folder), extensions, None))
    }

    /// The same as [`Map::load`], with the `collision_classes` of this game's `game.toml`.
    pub fn load_map(&self, file: &Path) -> Result<Map, Errors> {
        maps::load(file, &self.origin.collision_classes)
    }

    /// Compiles a folder as the next version of this game.
    ///
    /// Every name keeps its id. A new one gets the next id, and a deleted one is retired until it comes back. A map
    /// whose files are as they were is not parsed again. After [`with_map`](Self::with_map), the folder's maps are not
    /// read at all.
    pub fn reload(&self, folder: &Path) -> Result<Reloaded, Errors> {
        panic_as_error(|| reload::reload(self, Folder::Disk(folder)))
    }

    /// Lists every camp of an unknown unit, every portal that leads nowhere, and every start or destination that lies
    /// inside a portal or a closed gate.
    ///
    /// [`load`](Self::load) and [`reload`](Self::reload) do this themselves. Call it after
    /// [`with_map`](Self::with_map).
    pub fn check_links(&self) -> Result<(), Errors> {
        let mut errors = Errors::new();
        references::check(self, None, &BTreeSet::new(), &mut errors);
        errors.into_result(Some(()))
    }

    /// What the load or reload that made this game warned of, by file and line, up to [`PROBLEMS_MAX`].
    pub fn warnings(&self) -> Vec<Problem> {
        let of_maps = self.spaces.iter().flat_map(|space| space.map.warnings());
        let mut warnings: Vec<Problem> =
            self.origin.warnings.iter().cloned().chain(of_maps).take(PROBLEMS_MAX).collect();
        warnings.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        warnings
    }
}

impl Map {
    /// Compiles one Tiled map or Moving AI grid, or lists all that is wrong with it. Whether its camps
    /// name units and its portals lead anywhere is for [`Game::check_links`] to say.
    pub fn load(file: &Path) -> Result<Self, Errors> {
        maps::load(file, &[])
    }

    /// Whether the path ends in `.tmx`, `.tmj`, `.json` or `.map`, in any letter case.
    pub fn is_map_file(path: &Path) -> bool {
        maps::Format::of(path).is_some()
    }

    /// What the reading of its file warned of.
    pub fn warnings(&self) -> Vec<Problem> {
        self.origin.source().map(|source| source.warnings.clone()).unwrap_or_default()
    }
}

/// The names of a `running` game keep their ids, and its maps are not parsed again unless their files have changed.
fn compile(folder: Folder<'_>, extensions: &Extensions, running: Option<&Game>) -> Result<Game, Errors> {
    let mut errors = Errors::new();
    let Some(files) = errors.check(folder.list(Path::new(""))) else { return Err(errors) };

    let settings_text = settings::read_text(folder, &files, &mut errors);
    let settings = settings_text.as_ref().and_then(|(file, text)| SettingsFile::parse(file, text, &mut errors));
    let read_options = settings.as_ref().map(|settings| settings.read_options(&mut errors)).unwrap_or_default();

    let previous = running.map_or_else(Arc::<Tables>::default, |running| running.tables.clone());
    let sheets =
        Sheets::find(folder, &files, &Vec::from_iter(extensions.table_names()), read_options.encoding, &mut errors);
    let mut game = tables::read(sheets, extensions, &previous, &mut errors);
    game.origin = GameOrigin { warnings: errors.take_warnings(), collision_classes: read_options.collision_classes };
    let (known, unreadable) = match running.filter(|running| running.has_given_map()) {
        Some(running) => {
            game.settings.first_space.clone_from(&running.settings.first_space);
            game.spaces.clone_from(&running.spaces);
            (Spaces::Given, BTreeSet::new())
        }
        None => (Spaces::All, add_maps(folder, &files, running, &mut game, &mut errors)),
    };
    game.spaces.iter_mut().for_each(|space| space.view = game.settings.view);
    if let Some(settings) = settings {
        settings.apply(&mut game, known, &mut errors);
    }
    if known == Spaces::All {
        references::warn_of_unknown_gates(&game, &mut errors);
        references::warn_of_misspelt_teams(&game, &mut errors);
        game.origin.warnings.extend(errors.take_warnings());
    }
    references::check(&game, running, &unreadable, &mut errors);
    errors.into_result(Some(game))
}

/// Makes a space of each map, if there are any, and gives the names of those that could not be read.
fn add_maps(
    folder: Folder<'_>,
    files: &[PathBuf],
    running: Option<&Game>,
    game: &mut Game,
    errors: &mut Errors,
) -> BTreeSet<String> {
    let maps = maps::read_all(folder, files, &game.origin.collision_classes, running, errors);
    if let Some(first) = maps.keys().next() {
        game.settings.first_space.clone_from(first);
        // A broken map gets a placeholder, so that others can refer to its name. Its errors stop the game from loading.
        let space = |(name, map): (&String, &Option<Arc<Map>>)| {
            SpaceDef::new(name, map.clone().unwrap_or_else(|| Arc::new(Map::open(1, 1))), game.settings.view)
        };
        game.spaces = maps.iter().map(space).collect();
    }
    maps.into_iter().filter(|(_, map)| map.is_none()).map(|(name, _)| name).collect()
}
