#!/usr/bin/env bash
# Times a client's frame from Rust, C, C# and JavaScript, one after another, with 100 bots walking in view.
# A frame sets the input, updates, and reads every unit and event. It needs what web/check does.
# Each waits for its next frame by spinning, and then by sleeping, after which the caches are cold.
set -euo pipefail
cd "$(dirname "$0")/.."

source benches/serve.sh
source client/dotnet/rig.sh
cargo rustc --quiet --release -p tickwright-ffi --crate-type cdylib
cargo bench --quiet -p tickwright-client --bench frame --no-run
cc -O2 -I client/ffi/include client/ffi/benches/frame.c -o target/release/frame-c -L target/release -ltickwright_ffi
client/js/build >&2
CHROMIUM=$(command -v "${CHROMIUM:-chromium}")
export CHROMIUM LD_LIBRARY_PATH=$PWD/target/release

# Two cells of the interest grid each way, so that nobody walks out of view.
open_map 62 >target/frame.map
serve --map target/frame.map
start_bots 100 --seconds 3600 >/dev/null
{
    echo "from waiting units mean_us median_us p99_us"
    for waiting in spin sleep; do
        cargo bench --quiet -p tickwright-client --bench frame -- "$listen" "$waiting"
        target/release/frame-c "$listen" "$waiting"
        dotnet "$(program Bench)" "$listen" "$waiting"
        node web/frame-bench.js "$listen" "$waiting"
    done
} | xargs printf '%-5s %8s %6s %8s %10s %8s\n' || status=$?
kill "$bots"
exit "${status:-0}"
