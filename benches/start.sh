#!/usr/bin/env bash
# Adds a map to the built-in game, and prints as JSON what checking, starting, idling and reloading take. Linux only.
#
#     benches/start.sh MAP.tmx
set -euo pipefail
# shellcheck source=benches/serve.sh
source "$(dirname "$0")/serve.sh"
[[ -f ${1:-} ]] || usage
map=$(realpath "$1") idle_s=10

game=$scratch/game
"$tickwright" new "$game" >/dev/null
sed -i 's/^first_space = .*/first_space = "large"/' "$game/game.toml"
sed "s|source=\"|&$(dirname "$map")/|" "$map" >"$game/maps/large.tmx"
wall='<objectgroup name="collision"><object x="64" y="64" width="32" height="32"/></objectgroup>'
sed "s|</map>|$wall&|" "$game/maps/large.tmx" >"$scratch/edited.tmx"

began=$EPOCHREALTIME
"$tickwright" check "$game" >/dev/null
checked=$EPOCHREALTIME
serve "$game"
started=$EPOCHREALTIME

sleep 2
first_ns=$(cpu_ns)
sleep "$idle_s"
last_ns=$(cpu_ns) idle_kb=$(memory_kb) version=$(status | field data_version)

cp "$scratch/edited.tmx" "$game/maps/large.tmx"
saved=$EPOCHREALTIME
while [[ $(status | field data_version) == "$version" ]]; do sleep 0.01; done

echo "{ $(figure check_s "$checked - $began"), $(figure start_s "$started - $checked"),
  $(figure reload_s "$EPOCHREALTIME - $saved"), $(figure idle_mb "$idle_kb / 1e3"),
  $(figure idle_core_percent "($last_ns - $first_ns) / 1e7 / $idle_s") }"
