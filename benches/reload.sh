#!/usr/bin/env bash
# Saves a table again and again under fighting bots, and prints how long saves took to go live. Linux only.
#
#     benches/reload.sh [BOTS] [SAVES]
set -euo pipefail
count=${1:-1000} saves=${2:-200}
# shellcheck source=benches/serve.sh
source "$(dirname "$0")/serve.sh"

game=$scratch/game
"$tickwright" new "$game" >/dev/null
skills=$game/skills.csv original=$(<"$game/skills.csv")
RUST_LOG=off serve "$game"
start_bots "$count" --behaviour fight --seconds $((saves / 4 + 5))
overruns_before=$(status | field overruns)

for ((save = 1; save <= saves; save++)); do
    text=${original/frostbolt,enemy,20,400,1500/frostbolt,enemy,20,400,$((1500 + save))}
    version=$(status | field data_version)
    case $((save % 4)) in
    0) echo "$text" >"$skills" ;;
    1) echo "$text" >"$game/lu1234.tmp" && mv "$game/lu1234.tmp" "$skills" ;;
    2) { head -n 5 <<<"$text" && sleep 0.1 && tail -n +6 <<<"$text"; } >"$skills" ;;
    3) echo "${text/enemy/enmey}" >"$skills" && sleep 0.1 && echo "$text" >"$skills" ;;
    esac
    saved_us=${EPOCHREALTIME/./}
    while [[ $(status | field data_version) == "$version" ]]; do :; done
    echo $(((${EPOCHREALTIME/./} - saved_us) / 1000))
done | sort -n | awk '{ ms[NR] = $1 } END { print NR " saves were live in " ms[int((NR + 1) / 2)] " ms p50, " ms[NR] " ms at most" }'

echo "overruns during the saves: $(($(status | field overruns) - overruns_before))"
status
echo
wait "$bots"
