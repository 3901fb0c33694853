//! Rebuilds the crate when the built-in game is edited, which `include_dir!` cannot ask for on stable Rust.

fn main() {
    println!("cargo::rerun-if-changed=game");
}
