#!/usr/bin/env bash
# Serves real bots over loopback, and prints what they saw, the server's status and its CPU. Linux only.
#
#     benches/load.sh COUNT SECONDS [SERVE OPTIONS] [-- BOTS OPTIONS]
set -euo pipefail
count=${1:?how many bots} seconds=${2:?for how many seconds}
shift 2
serve_options=()
while (($#)) && [[ $1 != -- ]]; do serve_options+=("$1") && shift; done
bots_options=("${@:2}")

# shellcheck source=benches/serve.sh
source "$(dirname "$0")/serve.sh"
cpu_clock_ticks() { awk '{ print $14 + $15 }' "/proc/$server/stat"; }

serve "${serve_options[@]}"
start_bots "$count" --seconds "$seconds" "${bots_options[@]}"
first_tick=$(status | field tick) first_cpu=$(cpu_clock_ticks)
sleep $((seconds - 1))
last_status=$(status) last_cpu=$(cpu_clock_ticks)
wait "$bots"

echo "$last_status"
client_ticks=$((count * ($(field tick <<<"$last_status") - first_tick)))
awk "BEGIN { printf \"server CPU: %.2f us a client a tick\n\", ($last_cpu - $first_cpu) * 1e6 / $(getconf CLK_TCK) / $client_ticks }"
