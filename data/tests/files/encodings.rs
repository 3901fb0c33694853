//! Tables in Unicode and in legacy encodings.

use encoding_rs::{BIG5, EUC_JP, EUC_KR, Encoding, GBK, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252};
use tickwright_data::{Errors, Game};

use crate::support::{assert_problems, assert_warnings, game, units};

fn saved_as(encoding: &'static Encoding, csv: &str, settings: &str) -> Result<Game, Errors> {
    game(&[("units.csv", &*encoding.encode(csv).0), ("game.toml", settings.as_bytes())])
}

#[test]
fn a_legacy_file_is_decoded_and_a_warning_says_as_what() {
    let saves = [
        (EUC_KR, "전사\n마법사\n늑대"),
        (EUC_JP, "戦士\nオオカミ"),
        (SHIFT_JIS, "戦士\n魔法使い"),
        (BIG5, "戰士\n法師\n寒冰箭"),
        (GBK, "战士\n法师\n寒冰箭\n冲锋"),
        (WINDOWS_1251, "воин\nволк"),
        (WINDOWS_1250, "żołnierz\nłucznik\nniedźwiedź"),
        (WINDOWS_1252, "guêpe\nhéros"),
    ];
    for (encoding, ids) in saves {
        let csv = format!("id\n{ids}");
        let loaded = saved_as(encoding, &csv, "").unwrap();
        assert_eq!(loaded.tables, units(&csv).unwrap().tables);
        let first = ids.lines().next().unwrap();
        assert_warnings(&loaded, &[&format!("units.csv: *as {}, which gives `{first}`", encoding.name())]);
    }
}

#[test]
fn the_settings_name_the_encoding_of_text_too_short_to_tell() {
    for (encoding, id) in [(EUC_KR, "곰"), (GBK, "狼"), (BIG5, "狼"), (EUC_JP, "犬"), (WINDOWS_1251, "я")] {
        let loaded = saved_as(encoding, &format!("id\n{id}"), &format!("encoding = '{}'", encoding.name())).unwrap();
        assert_eq!(loaded.settings.player_unit, id);
        assert_warnings(&loaded, &[]);
    }
    assert_problems(saved_as(GBK, "id\na", "encoding = 'klingon'"), &["game.toml:1: encoding: *such as"]);
    assert_problems(
        saved_as(WINDOWS_1252, "id\né\n", "encoding = 'euc-kr'"),
        &["units.csv: is not readable as EUC-KR"],
    );
}

#[test]
fn unicode_files_stay_unicode_whatever_the_settings_say() {
    let utf16: Vec<u8> = "\u{feff}id\n寒冰箭".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, warnings) in [(&*utf16, &[][..]), ("id\n寒冰箭".as_bytes(), &["units.csv: *as UTF-8"])] {
        let loaded = game(&[("units.csv", bytes), ("game.toml", b"encoding = 'windows-1251'")]).unwrap();
        assert_eq!(loaded.settings.player_unit, "寒冰箭");
        assert_warnings(&loaded, warnings);
    }
}

#[test]
fn the_tables_of_a_game_are_guessed_together() {
    let files = [("units.csv", "id,skills\n战士,盾\n法师,\n冲锋队长,\n寒冰射手,"), ("skills.csv", "id\n盾")];
    let loaded = game(&files.map(|(name, csv)| (name, GBK.encode(csv).0))).unwrap();
    assert!(loaded.tables.skills.find("盾").is_some());
}
