//! The usual command line, with the yard's own types.

mod rules;

fn main() -> std::process::ExitCode {
    rules::app().run()
}
