//! Formulas, from a cell to a value.

use tickwright_data::{Action, Errors, Formula, Game, Party, Stat, Variable};

use crate::support::{assert_problems, game};

fn with_amount(delimiter: char, amount: &str) -> Result<Game, Errors> {
    let effects = format!("group{delimiter}do{delimiter}amount\na{delimiter}damage{delimiter}\"{amount}\"");
    game(&[("units.csv", "id,attr.Power,attr.力量\nwolf"), ("buffs.csv", "id\nRot"), ("effects.csv", &effects)])
}

fn formula(delimiter: char, amount: &str) -> Formula {
    let tables = with_amount(delimiter, amount).unwrap().tables;
    let Action::Damage { amount } = &tables.groups.iter().next().unwrap().1.rows[0].action else { panic!() };
    amount.clone()
}

fn read(variable: Variable) -> f64 {
    match variable {
        Variable::Dealt => 10.0,
        Variable::Of(Party::Caster, Stat::Attribute(id)) => [70.0, 7.0][id.0 as usize],
        Variable::Of(Party::Target, Stat::Health) => 30.0,
        Variable::Of(Party::Target, Stat::MaxHealth) => 120.0,
        Variable::Of(Party::Target, Stat::Stacks(_)) => 3.0,
        Variable::Of(Party::Caster, Stat::Mana) => f64::NAN,
        Variable::Of(Party::Caster, Stat::Level) => f64::INFINITY,
        other => panic!("{other:?}"),
    }
}

#[test]
fn formulas_follow_arithmetic() {
    let cases = [
        ("40 + 0.5 * caster.power", 75.0),
        ("CASTER.POWER - caster.力量 - Dealt", 53.0),
        ("dealt - 3 + 2", 9.0),
        ("100 / dealt * 2 / 4", 5.0),
        ("-dealt * -(1 + 2) - -1", 31.0),
        ("50% * dealt + 1e1", 15.0),
        ("（２＋dealt）×２", 24.0),
        ("target.health / target.max_health < 30 %", 1.0),
        ("(dealt >= 10) + (dealt > 10) + (dealt <= 9) + (dealt = 10) + (dealt == 1) + (dealt <> 1) + (1 != 1)", 3.0),
        ("1 + 1 > 1 + 2", 0.0),
        ("2 * target.Buff.Rot", 6.0),
        ("MAX(0,dealt - 15) + min (2,3)", 2.0),
        ("-min(max(1, dealt) + 1, max(2, min(3, dealt)) * 2) * 3", -18.0),
        ("1,200 + dealt", 1_210.0),
    ];
    for (text, value) in cases {
        assert_eq!(formula(',', text).evaluate(read), value, "{text}");
    }
}

#[test]
fn values_are_always_finite() {
    let cases = [
        ("5 + dealt / 0", 5.0),
        ("0 / 0", 0.0),
        ("1e308 * dealt", f64::MAX),
        ("-1e308 * dealt", f64::MIN),
        ("caster.level - caster.level + 1", 1.0),
        ("caster.mana + 1", 1.0),
    ];
    for (text, value) in cases {
        assert_eq!(formula(',', text).evaluate(read), value, "{text}");
    }
}

#[test]
fn decimal_commas_give_the_same_formula() {
    let clean = formula(',', "max(0.5, 0.25 * dealt) + 1.5");
    for text in ["max(0,5; 0,25 * dealt) + 1,5", "MAX(0,5, 25%*dealt)+1.5"] {
        assert_eq!(formula(';', text), clean, "{text}");
    }
    assert_problems(with_amount(';', "1.200 * dealt"), &["effects.csv:2: amount: *ambiguous"]);
}

#[test]
fn the_largest_formula_evaluates_after_bincode() {
    let largest = formula(',', &format!("{}dealt{}{}", "(".repeat(16), ")".repeat(16), " + dealt".repeat(31)));
    let config = bincode::config::standard();
    let bytes = bincode::serde::encode_to_vec(&largest, config).unwrap();
    assert_eq!(bincode::serde::decode_from_slice::<Formula, _>(&bytes, config).unwrap().0.evaluate(read), 320.0);
}

