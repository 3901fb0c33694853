# shellcheck shell=bash
# What the checks of the bindings share: the debug build, servers on free ports, and a way to compile C.
# Source it from the root of the repository.

# It only keeps a failure from hanging. Nothing depends on the machine's speed.
deadline_s=180
work=$(mktemp -d)
servers=()
trap 'kill "${servers[@]}" 2>/dev/null || true; wait; rm -r "$work"' EXIT

# The build of `cargo test` is reused. It leaves libraries in deps.
cargo test --quiet --no-run
libraries=$PWD/target/debug/deps
export LD_LIBRARY_PATH=$libraries

# Starts a server's program on the game in tests/yard, with any further options, and sets `listen` to its address.
serve_yard() {
    local state ready
    state=$(mktemp -d "$work/state.XXXXXX")
    mkfifo "$state.out"
    "$1" serve client/ffi/tests/yard --json --listen 127.0.0.1:0 --console 127.0.0.1:0 --state "$state" "${@:2}" \
        >"$state.out" &
    servers+=($!)
    read -r ready <"$state.out"
    # shellcheck disable=SC2034 # It is for the caller.
    listen=$(sed -E 's/.*"listen":"([^"]+)".*/\1/' <<<"$ready")
}

# Compiles C against the header, as strictly as a game might.
compile() { "${CC:-cc}" -std=c11 -Wall -Wextra -Wpedantic -Werror -I client/ffi/include "$@"; }

# Builds examples/duel.c as $work/duel.
build_duel() { compile client/ffi/examples/duel.c -o "$work/duel" -L "$libraries" -ltickwright_ffi; }

# Runs a command, unless it hangs.
bounded() { timeout "$deadline_s" "$@"; }
