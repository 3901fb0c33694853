//! `tickwright lab`, as scripts call it.

use std::{fs, path::Path, process::Command};

use serde_json::{Value, json};
use tickwright::lab::Scene;

use crate::rig::*;

/// The exit code, stdout and stderr.
fn lab(folder: &Path, scene: &Path, options: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tickwright"));
    let output = command.current_dir(folder).arg("lab").arg(scene).args(options.split_whitespace()).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), stdout, stderr)
}

#[test]
fn it_reports_traces_and_draws_and_does_so_alike_every_time() {
    let folder = tempfile::tempdir().unwrap();
    let options = "--rtt 150 --jitter 15 --loss 5 --seeds 3 --json --trace trace --html page";
    let run = || {
        let (code, stdout, stderr) = lab(folder.path(), &path_of("frozen-no-grace"), options);
        assert_eq!(code, 0, "{stderr}");
        (stdout, fs::read_to_string(folder.path().join("trace")).unwrap())
    };
    let (stdout, trace) = run();
    assert!(run() == (stdout.clone(), trace.clone()));

    let report: Value = serde_json::from_str(&stdout).unwrap();
    assert_eq!(report["seeds"], 3);
    assert_eq!(report["actors"]["mage"]["correction_m"], json!({ "p50": 0.0, "p95": 0.0, "max": 0.0 }));
    assert!(report["actors"]["runner"]["correction_m"]["p50"].as_f64().unwrap() > 0.5);

    let lines: Vec<Value> = trace.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let runner = json!({ "at": [10.0, 10.0], "health": 800, "buffs": [], "resources": { "mana": 400 } });
    assert_eq!(lines[0]["units"]["runner"], runner);
    let damage = json!({ "type": "damage", "from": "mage", "to": "runner", "skill": "frostbolt", "amount": 82 });
    for view in ["server", "runner", "mage"] {
        let own: Vec<_> = lines.iter().filter(|line| line["view"] == view && line["seed"] == 3).collect();
        assert!((90..=91).contains(&own.len()) && own[0]["correction_m"].is_null() == (view == "server"));
        assert!(own.iter().any(|line| line["events"].as_array().unwrap().contains(&damage)));
    }
    assert!(fs::read_to_string(folder.path().join("page")).unwrap().contains("frozen-no-grace"));
}

#[test]
fn a_missing_scene_is_a_failure_and_no_seeds_a_wrong_call() {
    let (code, _, stderr) = lab(Path::new("."), Path::new("nowhere.toml"), "");
    assert!(code == 1 && stderr.starts_with("nowhere.toml: cannot be read"), "{stderr}");
    assert_eq!(lab(Path::new("."), &path_of("frozen"), "--seeds 0").0, 2);
}

const SCENE: &str = r##"seconds = 2
map = ["#.....", "......"]
[[actor]]
name = "ada"
unit = "mage"
at = [1.5, 1.5]
do = [{ ms = 0, cast = "frostbolt", target = "bob" }]
[[actor]]
name = "bob"
at = [4.5, 1.5]
[[gate]]
at = [3, 0]
size = [0.5, 2]
close_ms = 1000
"##;