#[test]
fn mistakes_are_named() {
    let cases = [
        ("caster.powr", "unknown name `caster.powr`; did you mean `caster.power`?"),
        ("taget.health", "*`target.health`"),
        ("2 * power", "*`caster.power`"),
        ("delt", "*`dealt`"),
        ("target.buff.rot", "there is no buff `rot`*`Rot`"),
        ("* 2 3", "lacks a value before `*"),
        ("2 dealt", "lacks an operator"),
        ("2 +", "lacks a value at its end"),
        ("()", "lacks a value"),
        ("(1", "*never closes"),
        ("1)", "*closes nothing"),
        ("min(1)", "*take two values"),
        ("min(1, 2, 3)", "*take two values"),
        ("min", "lacks a `(`"),
        ("2 ^ 3", "cannot be read from `^ 3` on"),
        ("1e999 + 1", "`1e999` is not a number"),
        (&format!("{}1{}", "(".repeat(17), ")".repeat(17)), "*16 deep"),
        (&format!("1{}", "+1".repeat(32)), "*32 numbers"),
        (&"-".repeat(2_000), "is longer than"),
    ];
    for (text, problem) in cases {
        assert_problems(with_amount(',', text), &[&format!("effects.csv:2: amount: {problem}")]);
    }
}

#[test]
fn random_gives_each_whole_number_of_its_range_an_equal_part() {
    for text in ["random(4, 6)", "RANDOM(6;4)", "random(dealt * 0.44, max(1,6))"] {
        let rolled = [0.0, 0.33, 0.34, 0.66, 0.67, 1.0].map(|share| formula(',', text).roll(read, || share));
        assert_eq!(rolled, [4.0, 4.0, 5.0, 5.0, 6.0, 6.0], "{text}");
    }
    assert_eq!(formula(',', "random(40,60) + dealt").evaluate(read), 60.0);
    assert_eq!(formula(',', "random(40, 60) - random(1, dealt)").bounds(read), (30.0, 59.0));
}

#[test]
fn each_random_draws_once_and_nothing_else_draws() {
    let mut shares = [0.0, 1.0, 1.0, 1.0].into_iter();
    let dice = formula(',', "random(1, 6) + 10 * random(1, 6) + 100 * random(0, random(1, 3))");
    assert_eq!(dice.roll(read, || shares.next().unwrap()), 361.0);
    let fixed = formula(',', "dealt * 2");
    assert_eq!(fixed.roll(read, || shares.next().unwrap()), 20.0);
    assert_eq!([dice.is_random(), fixed.is_random()], [true, false]);
    assert_problems(with_amount(',', "dealt * random(0.8, 1.2)"), &["effects.csv:2: amount: *whole numbers"]);
}

#[test]
fn a_range_is_refused_with_a_formula_that_gives_it() {
    let ranges = ["40-60", "40 - 60", "40–60", "40—60", "40~60", "４０～６０", "40 to 60", "40..60", "60~40"];
    for text in ranges.into_iter().chain(["(40 - 60) * 2", "40-60 + dealt", "dealt + 40-60"]) {
        assert_problems(with_amount(',', text), &["effects.csv:2: amount: *`random(40, 60)`"]);
    }
    assert_problems(with_amount(';', "10%-12,5%"), &["effects.csv:2: amount: *`random(100, 125) / 1000`"]);
    assert_eq!(formula(';', "random(100, 125) / 1000").bounds(read), (0.1, 0.125));
}

#[test]
fn subtraction_is_no_range() {
    let cases = [("60-40", 20.0), ("1-30%", 0.7), ("2*40-60", 20.0), ("40-60/2", 10.0), ("dealt-1-2", 7.0)];
    for (text, value) in cases.into_iter().chain([("dealt + 3 - 5", 8.0), ("100-20-5", 75.0), ("10/4", 2.5)]) {
        assert_eq!(formula(',', text).evaluate(read), value, "{text}");
    }
}

#[test]
fn what_a_spreadsheet_made_a_date_is_refused() {
    for text in ["2024-06-04", "6/4/2024", "6/4/24", "04/06", "24-06-04", "4-Jun", "Apr-60", "04. Jun", "6月4日"] {
        assert_problems(with_amount(',', text), &["effects.csv:2: amount: *a date"]);
    }
}

#[test]
fn a_formula_without_names_keeps_to_the_range_of_its_column() {
    assert_problems(with_amount(',', "10 * 4 - 60"), &["effects.csv:2: amount: must be from 0*-20"]);
}
