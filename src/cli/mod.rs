//! The command line. Results go to stdout and logs to stderr; exit 1 is a failure, and 2 a wrong call.

mod backup;
mod bench;
mod bots;
mod check;
mod duel;
mod lab;
mod link;
mod new;
mod path;
mod profile;
mod replay;
mod serve;
mod signals;

use std::{
    io::{self, IsTerminal, Write},
    path::Path,
    process::ExitCode,
};

use anyhow::{Result, ensure};
use clap::{Parser, Subcommand};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use tickwright_data::{Game, Map};
use tickwright_server::GameCode;
use tracing_subscriber::{EnvFilter, filter::LevelFilter};

/// An authoritative simulation server for action games. Without a command, it serves the built-in game.
#[derive(Parser)]
#[command(name = "tickwright", version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
    /// How logs are written to stderr. RUST_LOG says which
    #[arg(long, global = true, value_enum, env = "TICKWRIGHT_LOG_FORMAT", default_value_t = LogFormat::Text)]
    log_format: LogFormat,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogFormat {
    Text,
    /// An object a line
    Json,
}

#[derive(Subcommand)]
enum Command {
    /// Run the server until SIGINT or SIGTERM
    Serve(Box<serve::Arguments>),
    /// Write the built-in game out to edit, or a crate that extends it
    New(new::Arguments),
    /// Compile a game or a map, and list every error
    Check(check::Arguments),
    /// Play on a server with many real clients, and report what they saw
    Bots(bots::Arguments),
    /// Show what each system of a running server costs
    Profile(profile::Arguments),
    /// Run a recording again, compare it tick by tick, and show what its ticks cost
    Replay(replay::Arguments),
    /// Copy a SQLite database, while its server runs
    Backup(backup::Arguments),
    /// Time whole ticks, without sockets
    Bench(bench::Arguments),
    /// Play a scripted scene on simulated links, and report the corrections
    Lab(lab::Arguments),
    /// Have two units or teams fight many times, and report who wins and how
    Duel(duel::Arguments),
    /// Find routes on a map, and time the search
    Path(path::Arguments),
}

pub(crate) fn run(code: GameCode) -> ExitCode {
    let Arguments { command, json, log_format } = Arguments::parse();
    let filter = EnvFilter::builder().with_default_directive(LevelFilter::INFO.into()).from_env_lossy();
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_target(false).with_writer(io::stderr);
    // A game's own binary may have set up its logs already.
    let _ = match log_format {
        LogFormat::Text => logs.with_ansi(io::stderr().is_terminal()).try_init(),
        LogFormat::Json => logs.json().flatten_event(true).try_init(),
    };

    tickwright_server::memory::keep_no_empty_pages();
    let output = Output { json };
    let outcome = match command.unwrap_or_else(|| Command::Serve(Parser::parse_from(["serve"]))) {
        Command::Serve(arguments) => serve::run(&code, *arguments, output),
        Command::New(arguments) => new::run(arguments, output),
        Command::Check(arguments) => check::run(&code, arguments, output),
        Command::Bots(arguments) => bots::run(arguments, output),
        Command::Profile(arguments) => profile::run(arguments, output),
        Command::Replay(arguments) => replay::run(&code, arguments, output),
        Command::Backup(arguments) => backup::run(arguments, output),
        Command::Bench(arguments) => bench::run(&code, arguments, output),
        Command::Lab(arguments) => lab::run(&code, arguments, output),
        Command::Duel(arguments) => duel::run(&code, arguments, output),
        Command::Path(arguments) => path::run(arguments, output),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

/// The game in a folder, or else the built-in one.
fn load_game(code: &GameCode, folder: Option<&Path>) -> Result<Game> {
    let Some(folder) = folder else { return Ok(code.built_in_game()) };
    ensure!(
        folder.is_dir() || !Map::is_map_file(folder),
        "{}: a game is a folder; give a map with --map",
        folder.display()
    );
    Ok(code.game_in(folder)?)
}

/// The package, if `cargo run` started this program.
fn running_package() -> Option<String> {
    std::env::var("CARGO_PKG_NAME").ok()
}

/// What to type to run this program again, which may be a game's own.
fn own_command() -> String {
    let program = std::env::current_exe().unwrap_or_default();
    let name = program.file_stem().unwrap_or("tickwright".as_ref()).to_string_lossy();
    match running_package() {
        Some(package) if package == name => "cargo run --release --".into(),
        Some(_) if program.parent().is_some_and(|it| it.ends_with("examples")) => {
            format!("cargo run --release --example {name} --")
        }
        _ => name.into(),
    }
}

#[derive(Clone, Copy)]
struct Output {
    json: bool,
}

impl Output {
    /// Prints a result for a script, or the lines for a person.
    fn print(self, result: &impl Serialize, lines: impl FnOnce() -> Vec<String>) -> Result<()> {
        let text = if self.json { serde_json::to_string(result)? } else { lines().join("\n") };
        match writeln!(io::stdout(), "{text}") {
            // The reader, such as `head`, has all that it wants.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            outcome => Ok(outcome?),
        }
    }

    /// A bar on stderr, shown only to a person at a terminal.
    fn progress(self, label: &'static str, length: usize) -> ProgressBar {
        let style = ProgressStyle::with_template("{msg:10} {bar:40} {pos}/{len}").expect("a valid template");
        let bar = if self.json { ProgressBar::hidden() } else { ProgressBar::new(length as u64) };
        bar.with_style(style).with_message(label).with_finish(ProgressFinish::AndClear)
    }
}

/// Raises the process's limit on open files, and says so if the host does not allow enough.
fn raise_file_limit(wanted: usize) {
    match rlimit::increase_nofile_limit(wanted as u64) {
        Ok(granted) if granted >= wanted as u64 => {}
        Ok(granted) => {
            tracing::warn!("the host allows {granted} open files, and {wanted} may be needed; see `ulimit -n`")
        }
        Err(error) => tracing::warn!(%error, "cannot raise the limit on open files"),
    }
}

/// Parses a number within bounds.
fn between(min: f64, max: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| (min..=max).contains(number));
        number.ok_or_else(|| format!("must be a number from {min} to {max}"))
    }
}
