//! `tickwright profile`

use std::{
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};
use tickwright_host::PROFILE_WINDOW_S;
use tickwright_net::Refusal;
use tickwright_tools::Spread;
use ureq::{Agent, Body, RequestBuilder, http::Response};

use super::{Output, between};

const POLL_INTERVAL: Duration = Duration::from_secs(1);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(90);

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The server's console, as host:port or a URL
    console: String,
    /// How long to watch
    #[arg(long, value_name = "S", default_value_t = 10.0, value_parser = between(0.1, 86_400.0))]
    seconds: f64,
    /// Count this space's systems only
    #[arg(long, value_name = "NAME")]
    space: Option<String>,
    /// Also write a file for Perfetto, of the first minute at most
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// The console's token, if it asks for one
    #[arg(long, env = "TICKWRIGHT_TOKEN", hide_env_values = true)]
    token: Option<String>,
}

#[derive(Default, Deserialize)]
struct Timeline {
    systems: Vec<String>,
    ticks: Vec<Tick>,
}

#[derive(Deserialize)]
struct Tick {
    tick: u64,
    ms: f32,
    late_ms: f32,
    network_ms: f32,
    systems: Vec<f32>,
}

#[derive(Clone)]
struct ConsoleClient {
    url: String,
    token: Option<String>,
    agent: Agent,
}

pub(super) fn run(Arguments { console, seconds, space, trace, token }: Arguments, output: Output) -> Result<()> {
    #[derive(Deserialize)]
    struct Status {
        tick: u64,
        tick_hz: f64,
    }
    #[derive(Deserialize)]
    struct Tables {
        spaces: Vec<String>,
    }
    let console = ConsoleClient::new(&console, token);
    if let Some(space) = &space {
        let Tables { spaces } = console.get("tables", &[])?;
        ensure!(spaces.contains(space), "--space: the game has no `{space}`; it has {}", spaces.join(", "));
    }
    let Status { tick: mut after, tick_hz } = console.get("status", &[])?;
    let tracing = trace.map(|file| {
        let console = console.clone();
        thread::spawn(move || console.save_trace(seconds.min(PROFILE_WINDOW_S.into()), file))
    });

    let progress = output.progress("seconds", seconds as usize);
    let started = Instant::now();
    let mut all = Timeline::default();
    while let Some(left) = Duration::from_secs_f64(seconds).checked_sub(started.elapsed()) {
        thread::sleep(left.min(POLL_INTERVAL));
        let query = [("after", &*after.to_string()), ("space", space.as_deref().unwrap_or_default())];
        let Timeline { systems, ticks } = console.get("timeline", &query)?;
        all.systems = systems;
        after = ticks.last().map_or(after, |last| last.tick);
        all.ticks.extend(ticks);
        progress.set_position(started.elapsed().as_secs());
    }
    drop(progress);
    tracing.map(|thread| thread.join().expect("fetching a trace does not panic")).transpose()?;
    ensure!(!all.ticks.is_empty(), "the server ran no tick in that time; it may be paused");

    let spread = |figure: &dyn Fn(&Tick) -> f32| Spread::of(all.ticks.iter().map(figure));
    let systems: Vec<_> =
        (0..).zip(&all.systems).map(|(index, name)| (&**name, spread(&|it| it.systems[index]))).collect();
    let tick_ms = spread(&|it| it.ms);
    let network_ms = spread(&|it| it.network_ms);
    let late_ms = spread(&|it| it.late_ms);
    let by_name: Map<_, _> = systems.iter().map(|(name, ms)| (name.to_string(), json!(ms))).collect();
    let report: Value = json!({
        "ticks": all.ticks.len(), "tick_ms": tick_ms, "systems": by_name, "network_ms": network_ms, "late_ms": late_ms,
    });
    let totals = [("whole tick", tick_ms), ("network thread", network_ms), ("late start", late_ms)];
    output.print(&report, || cost_table(&format!("{} ticks", all.ticks.len()), systems, &totals, tick_hz))
}

/// The costliest system first, and then the totals.
pub(super) fn cost_table(
    title: &str,
    mut systems: Vec<(&str, Spread)>,
    totals: &[(&str, Spread)],
    tick_hz: f64,
) -> Vec<String> {
    systems.sort_by(|a, b| b.1.mean.total_cmp(&a.1.mean));
    let row = |&(name, Spread { p50, p99, max, mean }): &(&str, Spread)| {
        format!("{name:28} {p50:9.3} {p99:9.3} {max:9.3} {:8.1}%", mean * tick_hz / 10.0)
    };
    let head = format!("{title:28} {:>9} {:>9} {:>9} {:>9}", "p50 ms", "p99 ms", "max ms", "of budget");
    [head].into_iter().chain(systems.iter().map(row)).chain([String::new()]).chain(totals.iter().map(row)).collect()
}

impl ConsoleClient {
    fn new(address: &str, token: Option<String>) -> Self {
        let scheme = if address.contains("://") { "" } else { "http://" };
        let config = tickwright_client::http_config().timeout_global(Some(ANSWER_TIMEOUT));
        Self { url: format!("{scheme}{}", address.trim_end_matches('/')), token, agent: config.build().into() }
    }

    fn get<T: DeserializeOwned>(&self, path: &str, query: &[(&str, &str)]) -> Result<T> {
        let request = self.agent.get(format!("{}/api/{path}", self.url)).query_pairs(query.iter().copied());
        let answer = self.accept(self.authorised(request).call())?.read_json();
        answer.with_context(|| format!("{} does not answer as a Tickwright console does", self.url))
    }

    fn save_trace(&self, seconds: f64, path: PathBuf) -> Result<()> {
        let cannot_write = || format!("{}: cannot be written", path.display());
        let request = self.agent.post(format!("{}/api/trace?seconds={seconds}", self.url));
        let mut body = self.accept(self.authorised(request).send_empty())?;
        let mut file = std::fs::File::create(&path).with_context(cannot_write)?;
        std::io::copy(&mut body.as_reader(), &mut file).with_context(cannot_write)?;
        tracing::info!("wrote {}, which ui.perfetto.dev opens", path.display());
        Ok(())
    }

    fn authorised<B>(&self, request: RequestBuilder<B>) -> RequestBuilder<B> {
        self.token.iter().fold(request, |request, token| request.header("authorization", format!("Bearer {token}")))
    }

    fn accept(&self, response: Result<Response<Body>, ureq::Error>) -> Result<Body> {
        let (head, mut body) = response.with_context(|| format!("cannot reach {}", self.url))?.into_parts();
        if !head.status.is_success() {
            let why = body.read_json().map_or(head.status.to_string(), |Refusal { error }| error);
            bail!("{}: {why}; give the console's address, and --token if it has one", self.url);
        }
        Ok(body)
    }
}
