#!/usr/bin/env bash
# Serves generated games at the limits of docs/limits.md, edits them, and prints the longest tick of each step.
# Each case has a process of its own, so that its peak of memory is its own. Arguments go to `cargo test`.
set -euo pipefail
cd "$(dirname "$0")/.."

run() { cargo test --quiet "${build[@]}" --test soak -- --ignored "$@"; }
build=("${@:---release}")
status=0
for case in $(run --list limits:: | sed -n 's/: test$//p'); do
    run --nocapture --exact "$case" | grep '^limits' || status=1
done
exit $status
