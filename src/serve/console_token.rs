//! The secret that a console off loopback asks for. It is made once, and kept where only its owner can read it.

use std::{fs, io::Write, path::Path};

use anyhow::{Context, Result, ensure};
use base64::prelude::*;

const FILE_NAME: &str = "console.token";
/// An operator may write their own, but not one that could be guessed.
const TOKEN_BYTES_MIN: usize = 16;

pub(super) fn read_or_create(state: &Path) -> Result<String> {
    let path = state.join(FILE_NAME);
    if !path.exists() {
        create(state, &path).with_context(|| format!("{}: cannot write the console's token", path.display()))?;
    }
    let token = fs::read_to_string(&path).with_context(|| format!("{}: cannot read it", path.display()))?;
    ensure!(
        token.trim().len() >= TOKEN_BYTES_MIN,
        "{}: the token has under {TOKEN_BYTES_MIN} characters; delete the file to have a new one made",
        path.display()
    );
    tracing::info!("the console is off loopback, so it asks for the bearer token in {}", path.display());
    Ok(token.trim().into())
}

fn create(state: &Path, path: &Path) -> Result<()> {
    let mut secret = [0; 32];
    getrandom::fill(&mut secret)?;
    fs::create_dir_all(state)?;
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    Ok(writeln!(options.write(true).create_new(true).open(path)?, "{}", BASE64_URL_SAFE_NO_PAD.encode(secret))?)
}
