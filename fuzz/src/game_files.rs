//! A game's folder with one table or game.toml replaced, and maps of each format.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

use tickwright::{
    data::{Game, Map, UnitRow},
    net::Content,
    prelude::*,
    sim::Terrain,
};

use crate::{ROOT, pick};

/// The first byte of an input says which of these the rest is.
const FILES: [&str; 12] = [
    "ai.csv",
    "buffs.csv",
    "effects.csv",
    "levels.csv",
    "relics.csv",
    "skills.csv",
    "tactics.csv",
    "units.csv",
    "game.toml",
    "yard.tmx",
    "yard.tmj",
    "yard.map",
];
/// Indexing a larger map is slow, and no more telling.
const INDEXED_TILES_MAX: i32 = 10_000;

const RELICS: &str = "id,price,weight,buffs,grade,at,is_rare\ncrown,-3,1.5,slowed rolling,fine,1 2,yes\n";

/// A row of a game's own table.
#[derive(Serialize, Deserialize)]
struct Relic {
    id: String,
    price: i64,
    weight: Option<f64>,
    buffs: Vec<BuffName>,
    grade: Grade,
    at: (u8, f32),
    is_rare: bool,
}

#[derive(Serialize, Deserialize)]
enum Grade {
    Plain,
    Fine,
}

/// The built-in game on tiny maps, with the sample maps in a folder that it does not read.
static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let (folder, samples) = (Path::new(ROOT).join("target/game"), Path::new(ROOT).join("samples"));
    let make = || {
        fs::create_dir_all(&folder)?;
        fs::remove_dir_all(&folder)?;
        Game::write_built_in(&folder)?;
        fs::write(folder.join("relics.csv"), RELICS)?;
        for entry in fs::read_dir(folder.join("maps"))?.collect::<Result<Vec<_>, _>>()? {
            fs::remove_file(entry.path())?;
            fs::copy(samples.join("yard.map"), entry.path().with_extension("map"))?;
        }
        fs::create_dir(folder.join("samples"))?;
        fs::read_dir(&samples)?.try_for_each(|entry| {
            let entry = entry?;
            fs::copy(entry.path(), folder.join("samples").join(entry.file_name())).map(drop)
        })
    };
    make().expect("the game's folder can be written");
    folder
});

pub fn run(input: &[u8]) -> bool {
    let Some((&file, bytes)) = input.split_first() else { return false };
    let path = path(FILES[usize::from(file) % FILES.len()]);
    let original = fs::read(&path).expect("the file is there");
    fs::write(&path, bytes).expect("the file can be written");
    let game = match Map::is_map_file(&path) {
        true => links_only_samples(bytes).then(|| Map::load(&path).map(index)),
        false => Some(App::default().table::<Relic>("relics").effect("bless", |_: In<Performed>| {}).game_in(&FOLDER)),
    };
    fs::write(&path, original).expect("the file can be written");
    game.is_some_and(|game| game.map(send).map_err(|errors| errors.to_string()).is_ok())
}

pub fn seeds() -> Vec<Vec<u8>> {
    (0..).zip(FILES).map(|(index, name)| pick(index, &fs::read(path(name)).expect("the file is there"))).collect()
}

fn path(name: &str) -> PathBuf {
    FOLDER.join(if Map::is_map_file(name.as_ref()) { "samples" } else { "" }).join(name)
}

/// A map can name any file as a tileset or a template, and the fuzzer is to read none but its own.
fn links_only_samples(map: &[u8]) -> bool {
    let text = String::from_utf8_lossy(map);
    let names_only = |key: &str, file: &str| {
        let endings = [format!("=\"{file}\""), format!("\":\"{file}\"")];
        text.split(key).skip(1).all(|rest| endings.iter().any(|ending| rest.starts_with(ending)))
    };
    // UTF-16 and JSON's escapes could spell a key in another way.
    let is_plain = !text.contains('\0') && !text.contains("\\u");
    is_plain && names_only("source", "tiles.tsx") && names_only("template", "camp.tx")
}

fn index(map: Map) -> Game {
    let game = Game::new(vec![UnitRow::new("man")]).with_map("yard", map);
    let map = &game.spaces[0].map;
    if map.size_tiles().element_product() <= INDEXED_TILES_MAX {
        Terrain::new(map.clone());
    }
    game
}

/// Whatever compiles has to reach clients unchanged.
fn send(game: Game) {
    let (content, bytes) = Content::encode(Arc::new(game), Arc::default());
    assert!(Content::decode(content.hash, &bytes).expect("a client can read it").game == content.game);
}
