//! The world that a server starts with: the one in its journal, or else a new one.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use tickwright_data::{Errors, Game, Map, catch_panic};
use tickwright_server::{GameCode, Server, journal::Header};

use super::options::HostOptions;
use crate::journal::{attempts::RecoveryAttempts, folder::JournalFolder, header::current_header};

/// The game as read from its files at the start. A recovery works without it, since the journal holds the game too.
pub struct GameFiles {
    /// The compiled game, or the errors in its files.
    pub game: Result<Game, Errors>,
    /// The name of the space that `--map` gives.
    pub given_space: Option<String>,
}

pub(super) struct InitialWorld {
    pub server: Server,
    /// The server's content, encoded for clients.
    pub bytes: Vec<u8>,
    pub is_recovered: bool,
    pub attempts: RecoveryAttempts,
}

impl GameFiles {
    /// Fails if the files have errors and there is no journal. Call it before anything is opened or created.
    pub(super) fn check(&self, state: &Path) -> Result<()> {
        match &self.game {
            Err(errors) if JournalFolder::in_state(state).is_empty()? => Err(errors.clone().into()),
            _ => Ok(()),
        }
    }

    /// The game that a recovered world continues with. A folder's files are reloaded afterwards, like any save.
    fn game_after(&self, recovered: &Game, has_folder: bool) -> Result<Game> {
        let mut game = recovered.clone();
        match &self.game {
            Ok(loaded) if loaded.settings.tick_hz != game.settings.tick_hz => bail!("the tick rate has changed"),
            Ok(loaded) if !has_folder => {
                ensure!(loaded.tables == game.tables, "the tables have changed");
                return Ok(Game { tables: game.tables, ..loaded.clone() });
            }
            // The file of --map is never read again, so this is the only chance to log its errors.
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

impl InitialWorld {
    /// An unusable journal is set aside, but only if the server can start without it.
    pub fn open(code: &GameCode, files: GameFiles, header: &Header, options: &HostOptions) -> Result<Self> {
        let journal = JournalFolder::in_state(&options.state);
        let attempts = RecoveryAttempts::read(&options.state);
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
        server.begin_persisting();
        Ok(Self { server, bytes, is_recovered: false, attempts: attempts.reset() })
    }

    fn recover(
        code: &GameCode,
        files: &GameFiles,
        header: &Header,
        options: &HostOptions,
        attempts: &RecoveryAttempts,
    ) -> Result<Option<Self>> {
        let journal = JournalFolder::in_state(&options.state);
        if journal.is_empty()? {
            return Ok(None);
        }
        ensure!(!attempts.are_exhausted(), "its world has hung or crashed the server twice in a row");
        attempts.begin();
        tracing::info!("recovering the world from the journal");
        let Some(mut server) = journal.replay(code, header)? else { return Ok(None) };
        let game = files.game_after(&server.content().game, options.watch.is_some())?;
        let (content, bytes) = code.content(Arc::new(game));
        server.resume(getrandom::u64()?);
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

/// Resolves links in the part of the path that exists, so that the result is the same after the folder is deleted.
fn real_path(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    path.canonicalize().ok().or_else(|| Some(real_path(path.parent()?)?.join(path.file_name()?)))
}
