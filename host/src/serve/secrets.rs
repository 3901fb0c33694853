//! The server's lasting secrets. Each is made once, and kept where only its owner can read it.

use std::{env, ffi::OsString, fs, io::Write, path::Path};

use anyhow::{Context, Result, ensure};
use base64::prelude::*;

use crate::private_file::create_private_file;

/// An operator may write their own, but not one that could be guessed.
const SECRET_BYTES_MIN: usize = 16;
const TOKEN_VARIABLE: &str = "TICKWRIGHT_TOKEN";
const TOKEN_FILE: &str = "console.token";

/// The token from the environment, or else from the state folder.
pub(super) fn console_token(state: &Path) -> Result<String> {
    let Some(given) = given_token() else {
        let path = state.join(TOKEN_FILE);
        tracing::info!("the console asks for the token in {}", path.display());
        return read_or_create(&path);
    };
    let token = given.to_str().with_context(|| format!("{TOKEN_VARIABLE}: is not text"))?.trim();
    ensure!(token.len() >= SECRET_BYTES_MIN, "{TOKEN_VARIABLE}: must have at least {SECRET_BYTES_MIN} characters");
    tracing::info!("the console asks for the token in {TOKEN_VARIABLE}");
    Ok(token.into())
}

/// A shell expression for the token. Printed advice may end up in a log, so it must not hold the token itself.
pub fn console_token_shell_expression(state: &Path) -> String {
    match given_token() {
        Some(_) => format!("${TOKEN_VARIABLE}"),
        None => format!("$(cat '{}')", state.join(TOKEN_FILE).display()),
    }
}

fn given_token() -> Option<OsString> {
    env::var_os(TOKEN_VARIABLE).filter(|given| !given.is_empty())
}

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

/// Writes a temporary file and renames it, so that a crash cannot leave half a secret.
fn create(path: &Path) -> Result<()> {
    let mut secret = [0; 32];
    let draft = path.with_added_extension("new");
    getrandom::fill(&mut secret)?;
    let mut file = create_private_file(&draft)?;
    writeln!(file, "{}", BASE64_URL_SAFE_NO_PAD.encode(secret))?;
    file.sync_all()?;
    Ok(fs::rename(draft, path)?)
}
