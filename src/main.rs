//! The `tickwright` command, with the built-in rules.

fn main() -> std::process::ExitCode {
    tickwright::App::default().run()
}
