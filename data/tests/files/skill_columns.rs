//! Mistakes in the columns and tables for chains, fans, resources and relations.

use crate::support::{assert_problems, assert_warnings, game};

#[test]
fn a_column_that_its_row_cannot_use_is_named() {
    let effects = "group,do,area,amount,speed_mps,max_targets,once,from,count,spread_deg,pierce,resource,then
it,damage,,1,,3
it,dash,,,10,,yes
it,heal,,1,,,,place
it,projectile,,,10,,,,,60
it,damage,,1,,,,,,,2
it,mana,,1,,,,,,,,rge
it,damage,circle 3,1,,,,,,,,,it";
    let files =
        [("units.csv", "id,resource.rage\nman,100"), ("skills.csv", "id,range_m\nit,5"), ("effects.csv", effects)];
    let expected = [
        "effects.csv:2: area: *`max_targets` needs one",
        "effects.csv:3: once: *hits no unit",
        "effects.csv:4: from: is used only by",
        "effects.csv:5: spread_deg: needs a `count`",
        "effects.csv:6: pierce: *`damage`",
        "effects.csv:7: resource: *did you mean `rage`?",
        "effects.csv:8: then: ",
    ];
    assert_problems(game(&files), &expected);
}

#[test]
fn a_skills_formulas_must_be_ones_that_a_client_can_predict() {
    let skills =
        "id,aim,cost,when,range_m\na,self,\"random(1, 5)\"\nb,self,target.health\nc,point,,target.health > 5,5";
    let expected = [
        "skills.csv:2: cost: cannot use `random`",
        "skills.csv:3: cost: *has no value in this column",
        "skills.csv:4: when: *has no value with the aim `point`",
    ];
    assert_problems(game(&[("units.csv", "id\nman"), ("skills.csv", skills)]), &expected);
}

#[test]
fn relations_and_resources_may_not_contradict_themselves() {
    let files = [
        ("units.csv", "id,resource.rage\nman,100"),
        ("relations.csv", "team,other,relation\na,b,ally\nb,a,enemy\nc,c,enemy\nd,e,friendly"),
        ("resources.csv", "id,start\nrage,150%\nfury"),
    ];
    let expected = [
        "relations.csv:3: other: *have a row already",
        "relations.csv:4: other: is the same team",
        "relations.csv:5: relation: *ally, neutral, enemy",
        "resources.csv:2: start: *such as 50%",
        "resources.csv:3: id: resources are the `resource.NAME` columns",
    ];
    assert_problems(game(&files), &expected);
}

#[test]
fn a_misspelt_tag_and_an_unrelated_file_are_warned_of() {
    let files = [
        ("units.csv", "id,resist.frie,buffs\nman,50%,burn"),
        ("buffs.csv", "id,tags\nburn,fire"),
        ("relations.csv", "id,mother\nada,bea"),
    ];
    assert_warnings(
        &game(&files).unwrap(),
        &["relations.csv: is ignored", "units.csv:1: resist.frie: *did you mean `fire`?"],
    );
}

#[test]
fn a_team_that_is_one_letter_from_a_known_one_is_warned_of() {
    let files = [("units.csv", "id\nman"), ("relations.csv", "team,other,relation\nguards,player,ally")];
    assert_warnings(&game(&files).unwrap(), &["relations: no map has a team named `player`; did you mean `players`?"]);
}

#[test]
fn a_row_that_can_never_have_a_target_is_warned_of() {
    let files = [
        ("units.csv", "id\nman"),
        ("skills.csv", "id,aim\njab,direction"),
        ("effects.csv", "group,do,amount\njab,damage,1"),
    ];
    assert_warnings(
        &game(&files).unwrap(),
        &["skills.csv:2: id: the aim `direction` gives its `damage` row no living target*"],
    );
}

#[test]
fn an_unknown_function_is_answered_with_those_that_there_are() {
    let files = [("units.csv", "id\nman"), ("effects.csv", "group,do,amount\njab,damage,sqrt(4)")];
    assert_problems(game(&files), &["effects.csv:2: amount: unknown function `sqrt`*min"]);
}

#[test]
fn rows_that_would_never_end_or_starve_their_cast_and_hidden_names_are_refused() {
    let effects =
        "group,do,area,speed_mps,once,pierce,unit,count,then\na,projectile,circle 5,9,yes,1,,,a\nb,summon,,,,,man,13";
    let files = [("units.csv", "id,attr.rage,resource.rage,resource.level\nman"), ("effects.csv", effects)];
    let expected = [
        "effects.csv:2: then: *",
        "effects.csv:3: count: *12",
        "units.csv:1: resource.level: *rename the resource",
        "units.csv:1: resource.rage: *rename the resource",
    ];
    assert_problems(game(&files), &expected);
}
