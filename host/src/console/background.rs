//! Collects the tick thread's records and faults, even while no page is open.

use std::{collections::BTreeSet, sync::PoisonError, time::Duration};

use super::state::Console;

const HISTORY_INTERVAL: Duration = Duration::from_millis(250);
const FAULTS_INTERVAL: Duration = Duration::from_secs(1);
const FAULTS_LISTED_MAX: usize = 5;

/// Starts again after a panic, since the game does not depend on the profiler.
pub(crate) async fn run(console: Console) {
    while let Err(error) = tokio::spawn(collect(console.clone())).await
        && error.is_panic()
    {
        tracing::error!("the profiler has lost some ticks: {error}");
    }
}

async fn collect(console: Console) {
    tokio::join!(collect_records(&console), collect_faults(&console));
}

async fn collect_records(console: &Console) {
    loop {
        tokio::time::sleep(HISTORY_INTERVAL).await;
        drop(console.history());
    }
}

async fn collect_faults(console: &Console) {
    loop {
        tokio::time::sleep(FAULTS_INTERVAL).await;
        let Ok(all) = console.ask(|server| Ok(server.faults().collect::<BTreeSet<_>>())).await else { continue };
        let unlisted = all.len().saturating_sub(FAULTS_LISTED_MAX);
        let more = (unlisted > 0).then(|| format!("The log has {unlisted} more faults."));
        let listed = all.into_iter().take(FAULTS_LISTED_MAX).chain(more).collect();
        *console.tick_status.faults.lock().unwrap_or_else(PoisonError::into_inner) = listed;
    }
}
