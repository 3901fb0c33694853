//! The figures for Prometheus. Labels name systems, maps, components and causes, and never a player or an instance.

use std::sync::Arc;

use prometheus::{CounterVec, GaugeVec, Histogram, HistogramOpts, Opts, Registry, TextEncoder, core::Collector};
use tickwright_net::Schema;
use tickwright_server::profile::TickRecord;

const BUCKETS_S: [f64; 12] = [0.0005, 0.001, 0.002, 0.004, 0.008, 0.012, 0.016, 0.025, 0.033, 0.05, 0.1, 0.25];

pub(crate) struct Metrics {
    registry: Registry,
    schema: Arc<Schema>,
    tick_s: Histogram,
    lateness_s: Histogram,
    systems_s: CounterVec,
    network_s: CounterVec,
    casts: CounterVec,
    sent_bytes: CounterVec,
    component_bytes: CounterVec,
    event_bytes: CounterVec,
}

/// Metrics that other parts keep. They are copied here for each scrape.
#[derive(Default)]
pub(crate) struct ScrapedMetrics(Registry);

impl Metrics {
    pub fn new(schema: Arc<Schema>) -> Self {
        let registry = Registry::new();
        let histogram = |name, help| {
            register(
                &registry,
                Histogram::with_opts(HistogramOpts::from(options(name, help)).buckets(BUCKETS_S.into())),
            )
        };
        let counter = |name, help, labels| register(&registry, CounterVec::new(options(name, help), labels));
        Self {
            tick_s: histogram("tick_duration_seconds", "How long ticks take."),
            lateness_s: histogram("tick_lateness_seconds", "How long after they are due ticks begin."),
            systems_s: counter("system_seconds_total", "Time spent in each system.", &["space", "system"]),
            network_s: counter("network_busy_seconds_total", "Time that the network thread has worked.", &[]),
            casts: counter("casts_total", "Casts released.", &[]),
            sent_bytes: counter("sent_bytes_total", "Payload sent to clients.", &[]),
            component_bytes: counter("component_bytes_total", "Payload by component, sampled.", &["component"]),
            event_bytes: counter("event_bytes_total", "Payload by type of event, sampled.", &["event"]),
            registry,
            schema,
        }
    }

    pub(super) fn observe(&self, record: &TickRecord, names: &[String]) {
        let add = |counter: &CounterVec, labels: &[&str], amount: f32| {
            if amount > 0.0 {
                counter.with_label_values(labels).inc_by(amount.into());
            }
        };
        self.tick_s.observe(f64::from(record.ms) / 1e3);
        self.lateness_s.observe(f64::from(record.late_ms) / 1e3);
        for (space, index, ms) in record.laps() {
            add(&self.systems_s, &[space.unwrap_or_default(), &names[index]], ms / 1e3);
        }
        add(&self.network_s, &[], record.network_ms / 1e3);
        add(&self.casts, &[], record.counts.casts as f32);
        add(&self.sent_bytes, &[], record.counts.bytes as f32);
        record.census.components(&self.schema).for_each(|(name, bytes)| add(&self.component_bytes, &[name], bytes));
        record.census.events(&self.schema).for_each(|(name, bytes)| add(&self.event_bytes, &[name], bytes));
    }

    /// All metrics, in Prometheus's text format.
    pub fn render(&self, totals: &ScrapedMetrics) -> String {
        let families = [self.registry.gather(), totals.0.gather()].concat();
        TextEncoder::new().encode_to_string(&families).expect("no gathered family is empty")
    }
}

impl ScrapedMetrics {
    pub fn gauge(&self, name: &str, help: &str, value: f64) {
        register(&self.0, GaugeVec::new(options(name, help), &[])).with_label_values::<&str>(&[]).set(value);
    }

    pub fn counter(&self, name: &str, help: &str, total: u64) {
        let counter = register(&self.0, CounterVec::new(options(name, help), &[]));
        counter.with_label_values::<&str>(&[]).inc_by(total as f64);
    }

    pub fn counter_by<'a>(&self, name: &str, help: &str, label: &str, totals: impl Iterator<Item = (&'a str, u64)>) {
        let counter = register(&self.0, CounterVec::new(options(name, help), &[label]));
        totals.for_each(|(value, total)| counter.with_label_values(&[value]).inc_by(total as f64));
    }
}

fn options(name: &str, help: &str) -> Opts {
    Opts::new(name, help).namespace("tickwright")
}

fn register<C: Collector + Clone + 'static>(registry: &Registry, made: prometheus::Result<C>) -> C {
    let registered = made.and_then(|collector| registry.register(Box::new(collector.clone())).map(|()| collector));
    registered.expect("metrics have valid names, and each its own")
}
