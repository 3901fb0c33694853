//! The tables that a game's code declares.

use serde::{Deserialize, Serialize};
use tickwright_data::{Errors, Extensions, Game, GroupName, RowName};

use crate::support::{assert_problems, assert_warnings, folder};

#[derive(Serialize, Deserialize)]
struct Recipe {
    id: String,
    makes: RowName<Item>,
    #[serde(default)]
    needs: Vec<RowName<Item>>,
    after: Option<RowName<Recipe>>,
}

#[derive(Serialize, Deserialize)]
struct Item {
    id: String,
    on_use: Option<GroupName>,
    #[serde(default)]
    weights: Vec<f32>,
    #[serde(default)]
    prices: Vec<u32>,
}

const RECIPES: &str = "id,makes,needs,after\nforge,sword,ore coal,smelt\nsmelt,ore";

fn load(recipes: &str, items: &str, effects: &str) -> Result<Game, Errors> {
    let mut extensions = Extensions::default();
    extensions.table::<Recipe>("recipes");
    extensions.table::<Item>("items");
    let files = [("units.csv", "id\nwolf"), ("recipes.csv", recipes), ("items.csv", items), ("effects.csv", effects)];
    Game::load_with(folder(&files).path(), &extensions)
}

#[test]
fn a_reference_must_name_a_row_of_its_table() {
    let items = "id\nsword\nore\ncoal";
    let game = load(RECIPES, items, "group").unwrap();
    let forge = &game.tables.own["recipes"].rows::<Recipe>().unwrap()[0];
    assert_eq!([&*forge.makes, &forge.needs[1], forge.after.as_ref().unwrap()], ["sword", "coal", "smelt"]);

    let expected = [
        "recipes.csv:2: makes: there is no row `swrod` in `items`; did you mean `sword`?",
        "recipes.csv:2: needs: there is no row `forge` in `items`",
        "recipes.csv:2: after: there is no row `ore` in `recipes`",
    ];
    assert_problems(load("id,makes,needs,after\nforge,swrod,ore forge,ore", items, "group"), &expected);
    assert_problems(load(RECIPES, "", "group"), &["items.csv: is empty"]);
}

#[test]
fn a_reference_to_a_table_that_is_not_declared_is_an_error() {
    let mut extensions = Extensions::default();
    extensions.table::<Recipe>("recipes");
    let folder = folder(&[("units.csv", "id\nwolf"), ("recipes.csv", "id,makes\nforge,sword")]);
    assert_problems(Game::load_with(folder.path(), &extensions), &["recipes.csv:2: makes: *Item`, but"]);
}

#[test]
fn a_group_that_only_an_own_table_names_is_in_use() {
    let game = load(RECIPES, "id,on_use\nsword,zap\nore\ncoal", "group,do\nzap,interrupt").unwrap();
    assert_warnings(&game, &[]);
}

#[test]
fn a_list_is_not_split_inside_its_numbers() {
    let with_ore = |header: &str, cell: &str| load("id,makes\na,ore", &format!("id;{header}\nore;{cell}"), "group");
    for (column, cell) in [("weights", "1,5 2,5"), ("weights", "0,5"), ("prices", "1,200 3,400")] {
        assert_problems(with_ore(column, cell), &[&format!("items.csv:2: {column}: a comma between digits")]);
    }
    for (column, cell) in [("weights", "1.5, 2"), ("prices", "1,2")] {
        assert_eq!(
            with_ore(column, cell).unwrap().tables.describe()["own"]["items"]["ore"][column][1].as_f64(),
            Some(2.0)
        );
    }
}
