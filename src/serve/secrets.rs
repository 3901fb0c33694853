//! The server's lasting secrets. Each is made once, and kept where only its owner can read it.

use std::{fs, io::Write, path::Path};

use anyhow::{Context, Result, ensure};
use base64::prelude::*;

/// An operator may write their own, but not one that could be guessed.
const SECRET_BYTES_MIN: usize = 16;

pub(super) fn read_or_create(path: &Path) -> Result<String> {
    if !path.exists() {
        create(path).with_context(|| format!("{}: cannot be written", path.display()))?;
    }
    let secret = fs::read_to_string(path).with_context(|| format!("{}: cannot be read", path.display()))?;
    ensure!(
        secret.trim().len() >= SECRET_BYTES_MIN,
        "{}: has under {SECRET_BYTES_MIN} characters; delete the file to have a new secret made",
        path.display()
    );
    Ok(secret.trim().into())
}

/// By way of another name, so that a crash leaves no half of one.
fn create(path: &Path) -> Result<()> {
    let (mut secret, draft) = ([0; 32], path.with_added_extension("new"));
    getrandom::fill(&mut secret)?;
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create(true).truncate(true).open(&draft)?;
    writeln!(file, "{}", BASE64_URL_SAFE_NO_PAD.encode(secret))?;
    file.sync_all()?;
    Ok(fs::rename(draft, path)?)
}
