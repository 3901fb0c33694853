#!/usr/bin/env bash
# Serves real bots over loopback, and prints as JSON what they saw and what it cost the server. Linux only.
#
#     benches/load.sh COUNT SECONDS [SERVE OPTIONS] [-- BOTS OPTIONS]
#
# SECONDS is a whole number from 2. Unless --map says otherwise, the ground is open, and as roomy as `bench field`.
set -euo pipefail
# shellcheck source=benches/serve.sh
source "$(dirname "$0")/serve.sh"
[[ "${1:-} ${2:-}" =~ ^[1-9][0-9]*\ [1-9][0-9]*$ && $2 != 1 ]] || usage
count=$1 seconds=$2
shift 2
serve_options=()
while (($#)) && [[ $1 != -- ]]; do serve_options+=("$1") && shift; done
bots_options=("${@:2}")

if [[ " ${serve_options[*]}" != *" --map"* ]]; then
    open_map "$(awk "BEGIN { print int(sqrt(92 * $count)) }")" >"$scratch/field.map"
    serve_options+=(--map "$scratch/field.map")
fi
serve "${serve_options[@]}"
empty_kb=$(memory_kb) began=$EPOCHREALTIME
start_bots "$count" --seconds "$seconds" "${bots_options[@]}" >"$scratch/bots.json"
joined=$EPOCHREALTIME first=$(status) first_ns=$(cpu_ns)
sleep $((seconds - 1))
last=$(status) last_ns=$(cpu_ns) full_kb=$(memory_kb)
# It fails if any were dropped, which its report also says.
wait "$bots" || [[ -s $scratch/bots.json ]]

growth() { echo $(($(field "$1" <<<"$last") - $(field "$1" <<<"$first"))); }
client_ticks=$((count * $(growth tick)))
echo "{ $(figure login_s "$joined - $began"), $(figure login_overruns "$(field overruns <<<"$first")"),
  $(figure overruns "$(growth overruns)"), $(figure kb_per_client "($full_kb - $empty_kb) / $count"),
  $(figure cpu_us_per_client_tick "($last_ns - $first_ns) / 1e3 / $client_ticks"),
  $(figure datagrams_per_client_tick "$(growth sent) / $client_ticks"),
  \"bots\": $(<"$scratch/bots.json"),
  \"status\": $last }"
