#![no_main]

use tickwright_fuzz::{server_datagrams as target, sow};

libfuzzer_sys::fuzz_target!(init: sow(env!("CARGO_BIN_NAME"), target::seeds, target::run), |input: &[u8]| {
    target::run(input);
});
