//! Measures a release build, and rewrites the tables of docs/performance.md and its plot. It wants an idle Linux machine.

mod files;
mod maps;
mod page;
mod plot;
mod ratios;
mod runs;
mod sockets;
mod ticks;

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use serde::de::DeserializeOwned;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

#[derive(Parser)]
struct Options {
    /// A real map, as TMX with tiles of 1 m
    #[arg(long, value_name = "FILE")]
    map: PathBuf,
    /// The build to measure [default: a new release build]
    #[arg(long, value_name = "PROGRAM")]
    tickwright: Option<PathBuf>,
    /// Leave the other parts as they are
    #[arg(long, value_name = "PART")]
    only: Vec<Part>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Ticks,
    Ratios,
    Scenarios,
    Sockets,
    Counts,
    Files,
}

/// What is measured, and what against.
struct Rig {
    options: Options,
    tickwright: PathBuf,
    floor: PathBuf,
    scratch: tempfile::TempDir,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let tickwright = match &options.tickwright {
        Some(given) => given.canonicalize().context("--tickwright")?,
        None => build("tickwright", ".", "target")?,
    };
    let floor = build("floor", "benches", "target")?;
    let rig = Rig { options, tickwright, floor, scratch: tempfile::tempdir()? };
    for part in
        Part::value_variants().iter().filter(|part| rig.options.only.is_empty() || rig.options.only.contains(part))
    {
        match part {
            Part::Ticks => ticks::against_floor_and_peers(&rig),
            Part::Ratios => ratios::between_scenarios(&rig),
            Part::Scenarios => ticks::scenarios(&rig),
            Part::Sockets => sockets::against_targets(&rig),
            Part::Counts => sockets::largest_counts(&rig),
            Part::Files => files::measure(&rig),
        }?;
    }
    Ok(())
}

/// Makes a release build of a program. Both folders are within the repository.
fn build(program: &str, package_folder: &str, target_folder: &str) -> Result<PathBuf> {
    let [package_folder, target_folder] = [package_folder, target_folder].map(|folder| Path::new(ROOT).join(folder));
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--locked", "--bin", program, "--target-dir"]).arg(&target_folder);
    ensure!(cargo.current_dir(package_folder).status()?.success(), "`{program}` cannot be built");
    Ok(target_folder.join("release").join(program))
}

impl Rig {
    fn floor(&self, work: &str, count: usize) -> Result<f64> {
        json_of(Command::new(&self.floor).args([work, &count.to_string()]))
    }

    /// One of the scripts beside this program.
    fn script(&self, name: &str) -> Command {
        let mut command = Command::new(Path::new(ROOT).join("benches").join(name));
        command.env("TICKWRIGHT", &self.tickwright).env("RUST_LOG", "error");
        command
    }
}

fn json_of<T: DeserializeOwned>(command: &mut Command) -> Result<T> {
    eprintln!("{} {:?}", command.get_program().display(), command.get_args().collect::<Vec<_>>());
    let output = command.output().with_context(|| format!("{command:?} cannot be run"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    serde_json::from_slice(&output.stdout).with_context(|| format!("{command:?} gave no result: {complaint}"))
}
