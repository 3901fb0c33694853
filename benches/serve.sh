# shellcheck shell=bash
# What the benchmarks share: a release build, a server on free ports, and bots on it.

# Prints the comment at the top of the script, and fails.
usage() {
    sed -n '2,/^[^#]/s/^# \?//p' "$0" >&2
    exit 2
}
[[ ${1:-} != -* ]] || usage

root=$(dirname "$0")/..
[[ -v TICKWRIGHT ]] || cargo build --quiet --release --manifest-path "$root/Cargo.toml"
tickwright=${TICKWRIGHT:-$root/target/release/tickwright} scratch=$(mktemp -d)

# Prints the value of a key in the JSON on stdin.
field() { grep -oP "\"$1\":\"?\K[^\",}]+"; }
status() { curl -sS --noproxy '*' "http://$console/api/status"; }
# Prints a key of a JSON object, with the value of a sum.
figure() { awk "BEGIN { printf \"\\\"$1\\\": %g\", $2 }"; }
cpu_ns() { awk '{ ns += $1 } END { printf "%.0f", ns }' "/proc/$server"/task/*/schedstat; }
memory_kb() { awk '/^VmRSS/ { print $2 }' "/proc/$server/status"; }

# Prints a square map with no walls, of so many metres.
open_map() {
    printf 'type octile\nheight %d\nwidth %d\nmap\n' "$1" "$1"
    for _ in $(seq "$1"); do printf "%0$1d\n" 0; done | tr 0 .
}

# Starts a server with these options, and sets `server` to its process.
serve() {
    coproc SERVE { exec "$tickwright" serve --json --listen 127.0.0.1:0 --console 127.0.0.1:0 --state "$scratch/state" "$@"; }
    server=$!
    trap 'kill "$server" && wait "$server"; rm -r "$scratch"' EXIT
    read -r ready <&"${SERVE[0]}"
    listen=$(field listen <<<"$ready") console=$(field console <<<"$ready")
}

# Starts this many bots with the further options, sets `bots` to their process, and waits until all are in.
start_bots() {
    # They stand in for other machines, so on a small one the server goes first.
    nice -n 19 "$tickwright" bots "$listen" --json --count "$@" &
    bots=$!
    while kill -0 "$bots" 2>/dev/null && (($(status | field players) < $1)); do sleep 0.1; done
}
