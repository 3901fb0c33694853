//! A queue for the whole server, and trading: `cargo run --release --example arena -- serve`

mod rules;

fn main() -> std::process::ExitCode {
    rules::app().run()
}
