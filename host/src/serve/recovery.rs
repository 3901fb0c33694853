//! The world that a server starts with: the one in its journal, or else a new one.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use tickwright_data::{Errors, Game, Map, catch_panic};
use tickwright_server::{GameCode, Server, journal::Header};

use super::options::HostOptions;
use crate::journal::{attempts::Attempts, folder::Folder, header::current_header};

/// What a game's files say at the start. A recovery can do without them, since the journal has the game too.
pub struct GameFiles {
    /// The compiled game, or the errors in its files.
    pub game: Result<Game, Errors>,
    /// The name of the space that `--map` gives.
    pub given_space: Option<String>,
}

pub(super) struct FirstWorld {
    pub server: Server,
    /// Of the server's content.
    pub bytes: Vec<u8>,
    pub is_recovered: bool,
    pub attempts: Attempts,
}

impl GameFiles {
    /// Fails if no world can come of these files and this state folder, before anything is opened or made.
    pub(super) fn check(&self, state: &Path) -> Result<()> {
        match &self.game {
            Err(errors) if Folder::in_state(state).is_empty()? => Err(errors.clone().into()),
            _ => Ok(()),
        }
    }

    /// The game for a recovered world to go on with. A folder's files then go live as any save does, or show why not.
    fn game_after(&self, recovered: &Game, has_folder: bool) -> Result<Game> {
        let mut game = recovered.clone();
        match &self.game {
            Ok(loaded) if loaded.settings.tick_hz != game.settings.tick_hz => bail!("the tick rate has changed"),
            Ok(loaded) if !has_folder => {
                ensure!(loaded.tables == game.tables, "the tables have changed");
                return Ok(Game { tables: game.tables, ..loaded.clone() });
            }
            // Nothing reads the given map again, so nothing else would tell of its errors.
            Err(errors) if self.given_space.is_some() => {
                tracing::error!("the files have errors, so the journal's map stands in for --map:\n{errors}");
            }
            _ => {}
        }
        if let Some(name) = &self.given_space {
            let space = self.game.as_ref().unwrap_or(recovered).space(name).context("it is of another map")?;
            game = game.with_map(name, Map::clone(&space.map));
            game.check_links()?;
        }
        Ok(game)
    }
}

impl FirstWorld {
    /// A journal that is of no use is set aside, but only by a server that can start without it.
    pub fn open(code: &GameCode, files: GameFiles, header: &Header, options: &HostOptions) -> Result<Self> {
        let (journal, attempts) = (Folder::in_state(&options.state), Attempts::read(&options.state));
        let recovery = catch_panic(|| Self::recover(code, &files, header, options, &attempts));
        attempts.cancel();
        match recovery.unwrap_or_else(|panic| Err(anyhow!("replaying it panicked: {panic}"))) {
            Ok(Some(recovered)) => return Ok(recovered),
            Ok(None) => {}
            Err(why) if files.game.is_ok() => journal.set_aside(&why)?,
            Err(why) => tracing::warn!("the journal cannot stand in for the game's files, since {why:#}"),
        }
        let (content, bytes) = code.content(Arc::new(files.game?));
        let mut server = Server::with_content(code, content, getrandom::u64()?, 0);
        server.begin_keeping();
        Ok(Self { server, bytes, is_recovered: false, attempts: attempts.reset() })
    }

    fn recover(
        code: &GameCode,
        files: &GameFiles,
        header: &Header,
        options: &HostOptions,
        attempts: &Attempts,
    ) -> Result<Option<Self>> {
        let journal = Folder::in_state(&options.state);
        if journal.is_empty()? {
            return Ok(None);
        }
        ensure!(!attempts.are_used_up(), "its world has hung or crashed the server twice in a row");
        attempts.begin();
        tracing::info!("recovering the world from the journal");
        let Some(mut server) = journal.replay(code, header)? else { return Ok(None) };
        let game = files.game_after(&server.content().game, options.watch.is_some())?;
        let (content, bytes) = code.content(Arc::new(game));
        server.carry_on(getrandom::u64()?);
        server.reload(content);
        tracing::info!(tick = server.last_tick(), "the world is recovered from the journal");
        Ok(Some(Self { server, bytes, is_recovered: true, attempts: attempts.clone() }))
    }
}

/// The header of this build's journal for the game in `folder`.
pub(super) fn journal_header(folder: Option<&Path>) -> Result<Header> {
    let Some(folder) = folder else { return current_header("with no folder".into()) };
    current_header(real_path(folder).context("the game's folder cannot be found")?.display().to_string())
}

/// The path without links, as far as it exists. So a folder has the same one after it is deleted.
fn real_path(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    path.canonicalize().ok().or_else(|| Some(real_path(path.parent()?)?.join(path.file_name()?)))
}
