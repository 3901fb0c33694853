//! Reads the recipes of docs/skills.md as one game.

use std::{collections::BTreeMap, fs, sync::LazyLock};

use tickwright::data::Game;

const PAGE: &str = include_str!("../../../docs/skills.md");

/// What the scenes need besides the recipes.
const PROPS: &str = "
In `units`:
| id | health | mana | ai | skills |
| hero | 1000 | 100 | | |
| brute | 1000 | | brute | jab |
In `ai`:
| id | aggro_m |
| brute | 6 |
In `skills`:
| id | aim | range_m | cooldown_ms |
| jab | enemy | 1 | 500 |
| zap | enemy | 30 | |
| smite | enemy | 30 | |
| bolt | enemy | 30 | |
| blast | self | | |
In `effects`:
| group | do | who | area | amount | speed_mps | then |
| jab | damage | | | 5 | | |
| zap | damage | | | 10 | | |
| smite | damage | | | 1000 | | |
| bolt | projectile | | | | 20 | zap |
| blast | damage | all | circle 5 | 7 | | |
";

pub type Row = BTreeMap<String, String>;

/// Each row of some Markdown, with the name of its table.
pub fn rows_of(text: &str) -> Vec<(String, Row)> {
    let cells = |line: &str| Vec::from_iter(line.trim_matches('|').split('|').map(|cell| cell.trim().to_owned()));
    let (mut table, mut header, mut rows) = ("", None, Vec::new());
    for line in text.lines().filter(|line| !line.starts_with("|---")) {
        if let Some(name) = line.strip_prefix("In `").and_then(|rest| rest.strip_suffix("`:")) {
            (table, header) = (name, None);
        } else if line.starts_with('|') {
            match &header {
                None => header = Some(cells(line)),
                Some(header) => rows.push((table.into(), header.iter().cloned().zip(cells(line)).collect())),
            }
        }
    }
    rows
}

/// Each recipe's title and text.
pub fn recipes() -> impl Iterator<Item = (&'static str, &'static str)> {
    PAGE.split("\n## ").skip(1).map(|section| section.split_once('\n').unwrap())
}

pub static GAME: LazyLock<Game> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let mut tables = BTreeMap::<String, Vec<Row>>::new();
    for (table, row) in rows_of(PROPS).into_iter().chain(rows_of(PAGE)) {
        tables.entry(table).or_default().push(row);
    }
    for (table, rows) in tables {
        let columns = std::collections::BTreeSet::from_iter(rows.iter().flat_map(Row::keys));
        let line =
            |cell_of: &dyn Fn(&String) -> String| Vec::from_iter(columns.iter().map(|it| cell_of(it))).join(",") + "\n";
        let body = rows.iter().map(|row| line(&|column| format!("\"{}\"", row.get(column).map_or("", |it| it))));
        fs::write(folder.path().join(format!("{table}.csv")), line(&String::clone) + &String::from_iter(body)).unwrap();
    }
    let settings = PAGE.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    fs::write(folder.path().join("game.toml"), format!("player_unit = 'hero'\n{settings}")).unwrap();
    let ground = (".".repeat(40) + "\n").repeat(40);
    fs::create_dir(folder.path().join("maps")).unwrap();
    fs::write(folder.path().join("maps/town.map"), format!("type octile\nheight 40\nwidth 40\nmap\n{ground}")).unwrap();
    tickwright::App::default().game_in(folder.path()).unwrap()
});
