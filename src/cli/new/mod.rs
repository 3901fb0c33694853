//! `tickwright new`

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use tickwright_data::Game;

use super::Output;

/// Each file of a new crate. The templates end in `.txt`, so that packaging does not take them for sources.
const CRATE_FILES: [(&str, &str); 7] = [
    ("Cargo.toml", include_str!("manifest.txt")),
    (".gitignore", "/target\n/.tickwright\n"),
    ("README.md", include_str!("readme.txt")),
    ("src/main.rs", include_str!("main.txt")),
    ("src/lib.rs", include_str!("lib.txt")),
    ("tests/bounties.rs", include_str!("test.txt")),
    ("game/bounties.csv", "\u{feff}unit,gold\nboar,5\nwolf,8\nbandit,20\nwarrior,50\n"),
];
/// Names that a crate cannot have: keywords, and names that Rust or Cargo already use.
const TAKEN_NAMES: &str = "tickwright std core alloc test build deps examples incremental \
    abstract as async await become box break const continue crate do dyn else enum extern false final fn for gen if \
    impl in let loop macro match mod move mut override priv pub ref return self static struct super trait true try \
    type typeof unsafe unsized use virtual where while yield";

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A folder that is new or empty
    dir: PathBuf,
    /// Write a crate that extends the game, with the game's files in its folder `game`
    #[arg(long)]
    rust: bool,
    /// Have the crate get Tickwright from this repository [default: the sources that this program was built from]
    #[arg(long, value_name = "URL", requires = "rust")]
    git: Option<String>,
}

pub(super) fn run(Arguments { dir, rust, git }: Arguments, output: Output) -> Result<()> {
    let shown = dir.display();
    let advice = if rust {
        let dependency = dependency(git);
        write_crate(&dir, &dependency).with_context(|| format!("{shown}: cannot write the crate"))?;
        format!(
            "Wrote a game's crate to {shown}, with `tickwright = {dependency}`. In that folder:\n  \
             cargo run --release -- serve --bots 10\n  cargo test"
        )
    } else {
        Game::write_built_in(&dir).with_context(|| format!("{shown}: cannot write the game"))?;
        format!(
            "Wrote the built-in game to {shown}. Serve it, and edit its tables while it runs:\n  \
             {} serve {shown} --bots 10",
            super::own_command()
        )
    };
    output.print(&serde_json::json!({ "folder": dir }), || vec![advice])
}

fn write_crate(folder: &Path, dependency: &toml::Value) -> Result<()> {
    fs::create_dir_all(folder)?;
    ensure!(fs::read_dir(folder)?.next().is_none(), "the folder is not empty");
    let name = crate_name(&folder.canonicalize()?);
    Game::write_built_in(&folder.join("game"))?;
    for (path, template) in CRATE_FILES.map(|(path, template)| (folder.join(path), template)) {
        fs::create_dir_all(path.parent().expect("it is in the folder"))?;
        fs::write(path, template.replace("{{name}}", &name).replace("{{dependency}}", &dependency.to_string()))?;
    }
    Ok(())
}

/// The folder's name, as far as Cargo and Rust allow it.
fn crate_name(folder: &Path) -> String {
    let name = folder.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let words: Vec<_> = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name = words.join("_");
    let is_allowed = name.starts_with(char::is_alphabetic) && TAKEN_NAMES.split(' ').all(|taken| taken != name);
    if is_allowed { name } else { [&["game"], &words[..]].concat().join("_") }
}

/// A crate should be built on the very code that wrote it: by version if that came from a registry, and else by path.
fn dependency(git: Option<String>) -> toml::Value {
    let sources = Path::new(env!("CARGO_MANIFEST_DIR"));
    // Packaging keeps the original manifest under this name.
    let is_checkout = sources.join("Cargo.toml").exists() && !sources.join("Cargo.toml.orig").exists();
    let (key, value) = match git {
        Some(url) => ("git", url),
        None if is_checkout => ("path", sources.display().to_string()),
        None => ("version", env!("CARGO_PKG_VERSION").into()),
    };
    toml::Table::from_iter([(key.into(), value.into())]).into()
}

#[test]
fn any_folder_gives_a_name_that_cargo_takes() {
    let names = ["My Game", "tank-wars", "3d", "test", "遊戲"].map(|folder| crate_name(folder.as_ref()));
    assert_eq!(names, ["my_game", "tank_wars", "game_3d", "game_test", "game"]);
}
