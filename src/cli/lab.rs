//! `tickwright lab`

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use tickwright_net::Conditions;
use tickwright_server::GameCode;

use super::{Output, link::LinkArguments};
use crate::lab::{ActorReport, EventKind, Percentiles, Report, SERVER_VIEW, Sampling, Scene, Take};

const SEEDS_MAX: u64 = 100_000;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The scene
    file: PathBuf,
    /// Play it in this game, instead of the one that it names or the built-in one
    #[arg(long, value_name = "GAME")]
    game: Option<PathBuf>,
    #[command(flatten)]
    link: LinkArguments,
    /// Play it this many times, each with other luck on the links
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=SEEDS_MAX))]
    seeds: u64,
    /// Write what the server and each screen showed, as a line of JSON a tick
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Write a page that plays the seed with the largest correction
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub(super) fn run(
    code: &GameCode,
    Arguments { file, game, link, seeds, trace, html }: Arguments,
    output: Output,
) -> Result<()> {
    let game = game.map(|folder| super::load_game(code, Some(&folder))).transpose()?;
    let scene = Scene::load(code, &file, game)?;
    let link = Conditions::from(link);
    scene.warnings().iter().for_each(|warning| tracing::warn!("{warning}"));
    let mut trace = trace.as_deref().map(OutputFile::create).transpose()?;
    let html = html.as_deref().map(OutputFile::create).transpose()?;

    let mut corrections_m: Vec<_> = scene.actor_names().map(|actor| (actor, Vec::new())).collect();
    let mut refusals = BTreeMap::<String, usize>::new();
    let mut worst: Option<(f32, Take)> = None;
    let progress = output.progress("seeds", seeds as usize);
    for seed in progress.wrap_iter(1..=seeds) {
        let take = scene.play(code, link, seed, Sampling::EveryTick)?;
        trace.iter_mut().try_for_each(|trace| trace.write(|file| write_lines(&take, file)))?;
        corrections_m.iter_mut().for_each(|(actor, all_m)| all_m.push(take.largest_correction_m(actor)));
        let events = take.lines.iter().flat_map(|line| line.events.iter().map(move |event| (&line.view, event)));
        for (view, event) in events.filter(|(view, event)| *view != SERVER_VIEW && event.kind == EventKind::Refused) {
            let [skill, why] = [&event.skill, &event.detail].map(|text| text.as_deref().unwrap_or_default());
            *refusals.entry(format!("{view} could not cast {skill}: {why}")).or_default() += 1;
        }
        let largest_m = take.lines.iter().filter_map(|line| line.correction_m).fold(0.0, f32::max);
        if worst.as_ref().is_none_or(|(worst_m, _)| largest_m > *worst_m) {
            worst = Some((largest_m, take));
        }
    }
    // A scene in which nothing happens has no corrections either.
    refusals.iter().for_each(|(refusal, count)| tracing::warn!("{refusal} ({count} in {seeds} seeds)"));
    if let Some((mut html, (_, take))) = html.zip(worst) {
        html.write(|file| file.write_all(scene.page(link, &take).as_bytes()))?;
    }
    let actors = corrections_m.into_iter().map(|(actor, all_m)| (actor.to_owned(), ActorReport::of(all_m))).collect();
    let report = Report { seeds: seeds as usize, actors };
    output.print(&report, || describe(&report))
}

/// A file that is made before the long work, so that a wrong path fails at once.
struct OutputFile<'a>(&'a Path, BufWriter<File>);

impl<'a> OutputFile<'a> {
    fn create(path: &'a Path) -> Result<Self> {
        Ok(Self(path, BufWriter::new(File::create(path).with_context(|| cannot_write(path))?)))
    }

    fn write(&mut self, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> Result<()> {
        write(&mut self.1).and_then(|()| self.1.flush()).with_context(|| cannot_write(self.0))
    }
}

fn cannot_write(path: &Path) -> String {
    format!("{}: cannot be written", path.display())
}

fn write_lines(take: &Take, file: &mut impl Write) -> io::Result<()> {
    take.lines.iter().try_for_each(|line| writeln!(file, "{}", serde_json::to_string(line)?))
}

fn describe(Report { seeds, actors }: &Report) -> Vec<String> {
    let width = actors.keys().map(|name| name.chars().count()).fold("actor".len(), usize::max);
    let mut lines = vec![
        "The largest correction in each seed:\n".to_owned(),
        format!("{:width$} {:>8} {:>8} {:>8}   seeds with any", "actor", "p50", "p95", "max"),
    ];
    for (name, ActorReport { correction_m: Percentiles { p50, p95, max }, corrected_seeds }) in actors {
        lines.push(format!("{name:width$} {p50:6.2} m {p95:6.2} m {max:6.2} m   {corrected_seeds} of {seeds}"));
    }
    lines
}