#[test]
fn a_mistake_is_named_with_its_line() {
    for (right, wrong, message) in [
        ("seconds = 2", "seconds = -1", "1: -1 is not from 0 to 600"),
        ("seconds = 2", "secs = 2", "1: unknown field `secs`"),
        ("seconds = 2", "seconds = 2\ngame = \"nowhere\"", "2: nowhere"),
        (r##"["#.....", "......"]"##, r#""moon""#, "2: the game has no space `moon`"),
        ("#.....", "#...", "2: a map's rows are all as long"),
        ("\"ada\"", "\"\"", "3: name: must be 1 to 64 bytes long"),
        ("\"mage\"", "\"imp\"", "5: the units table has no `imp`"),
        ("[1.5, 1.5]", "[0.5, 0.5]", "6: `ada` would be in a wall"),
        ("[1.5, 1.5]", "[nan, 0.5]", "6: expected [x, y]"),
        ("cast =", "casts =", "7: unknown field `casts`"),
        ("frostbolt", "frostbot", "7: the skills table has no `frostbot`"),
        ("frostbolt", "charge", "7: `ada` does not have `charge`"),
        ("target = \"bob\"", "target = \"bib\"", "7: the scene has no actor `bib`"),
        (
            "target = \"bob\"",
            "target = \"wolf\"",
            "7: the scene has no actor `wolf`; the first monster of that kind is",
        ),
        ("target = \"bob\"", "target = \"wolv#1\"", "7: the units table has no `wolv`"),
        (", target = \"bob\"", "", "7: `frostbolt` needs a `target`"),
        (", cast = \"frostbolt\", target = \"bob\"", "", "7: nothing to do"),
        ("name = \"bob\"", "name = \"ada\"", "9: the name `ada` is taken"),
        ("[4.5, 1.5]", "[2, 1.5]", "10: `bob` would be in a wall, in an actor"),
        ("[0.5, 2]", "[0, 2]", "13: a gate is 0.1 to 5 m thick"),
        ("close_ms = 1000", "close_ms = 1000\nopen_ms = 1", "15: `open_ms` is before `close_ms`"),
    ] {
        let error =
            Scene::parse(&tickwright::App::default(), &SCENE.replace(right, wrong), Path::new("scene.toml"), None)
                .err()
                .expect(wrong);
        assert!(error.to_string().starts_with(&format!("scene.toml:{message}")), "{error}");
    }
}

#[test]
fn a_cast_can_be_cancelled_and_a_gate_opened() {
    let text = SCENE.replace("}]", "}, { ms = 200, cancel = true }]") + "open_ms = 1500";
    let scene = Scene::parse(&tickwright::App::default(), &text, Path::new("scene.toml"), None).unwrap();
    let take = scene.play(&<_>::default(), BAD, 1, Sampling::EveryTick).unwrap();
    assert!(take.has_event(EventKind::Stopped) && !take.has_event(EventKind::Cast));
    let closed_ms: Vec<u32> = take.view(SERVER_VIEW).filter(|it| !it.barriers.is_empty()).map(|it| it.ms).collect();
    assert!((1000..1050).contains(&closed_ms[0]) && (1500..1550).contains(closed_ms.last().unwrap()), "{closed_ms:?}");
}

#[test]
fn a_summon_is_numbered_from_one_and_a_monster_that_is_not_there_is_an_error() {
    let play = |target: &str| {
        let text = format!(
            r#"seconds = 2
            [[actor]]
            name = "ada"
            unit = "mage"
            at = [5, 5]
            do = [{{ ms = 0, cast = "silence", target = "{target}" }}, {{ ms = 1200, cast = "silence", target = "{target}" }}]
            [[actor]]
            name = "bob"
            unit = "healer"
            at = [9, 9]
            do = [{{ ms = 0, cast = "totem", point = [9, 5] }}]"#
        );
        let scene = Scene::parse(&<_>::default(), &text, Path::new("scene.toml"), None).unwrap();
        scene.play(&<_>::default(), Conditions::default(), 1, Sampling::EveryTick)
    };
    let take = play("totem#1").unwrap();
    assert!(take.event_ms("ada", EventKind::Refused).unwrap() < 1200);
    let events = take.view(SERVER_VIEW).flat_map(|line| &line.events);
    let buffs: Vec<_> = events.filter_map(|event| event.buff.as_deref().zip(event.to.as_deref())).collect();
    assert!(buffs.contains(&("silenced", "totem#1")), "{buffs:?}");

    let error = format!("{:#}", play("wolf#1").unwrap_err());
    assert_eq!(error, "scene: at 0 ms: there is no `wolf#1` to target: the map has 0 of that kind");
}
