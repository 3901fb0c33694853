//! A game's own tables and `do` words, as a designer meets them.

use std::{fs, path::Path, sync::mpsc};

use serde_json::json;
use tickwright::{
    data::{Game, Watcher},
    prelude::*,
};

use crate::{on_team, seconds};

#[derive(Serialize, Deserialize)]
enum Rarity {
    Common,
    VeryRare,
}

#[derive(Serialize, Deserialize)]
struct Relic {
    id: String,
    price: u16,
    weight_kg: f32,
    rarity: Rarity,
    buff: Option<BuffName>,
    #[serde(default)]
    is_cursed: bool,
    #[serde(default)]
    offsets: Vec<i8>,
}

#[derive(Resource, Default, Serialize, Deserialize)]
struct Appraisals(Vec<(Option<UnitId>, f64)>);

fn appraise(In(row): In<Performed>, relics: Rows<Relic>, mut appraisals: ResMut<Appraisals>) {
    appraisals.0.push((row.target, row.amount + f64::from(relics.find("crown").unwrap().price)));
}

fn app() -> App {
    App::default().table::<Relic>("relics").resource::<Appraisals>().effect("appraise", appraise)
}

const RELICS: &str = "id,price,weight_kg,rarity\ncrown,100,1,common\n";

fn folder(relics: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("units.csv", "id,skills,attr.power\nseer,glance survey,7\n"),
        ("skills.csv", "id,aim,range_m\nglance,point,100\nsurvey,self,\n"),
        ("effects.csv", "group,do,area,amount\nglance,Appraise,,2 * caster.power\nsurvey,appraise,circle 5,1\n"),
        ("buffs.csv", "id\nblessed\n"),
        ("relics.csv", relics),
    ];
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

fn errors(folder: &Path) -> Vec<String> {
    app().game_in(folder).unwrap_err().to_string().lines().map(String::from).collect()
}

#[test]
fn a_table_is_read_as_a_spreadsheet_saves_it() {
    let text = "\u{feff}Relics of the realm\r\nID;Weight kg;Price;Rarity;Buff;Is cursed;Offsets;#note\r\n\
        crown;1,5;250;very rare;blessed;YES;-1 2;heavy\r\n# for later\r\nring;0,25;3;Common;;;;\r\n";
    let described = app().game_in(folder(text).path()).unwrap().tables.describe();
    let crown = json!({ "id": "crown", "price": 250, "weight_kg": 1.5, "rarity": "VeryRare", "buff": "blessed",
        "is_cursed": true, "offsets": [-1, 2] });
    assert_eq!(described["own"]["relics"]["crown"], crown);
    assert_eq!(described["own"]["relics"]["ring"]["weight_kg"], 0.25);
    assert_eq!(described["effects"]["glance"][0]["do"], "appraise");
}

#[test]
fn every_mistake_is_listed_with_its_place() {
    let text =
        "id,price,weight_kg,rarity,buff,offsets\ncrown,70000,heavy,comon,blesed,1 300\ncrown,1.5,1,common\nring,1,1\n";
    let (folder, has) = (folder(text), |errors: &[String], words: &[&str]| {
        assert!(errors.iter().any(|error| words.iter().all(|word| error.contains(word))), "{words:?}: {errors:#?}")
    });
    let found = errors(folder.path());
    for words in [
        ["relics.csv:2", "price", "from 0 to 65535"],
        ["relics.csv:2", "weight_kg", "heavy"],
        ["relics.csv:2", "rarity", "did you mean `Common`"],
        ["relics.csv:2", "buff", "did you mean `blessed`"],
        ["relics.csv:2", "offsets", "not 300"],
        ["relics.csv:3", "price", "whole number"],
        ["relics.csv:3", "id", "duplicate of line 2"],
        ["relics.csv:4", "rarity", "is missing"],
    ] {
        has(&found, &words);
    }
    assert_eq!(found.len(), 8, "{found:#?}");

    fs::remove_file(folder.path().join("relics.csv")).unwrap();
    fs::write(folder.path().join("effects.csv"), "group,do\nglance,apraise\nsurvey,appraise\n").unwrap();
    has(&errors(folder.path()), &["the table `relics` is missing"]);
    has(&errors(folder.path()), &["effects.csv:2", "did you mean `appraise`"]);
    assert!(Game::load(folder.path()).unwrap_err().to_string().contains("`appraise` is not one of"));
}

#[test]
fn a_save_is_played_at_once_and_recovered_with_the_world() {
    let folder = folder(RELICS);
    let mut harness = Harness::with_store(&app(), app().game_in(folder.path()).unwrap(), 1);
    let [ada, bob] =
        [("ada", "red"), ("bob", "blue")].map(|it| harness.join(on_team(it.0, it.1), Conditions::default()));
    let bob = harness.players[bob].unit();
    let near_cm = (harness.players[ada].client.own().unwrap().at_m * 100.0).as_ivec2();
    harness.command("bob", Command::Teleport(bob, near_cm)).unwrap();
    let cast = |harness: &mut Harness, skill, target| {
        let client = &mut harness.players[ada].client;
        let skill = client.skill(skill).unwrap();
        client.cast(skill, target);
        harness.run(seconds(2));
    };
    cast(&mut harness, "glance", Target::Point(near_cm.as_vec2() / 100.0));
    harness.crash(0.0);
    harness.run(seconds(4));

    let (saves, saved) = mpsc::channel();
    let _watcher = Watcher::start(folder.path(), harness.server.content().game.clone(), move |it| drop(saves.send(it)));
    fs::write(folder.path().join("relics.csv"), RELICS.replace("100", "500") + "ring,1,1,common\n").unwrap();
    let reloaded = saved.recv_timeout(seconds(60)).unwrap().unwrap();
    assert_eq!(reloaded.changes, ["relics: crown.price 100 -> 500", "relics: added ring"]);
    harness.reload(reloaded.game);
    harness.run(seconds(1));
    cast(&mut harness, "survey", Target::Own);
    assert_eq!(harness.players[ada].client.tables().unwrap().own["relics"].rows::<Relic>().unwrap()[0].price, 500);

    harness.crash(0.0);
    let appraisals = &harness.server.spaces().next().unwrap().world().resource::<Appraisals>().0;
    assert_eq!(appraisals[..], [(None, 114.0), (Some(bob), 501.0)]);
}

#[test]
fn check_prints_warnings_and_succeeds() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("units.csv"), "id\nwolf").unwrap();
    fs::write(folder.path().join("effects.csv"), "group,do\nbite,interrupt").unwrap();
    let check = |options: &[&str]| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_tickwright"));
        let output = command.arg("check").arg(folder.path()).args(options).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let message = "no skill, buff, unit, `then` or `else` runs the group `bite`";
    assert!(check(&[]).starts_with(&format!("warning: effects.csv:2: group: {message}\n")));
    let printed: serde_json::Value = serde_json::from_str(&check(&["--json"])).unwrap();
    assert_eq!(
        printed["warnings"],
        json!([{ "file": "effects.csv", "line": 2, "column": "group", "message": message }])
    );
}
