//! `tickwright duel`, as a designer calls it.

use std::{fs, path::Path, process::Command};

use serde_json::{Value, json};

/// The exit code, stdout and stderr.
fn duel(folder: &Path, options: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tickwright"));
    let output = command.current_dir(folder).arg("duel").args(options.split_whitespace()).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), stdout, stderr)
}

fn report(folder: &Path, options: &str) -> Value {
    let (code, stdout, stderr) = duel(folder, &format!("{options} --json"));
    assert_eq!(code, 0, "{stderr}");
    serde_json::from_str(&stdout).unwrap()
}

/// Two versions of a game: the archer's shot does 10 in `old`, and 50 in `new`.
fn games() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (version, amount) in [("old", 10), ("new", 50)] {
        let game = folder.path().join(version);
        fs::create_dir(&game).unwrap();
        let files = [
            ("game.toml", "player_unit = 'archer'"),
            ("units.csv", "id,health,skills\narcher,100,shoot\nslinger,100,sling\ngambler,100,gamble\npost,100,"),
            (
                "skills.csv",
                "id,aim,range_m,cooldown_ms\nshoot,enemy,30,1000\nsling,enemy,30,1000\ngamble,enemy,30,1000",
            ),
            (
                "effects.csv",
                &format!("group,do,amount\nshoot,damage,{amount}\nsling,damage,25\ngamble,damage,\"random(1, 30)\""),
            ),
        ];
        files.iter().for_each(|(name, text)| fs::write(game.join(name), text).unwrap());
    }
    folder
}

#[test]
fn it_reports_the_winner_the_time_and_the_damage_of_each_skill() {
    let report = report(games().path(), "slinger post --game old --fights 20");
    let [slinger, post] = [0, 1].map(|team| &report["teams"][team]);
    assert_eq!((&slinger["wins"], &post["wins"], &report["draws"]), (&json!(20), &json!(0), &json!(0)));
    assert_eq!(slinger["skills"], json!([{ "skill": "sling", "casts": 4.0, "damage": 100.0, "healing": 0.0 }]));
    assert!((3.0..3.7).contains(&slinger["time_to_kill_s"]["p50"].as_f64().unwrap()), "{slinger}");
    assert!((0.83..0.85).contains(&slinger["win_rate"]["low"].as_f64().unwrap()), "{slinger}");
}

#[test]
fn equal_teams_win_equally_often_and_a_seed_gives_the_same_fights() {
    let folder = games();
    let play =
        |seed| report(folder.path(), &format!("gambler:2 gambler,gambler --game old --fights 400 --seed {seed}"));
    let first = play(1);
    let [a, b] = [0, 1].map(|team| first["teams"][team]["wins"].as_u64().unwrap());
    assert!(a + b > 300 && a.abs_diff(b) < 60, "{a} to {b}");
    assert!(first == play(1) && first != play(1000));
}

#[test]
fn it_compares_two_versions() {
    let (code, stdout, stderr) = duel(games().path(), "archer slinger --game new --compare old --fights 50");
    assert_eq!(code, 0, "{stderr}");
    assert!(stdout.contains("archer: wins 100.0%") && stdout.contains("before: wins 0.0%"), "{stdout}");
    assert!(stdout.contains("change: +100.0") && stdout.contains("more than chance"), "{stdout}");
}

#[test]
fn a_fight_that_nobody_can_win_is_a_draw() {
    assert_eq!(report(games().path(), "post post --game old --fights 3 --seconds 5")["draws"], 3);
}

#[test]
fn a_mistake_is_named() {
    let mistakes = [
        ("warior wolf", 1, "did you mean `warrior`"),
        ("warrior wolf:0", 2, "from 1 to 100"),
        ("warrior,, wolf", 2, "name is missing"),
        ("warrior wolf --level 1000", 1, "the level must be"),
        ("warrior wolf --compare nowhere", 1, "nowhere"),
    ];
    for (options, expected_code, words) in mistakes {
        let (code, _, stderr) = duel(Path::new("."), options);
        assert!(code == expected_code && stderr.contains(words), "{options}: {code}, {stderr}");
    }
}
