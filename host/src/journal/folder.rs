//! The journal's segments on disk, and bringing a server back from them.

use std::{
    fs::{self, File},
    io::{self, BufReader},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use tickwright_server::{
    GameCode, Replay, Server,
    journal::{Header, PageReader},
};

pub(crate) struct JournalFolder(PathBuf);

impl JournalFolder {
    pub fn in_state(state: &Path) -> Self {
        Self(state.join("journal"))
    }

    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.segments().with_context(|| format!("{}: cannot be read", self.0.display()))?.is_empty())
    }

    /// Moves the journal out of the way of a new one.
    pub fn set_aside(&self, why: &anyhow::Error) -> Result<()> {
        let aside = self.clear_aside().and_then(|aside| fs::rename(&self.0, &aside).map(|()| aside));
        let aside = aside.with_context(|| format!("{}: cannot be set aside", self.0.display()))?;
        tracing::warn!(
            "the journal is set aside as {}, since {why:#}; starting from the saved characters",
            aside.display()
        );
        Ok(())
    }

    pub(super) fn attempts_path(&self) -> PathBuf {
        self.0.join("attempts")
    }

    /// Makes a segment that comes after all of the others.
    pub(super) fn create_segment(&self) -> io::Result<(File, PathBuf)> {
        // This makes the state folder too, if that has been deleted.
        tickwright_store::create_private_folder(&self.0)?;
        let last = self.segments()?.pop().and_then(|path| path.file_stem()?.to_str()?.parse::<u64>().ok());
        let path = self.0.join(format!("{:020}.log", last.unwrap_or(0) + 1));
        let file = File::create_new(&path)?;
        // Sync the folder too, or a power cut could lose the new file.
        #[cfg(unix)]
        File::open(&self.0)?.sync_all()?;
        Ok((file, path))
    }

    /// Keeps the newest `kept_count` segments and returns their size. It deletes the oldest first, so that the journal
    /// never has a gap.
    pub fn trim(&self, kept_count: usize) -> io::Result<u64> {
        let segments = self.segments()?;
        let (old, kept) = segments.split_at(segments.len().saturating_sub(kept_count));
        old.iter().try_for_each(fs::remove_file)?;
        kept.iter().map(|path| Ok(path.metadata()?.len())).sum()
    }

    fn segments(&self) -> io::Result<Vec<PathBuf>> {
        if !self.0.exists() {
            return Ok(Vec::new());
        }
        let mut paths = fs::read_dir(&self.0)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "log"));
        paths.sort_unstable();
        Ok(paths)
    }

    /// Only the last journal that was set aside is kept.
    fn clear_aside(&self) -> io::Result<PathBuf> {
        let aside = self.0.with_extension("aside");
        if aside.exists() {
            fs::remove_dir_all(&aside)?;
        }
        Ok(aside)
    }

    /// Rebuilds the server as it was when it crashed or was killed.
    pub fn replay(&self, code: &GameCode, header: &Header) -> Result<Option<Server>> {
        let segments = self.segments()?;
        let mut replay = Replay::new(code);
        for (index, path) in segments.iter().enumerate() {
            let (mut pages, written_by) = PageReader::open(BufReader::new(File::open(path)?))?;
            if let Some(written_by) = &written_by {
                ensure!(written_by.build == header.build, "another build wrote it");
                ensure!(written_by.game == header.game, "it is of another game, {}", written_by.game);
                while let Some(page) = pages.next_page()? {
                    replay.apply(page)?;
                    ensure!(replay.first_difference.is_none(), "replaying it gave another world");
                }
            }
            if pages.is_torn || written_by.is_none() {
                let server = replay.finish().context("it is torn or damaged within its first checkpoint")?;
                self.cut_off(&segments[index..], written_by.map(|_| pages.whole_bytes))?;
                return Ok(Some(server));
            }
        }
        Ok(replay.finish())
    }

    /// Deletes these segments, except `kept_bytes` of the first. Copies are kept, since damage looks like a torn write.
    fn cut_off(&self, segments: &[PathBuf], kept_bytes: Option<u64>) -> io::Result<()> {
        let aside = self.clear_aside()?;
        fs::create_dir(&aside)?;
        let copy = |path: &PathBuf| fs::copy(path, aside.join(path.file_name().unwrap_or_default()));
        let cut_bytes = segments.iter().map(copy).sum::<io::Result<u64>>()? - kept_bytes.unwrap_or(0);
        tracing::warn!(
            "{}: is torn or damaged, so the journal's last {cut_bytes} bytes are cut off; {} has a copy",
            segments[0].display(),
            aside.display()
        );
        segments[1..].iter().rev().try_for_each(fs::remove_file)?;
        match kept_bytes {
            Some(bytes) => File::options().write(true).open(&segments[0])?.set_len(bytes),
            None => fs::remove_file(&segments[0]),
        }
    }
}
