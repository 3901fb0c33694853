#!/usr/bin/env bash
# Runs at full length what `cargo test` runs briefly: kills, floods, churn, the simulation and a database outage.
# It takes about 45 minutes, and wants an idle Linux machine with PostgreSQL installed.
set -euo pipefail
cd "$(dirname "$0")/.."

SOAK=full cargo test --release --test soak -- --test-threads=1 --nocapture
SIMULATION_SEEDS=0..100 SIMULATION_MINUTES=5 cargo test --release --test lasting simulation -- --nocapture
store/check --full
