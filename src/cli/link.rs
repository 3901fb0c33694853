//! The options that put a bad link in front of a client.

use tickwright_net::Conditions;

use super::between;

#[derive(clap::Args)]
pub(super) struct LinkArguments {
    /// Add this round trip
    #[arg(long, value_name = "MS", default_value_t = 0.0, value_parser = between(0.0, 5000.0))]
    rtt: f64,
    /// Vary the round trip evenly by up to this much either way
    #[arg(long, value_name = "MS", default_value_t = 0.0, value_parser = between(0.0, 5000.0))]
    jitter: f64,
    /// Lose this share of datagrams, in each direction
    #[arg(long, value_name = "PERCENT", default_value_t = 0.0, value_parser = between(0.0, 100.0))]
    loss: f64,
}

impl From<LinkArguments> for Conditions {
    fn from(LinkArguments { rtt, jitter, loss }: LinkArguments) -> Self {
        Self { rtt_ms: rtt, jitter_ms: jitter, loss_percent: loss, ..Self::default() }
    }
}
