//! The watcher on real files. Tests wait for reports and check their order, never their timing.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use tempfile::TempDir;
use tickwright_data::{Errors, Extensions, Game, Reloaded, Watcher};

use crate::support::{assert_problems, folder, layer, tileset, tmx};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

struct Watched {
    watcher: Watcher,
    reports: Receiver<Result<Reloaded, Errors>>,
    game: PathBuf,
    parent: TempDir,
}

fn wolf(health: u32) -> String {
    format!("id,health\nwolf,{health}\n")
}

impl Watched {
    fn start() -> Self {
        Self::with(&[])
    }

    fn with(files: &[(&str, String)]) -> Self {
        Self::with_extensions(files, &Extensions::default())
    }

    fn with_extensions(files: &[(&str, String)], extensions: &Extensions) -> Self {
        let parent = folder(&[&[("game/units.csv", wolf(1))], files].concat());
        let game = parent.path().join("game");
        let (sender, reports) = mpsc::channel();
        let running = Arc::new(Game::load_with(&game, extensions).unwrap());
        let watcher = Watcher::start(&game, running, move |report| _ = sender.send(report)).unwrap();
        Self { watcher, reports, game, parent }
    }

    fn save(&self, units: &str) {
        self.write("units.csv", units);
    }

    fn write(&self, path: &str, contents: &str) {
        let path = self.game.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    fn next(&self) -> Result<Reloaded, Errors> {
        self.reports.recv_timeout(PATIENCE).unwrap()
    }

    /// Skips the reports of the states on the way.
    fn next_changes(&self) -> Vec<String> {
        let mut changes = std::iter::repeat_with(|| self.next()).flatten().map(|reloaded| reloaded.changes);
        changes.find(|changes| !changes.is_empty()).unwrap()
    }
}

#[test]
fn each_good_save_is_the_base_of_the_next() {
    let watched = Watched::start();
    watched.save(&wolf(2));
    assert_eq!(watched.next_changes(), ["wolf.health 1 -> 2"]);
    fs::write(watched.game.join("new.tmp"), wolf(3)).unwrap();
    fs::rename(watched.game.join("new.tmp"), watched.game.join("units.csv")).unwrap();
    assert_eq!(watched.next_changes(), ["wolf.health 2 -> 3"]);
}

#[test]
fn a_mended_error_is_reported_though_nothing_changed() {
    let watched = Watched::start();
    watched.save(&wolf(0));
    assert_problems(watched.next(), &["units.csv:2: health: "]);
    watched.save(&wolf(1));
    assert!(std::iter::repeat_with(|| watched.next()).flatten().next().unwrap().changes.is_empty());
}

#[cfg(target_os = "linux")]
#[test]
fn a_valid_first_half_never_goes_live() {
    use std::io::Write;

    let watched = Watched::start();
    let mut file = fs::File::create(watched.game.join("units.csv")).unwrap();
    file.write_all(wolf(2).as_bytes()).unwrap();
    fs::write(watched.game.join("game.toml"), "").unwrap();
    assert!(watched.reports.recv_timeout(Duration::from_secs(1)).is_err());
    file.write_all(b"boar,5").unwrap();
    drop(file);
    assert_eq!(watched.next().unwrap().changes, ["units: added boar", "wolf.health 1 -> 2"]);
}

#[test]
fn it_follows_a_folder_that_is_replaced() {
    let watched = Watched::start();
    let replacements: [&dyn Fn(); 2] = [&|| fs::remove_dir_all(&watched.game).unwrap(), &|| {
        fs::rename(&watched.game, watched.parent.path().join("old")).unwrap()
    }];
    for (take_away, health) in replacements.into_iter().zip([2, 4]) {
        take_away();
        fs::create_dir(&watched.game).unwrap();
        for health in [health, health + 1] {
            watched.save(&wolf(health));
            assert_eq!(watched.next_changes(), [format!("wolf.health {} -> {health}", health - 1)]);
        }
    }
}

#[test]
fn dropping_it_ends_its_thread() {
    let Watched { watcher, reports, parent: _kept, .. } = Watched::start();
    drop(watcher);
    assert_eq!(reports.recv_timeout(PATIENCE), Err(RecvTimeoutError::Disconnected));
}

fn rocky_map(tileset: &str) -> String {
    tmx(&format!("<tileset firstgid='1' source='{tileset}'/>{}", layer("", "1,0,0,0,0,0,0,0")))
}

#[test]
fn maps_are_followed_from_the_making_of_their_folder_to_their_deletion() {
    let watched = Watched::start();
    watched.write("maps/field.tmx", &tmx(""));
    assert_eq!(watched.next_changes(), ["maps: changed field (walls)"]);
    watched.write("maps/town.tmx", &tmx(""));
    assert_eq!(watched.next_changes(), ["maps: added town"]);
    fs::remove_file(watched.game.join("maps/town.tmx")).unwrap();
    assert_eq!(watched.next_changes(), ["maps: removed town"]);
}

#[test]
fn a_tileset_outside_the_game_is_followed_even_before_it_exists() {
    let watched = Watched::start();
    watched.write("maps/field.tmx", &rocky_map("../../art/rocks.tsx"));
    assert_problems(watched.next(), &["field.tmx:2: *cannot be read"]);
    for collides in [false, true] {
        watched.write("../art/rocks.tsx", &tileset(collides));
        assert_eq!(watched.next_changes(), ["maps: changed field (walls)"]);
    }
}

#[test]
fn the_tilesets_of_the_running_maps_are_followed_from_the_start() {
    let watched = Watched::with(&[("game/maps/a.tmx", rocky_map("../rocks.tsx")), ("game/rocks.tsx", tileset(false))]);
    watched.write("rocks.tsx", &tileset(true));
    assert_eq!(watched.next_changes(), ["maps: changed a (walls)"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_newly_linked_tileset_that_is_still_open_holds_back_the_reload() {
    use std::io::Write;

    let watched = Watched::with(&[("game/maps/a.tmx", tmx(""))]);
    let mut file = fs::File::create(watched.game.join("maps/rocks.tsx")).unwrap();
    file.write_all(tileset(true).as_bytes()).unwrap();
    watched.write("maps/a.tmx", &rocky_map("rocks.tsx"));
    assert!(watched.reports.recv_timeout(Duration::from_secs(1)).is_err());
    drop(file);
    assert_eq!(watched.next().unwrap().changes, ["maps: changed a (walls)"]);
}

#[test]
fn a_panic_in_the_report_is_the_error_of_that_save() {
    let game = folder(&[("units.csv", wolf(1))]);
    let (sender, reports) = mpsc::channel();
    let report = move |outcome: Result<Reloaded, Errors>| {
        assert!(!outcome.as_ref().is_ok_and(|it| it.changes == ["wolf.health 1 -> 2"]), "no routes");
        sender.send(outcome).unwrap();
    };
    let _watcher = Watcher::start(game.path(), Arc::new(Game::load(game.path()).unwrap()), report).unwrap();
    fs::write(game.path().join("units.csv"), wolf(2)).unwrap();
    assert_problems(reports.recv_timeout(PATIENCE).unwrap(), &["game: a bug*no routes"]);
    fs::write(game.path().join("units.csv"), wolf(3)).unwrap();
    assert_eq!(reports.iter().flatten().next().unwrap().changes, ["wolf.health 1 -> 3"]);
}

#[test]
fn a_panic_in_compiling_is_the_error_of_that_save() {
    #[derive(serde::Deserialize, serde::Serialize)]
    struct Item {
        id: String,
        #[serde(deserialize_with = "share_of_100")]
        odds: u32,
    }
    fn share_of_100<'de, D: serde::Deserializer<'de>>(cell: D) -> Result<u32, D::Error> {
        serde::Deserialize::deserialize(cell).map(|one_in: u32| 100 / one_in)
    }
    let mut extensions = Extensions::default();
    extensions.table::<Item>("items");
    let watched = Watched::with_extensions(&[("game/items.csv", "id,odds\naxe,1".into())], &extensions);
    watched.write("items.csv", "id,odds\naxe,0");
    assert_problems(watched.next(), &["game: a bug*divide by zero"]);
    assert_problems(Game::load_with(&watched.game, &extensions), &["game: a bug*divide by zero"]);
    watched.write("items.csv", "id,odds\naxe,2");
    assert_eq!(watched.next_changes().len(), 1);
}

#[test]
fn a_reload_can_be_asked_for() {
    let watched = Watched::start();
    assert_eq!(watched.watcher.reload_now().recv_timeout(PATIENCE), Err(RecvTimeoutError::Disconnected));
    assert!(watched.reports.try_recv().unwrap().unwrap().changes.is_empty());
}

#[test]
fn a_folder_that_is_missing_at_the_start_is_read_once_it_is_there() {
    let saved = folder(&[("units.csv", wolf(1))]);
    let parent = tempfile::tempdir().unwrap();
    let running = Arc::new(Game::load(saved.path()).unwrap());
    let game = parent.path().join("game");
    let (sender, reports) = mpsc::channel();
    let _watcher = Watcher::follow(&game, move || running.clone(), move |report| _ = sender.send(report)).unwrap();
    fs::write(saved.path().join("units.csv"), wolf(2)).unwrap();
    fs::rename(saved.path(), &game).unwrap();
    assert_eq!(reports.recv_timeout(PATIENCE).unwrap().unwrap().changes, ["wolf.health 1 -> 2"]);
}

#[test]
fn a_write_that_is_never_closed_goes_live_and_holds_back_no_later_save() {
    use std::io::Write;

    let watched = Watched::start();
    let mut file = fs::File::create(watched.game.join("units.csv")).unwrap();
    file.write_all(wolf(2).as_bytes()).unwrap();
    assert_eq!(watched.next_changes(), ["wolf.health 1 -> 2"]);
    watched.write("game.toml", "grace_ms = 100");
    assert_eq!(watched.next_changes(), ["game.toml: grace_ms 250 -> 100"]);
}

/// Kubernetes links each file of a ConfigMap through `..data`, and swaps only that link.
#[cfg(unix)]
#[test]
fn a_table_is_followed_through_a_link_that_is_swapped_or_whose_file_is_edited() {
    use std::os::unix::fs::symlink;

    let watched = Watched::with(&[("game/..1/units.csv", wolf(2)), ("game/..2/units.csv", wolf(3))]);
    let link = |target: &str, name: &str| {
        symlink(target, watched.game.join("..new")).unwrap();
        fs::rename(watched.game.join("..new"), watched.game.join(name)).unwrap();
    };
    link("..1", "..data");
    link("..data/units.csv", "units.csv");
    assert_eq!(watched.next_changes(), ["wolf.health 1 -> 2"]);
    link("..2", "..data");
    assert_eq!(watched.next_changes(), ["wolf.health 2 -> 3"]);
    watched.write("..2/units.csv", &wolf(40));
    assert_eq!(watched.next_changes(), ["wolf.health 3 -> 40"]);
}
