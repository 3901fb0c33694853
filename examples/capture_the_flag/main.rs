//! Capture the flag, in rounds: `cargo run --release --example capture_the_flag -- serve --bots 5`

mod rules;

fn main() -> std::process::ExitCode {
    rules::app().run()
}
