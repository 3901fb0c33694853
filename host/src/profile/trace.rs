//! Collects the spans of ticks, and writes them as a file that Perfetto opens.
//!
//! The spans go to a subscriber of their own, which exists only while a trace is being taken. So they cost nothing
//! otherwise, and a game may set up its logs as it likes.

use std::{
    sync::{Arc, Mutex, PoisonError},
    thread::{self, Thread},
    time::{Duration, Instant},
};

use serde::Serialize;
use serde_json::{Value, json};
use tickwright_server::profile::Tracer;
use tracing::{
    Dispatch,
    field::Field,
    span::{Attributes, Id},
};
use tracing_subscriber::{Layer, Registry, layer::Context, prelude::*, registry::LookupSpan};

/// About 40 MB of file. Later spans are left out.
const SPANS_MAX: usize = 500_000;

/// The spans that have ended.
#[derive(Clone)]
pub struct Trace {
    began: Instant,
    slices: Arc<Mutex<Vec<Slice>>>,
}

struct Slice {
    name: String,
    thread: Thread,
    start: Duration,
    length: Duration,
}

impl Trace {
    /// An empty trace, and the tracer that fills it.
    pub fn begin() -> (Self, Tracer) {
        let trace = Self { began: Instant::now(), slices: Arc::default() };
        (trace.clone(), Tracer::new(Dispatch::new(Registry::default().with(trace))))
    }

    /// The file, in the Trace Event Format.
    pub fn into_json(self) -> Vec<u8> {
        #[derive(Serialize)]
        #[serde(untagged)]
        enum Event<'a> {
            Slice { name: &'a str, ph: char, ts: f64, dur: f64, pid: u8, tid: usize },
            Other(Value),
        }
        #[derive(Serialize)]
        struct File<'a> {
            #[serde(rename = "traceEvents")]
            events: Vec<Event<'a>>,
        }

        let slices = std::mem::take(&mut *self.slices.lock().unwrap_or_else(PoisonError::into_inner));
        let mut threads = Vec::new();
        let mut events = Vec::new();
        for Slice { name, thread, start, length } in &slices {
            let tid = 1 + threads.iter().position(|&known| known == thread.id()).unwrap_or_else(|| {
                threads.push(thread.id());
                let args = json!({ "name": thread.name().unwrap_or("spaces") });
                let event = json!({ "name": "thread_name", "ph": "M", "pid": 1, "tid": threads.len(), "args": args });
                events.push(Event::Other(event));
                threads.len() - 1
            });
            let [ts, dur] = [start, length].map(|time| time.as_nanos() as f64 / 1e3);
            events.push(Event::Slice { name, ph: 'X', ts, dur, pid: 1, tid });
        }
        if let Some(last) = slices.get(SPANS_MAX - 1) {
            let name = "the trace is full: later spans are left out";
            let ts = (last.start + last.length).as_micros();
            events.push(Event::Other(json!({ "name": name, "ph": "i", "s": "g", "ts": ts, "pid": 1, "tid": 1 })));
        }
        serde_json::to_vec(&File { events }).expect("it is plain data")
    }
}

impl<S: tracing::Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Trace {
    fn on_new_span(&self, attributes: &Attributes, id: &Id, context: Context<S>) {
        let thread = thread::current();
        let start = self.began.elapsed();
        let mut slice = Slice { name: String::new(), thread, start, length: Duration::ZERO };
        attributes.record(&mut Name(&mut slice.name));
        if let Some(span) = context.span(id) {
            span.extensions_mut().insert(slice);
        }
    }

    fn on_exit(&self, id: &Id, context: Context<S>) {
        let Some(slice) = context.span(id).and_then(|span| span.extensions_mut().remove::<Slice>()) else { return };
        let length = self.began.elapsed() - slice.start;
        let mut slices = self.slices.lock().unwrap_or_else(PoisonError::into_inner);
        if slices.len() < SPANS_MAX {
            slices.push(Slice { length, ..slice });
        }
    }
}

struct Name<'a>(&'a mut String);

impl tracing::field::Visit for Name<'_> {
    fn record_str(&mut self, _field: &Field, name: &str) {
        name.clone_into(self.0);
    }

    fn record_debug(&mut self, _field: &Field, _value: &dyn std::fmt::Debug) {}
}
