//! `tickwright backup`

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use tickwright_host::HostOptions;
use tickwright_store::{Options, Timing};

use super::Output;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The new file
    file: PathBuf,
    /// The server's state folder
    #[arg(long, value_name = "DIR", default_value_os_t = HostOptions::default().state)]
    state: PathBuf,
    /// The server's database, sqlite:PATH [default: SQLite in --state]
    #[arg(long, value_name = "URL", env = "TICKWRIGHT_DB", hide_env_values = true)]
    db: Option<String>,
}

pub(super) fn run(Arguments { file, state, db }: Arguments, output: Output) -> Result<()> {
    tickwright_store::back_up(&Options { state, url: db, timing: Timing::default() }, &file)?;
    let bytes = file.metadata()?.len();
    output
        .print(&json!({ "file": file, "bytes": bytes }), || vec![format!("Wrote {bytes} bytes to {}.", file.display())])
}
