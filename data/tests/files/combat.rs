//! The `skills`, `effects` and `buffs` tables, and the references between tables.

use std::fmt::Write;

use serde_json::json;
use tickwright_data::{Action, Errors, GROUP_DEPTH_MAX, GROUP_ROWS_MAX, Game, PROBLEMS_MAX, Who};

use crate::support::{assert_problems, assert_warnings, game, units};

const UNITS: (&str, &str) = ("units.csv", "id,attr.power\nwolf,5");

fn effects(csv: &str) -> Result<Game, Errors> {
    game(&[UNITS, ("buffs.csv", "id\nfrozen"), ("effects.csv", csv)])
}

/// Groups `g1` to `gN`, each of which runs the next.
fn chain(groups: usize, last_then: &str) -> String {
    let links: String = (1..groups).map(|group| format!("g{group},interrupt,g{}\n", group + 1)).collect();
    format!("group,do,then\n{links}g{groups},interrupt,{last_then}")
}

#[test]
fn every_column_is_read() {
    let skills = "id,aim,range_m,cast_ms,recovery_ms,cooldown_ms,gcd_ms,charges,cost,channel_ms,every_ms,speed,animation\n\
                  a,Enemy,7.5,1,2,3,4,5,6,700,70,50%,wave\nb";
    let effects = "group,do,who,area,amount,chance,even,else,delay_ms,every_ms,duration_ms,then,client.fx\n\
                   a,HEAL,Ａｌｌｉｅｓ,Cone 2.5 90,5,25%,YES,b,10,20,30,c,glow\nb,interrupt\nc,interrupt";
    let buffs = "id,duration_ms,control,speed,stacks,shield,grace_ms,attr.power,times.power,swaps,every_ms,\
                 on_tick,on_end,on_cast,on_hit,on_hurt\n\
                 x,900,Stun|root,1.5,3,2*caster.power,0,4,110%,a > b b>a,100,a,b,c,a,b";
    let files = [UNITS, ("skills.csv", skills), ("effects.csv", effects), ("buffs.csv", buffs)];
    let tables = game(&files).unwrap().tables.describe();
    let skill = json!({
        "level": 1,
        "aim": "enemy", "range_m": 7.5, "cast_ms": 1, "recovery_ms": 2, "cooldown_ms": 3, "gcd_ms": 4, "charges": 5,
        "cost": 6, "channel_ms": 700, "every_ms": 70, "speed": 0.5, "animation": "wave",
    });
    let effect = json!({
        "do": "heal", "who": "allies", "area": "cone 2.5 90", "amount": 5, "chance": 0.25, "even": true, "else": "b",
        "delay_ms": 10, "every_ms": 20, "duration_ms": 30, "then": "c", "client.fx": "glow",
    });
    let buff = json!({
        "duration_ms": 900, "control": ["root", "stun"], "speed": 1.5, "stacks": 3, "shield": "2 * caster.power",
        "grace_ms": 0, "attr.power": 4, "times.power": 1.1, "swaps": ["a>b", "b>a"], "every_ms": 100,
        "on_tick": "a", "on_end": "b", "on_cast": "c", "on_hit": "a", "on_hurt": "b",
    });
    assert_eq!([&tables["skills"]["a"], &tables["effects"]["a"][0], &tables["buffs"]["x"]], [&skill, &effect, &buff]);
}

#[test]
fn effects_have_defaults_and_keep_their_order() {
    let csv = "group;do;who;area;distance_m;speed_mps;duration_ms\n\
               a;projectile;target;;;25\nb;dispel\na;knockback;;circle 2,5;3\na;wall;;line 6 0,5;;;4000\na;dash;self";
    let tables = effects(csv).unwrap().tables;
    let rows = &tables.groups[tables.groups.find("a").unwrap()].rows;
    let expected = [
        (Action::Projectile { speed_cm_per_s: 2_500, distance_cm: None }, Who::Target, false),
        (Action::Knockback { speed_cm_per_s: 2_000, distance_cm: 300 }, Who::Enemies, true),
        (Action::Wall { length_cm: 600, width_cm: 50 }, Who::Target, false),
        (Action::Dash { speed_cm_per_s: 2_000, distance_cm: None }, Who::Caster, false),
    ];
    assert_eq!(Vec::from_iter(rows.iter().map(|row| (row.action.clone(), row.who, row.area.is_some()))), expected);
}

#[test]
fn each_wrong_effect_has_one_problem() {
    let cases = [
        ("do", "damge", "do: *did you mean `damage`"),
        ("amount", "5", "do: is missing"),
        ("do", "damage", "amount: is missing"),
        ("do,amount", "heal,-5", "amount: must be from 0"),
        ("do,amount,buff", "damage,5,frozen", "buff: is not used by `damage`"),
        ("do,buff", "buff,frozn", "buff: *`frozen`"),
        ("do,unit", "summon,Wolf", "unit: *`wolf`"),
        ("do", "projectile", "speed_mps: is missing"),
        ("do", "knockback", "distance_m: is missing"),
        ("do,speed_mps", "dash,501", "speed_mps: must be from 0.1 to 500"),
        ("do,distance_m", "blink,201", "distance_m: must be from 0.01 to 200"),
        ("do,area,who", "blink,circle 2,self", "area: is not used by `blink`"),
        ("do,area", "interrupt,cone 2", "area: must be `circle"),
        ("do,area", "interrupt,cone 2 361", "area: the angle must be from 1 to 360"),
        ("do,area,duration_ms", "wall,circle 2,5", "area: must be `line"),
        ("do,area,duration_ms", "wall,line 51 1,5", "area: the wall's length*50"),
        ("do,area", "wall,line 5 1", "duration_ms: is missing"),
        ("do,who", "interrupt,allies", "who: must be `target` or `self`"),
        ("do,who,area", "interrupt,target,circle 1", "who: must be `enemies`"),
        ("do,who,speed_mps", "projectile,self,5", "who: must be `enemies`"),
        ("do,chance,even", "interrupt,25,yes", "chance: must be from 0 to 1"),
        ("do,even", "interrupt,1", "even: *without a `chance`"),
        ("do,else", "interrupt,other", "else: *without a `chance`"),
        ("do,then", "interrupt,othr", "then: *`other`"),
        ("do,chance,else", "interrupt,0.5,a", "else: makes a loop: `a` > `a`"),
        ("do,delay_ms", "interrupt,3600001", "delay_ms: must be from 0 to 3600000"),
        ("do,every_ms,duration_ms", "interrupt,9,100", "every_ms: must be from 10"),
        ("do,every_ms,duration_ms", "interrupt,101,100", "every_ms: is longer than `duration_ms`"),
        ("do,every_ms", "interrupt,100", "duration_ms: is missing"),
        ("do,duration_ms", "interrupt,100", "duration_ms: is not used without `every_ms`"),
    ];
    for (columns, cells, problem) in cases {
        let other = if columns.starts_with("do") { "other,interrupt" } else { "" };
        assert_problems(
            effects(&format!("group,{columns}\na,{cells}\n{other}")),
            &[&format!("effects.csv:2: {problem}")],
        );
    }
}

#[test]
fn every_table_is_reported_at_once() {
    let files = [
        ("units.csv", "id,skills,buffs,attr.power,attr.Mana,attr.buff.x\nwolf,rol bolt blot,fur fur"),
        ("skills.csv", "id,aim,channel_ms,every_ms,charges\nbolt,enemy\nroll,direction\nhowl,,500,,101\nhowll,,,50"),
        ("effects.csv", "group,do\nbolt,interrupt\nroll,dash\nhowl,interrupt"),
        ("buffs.csv", "id,duration_ms,stacks,swaps,every_ms,on_tick,times.powr\nfur,0,256,bolt,50\nrot,,,,,howl,2"),
    ];
    let expected = [
        "buffs.csv:1: times.powr: *`power`",
        "buffs.csv:2: duration_ms: *for ever",
        "buffs.csv:2: stacks: must be from 1 to 255",
        "buffs.csv:2: swaps: `bolt` is not like",
        "buffs.csv:2: on_tick: is missing",
        "buffs.csv:3: every_ms: is missing",
        "skills.csv:2: range_m: is missing*`enemy`",
        "skills.csv:3: range_m: is missing*dash",
        "skills.csv:4: charges: must be from 1 to 100",
        "skills.csv:4: every_ms: is missing",
        "skills.csv:5: id: *did you mean `howl`",
        "skills.csv:5: channel_ms: is missing",
        "units.csv:1: attr.buff.x: *another name",
        "units.csv:1: attr.mana: *another name",
        "units.csv:2: skills: there is no skill `rol`; did you mean `roll`?*no skill `blot`",
        "units.csv:2: buffs: lists `fur` twice",
    ];
    assert_problems(game(&files), &expected);
}

#[test]
fn one_mistake_does_not_show_as_many() {
    assert_problems(effects("group,do,amont\na,damage,1\nb,heal,2"), &["effects.csv:1: amont: *`amount`"]);
    let files = [UNITS, ("skills.csv", "id\nbite"), ("buffs.csv", "id,on_end\nx,a"), ("effects.csv", "group\n\"")];
    assert_problems(game(&files), &["effects.csv:2: a quote opens"]);
}

#[test]
fn groups_neither_loop_nor_nest_too_deep() {
    assert!(effects(&chain(GROUP_DEPTH_MAX, "")).is_ok());
    assert_problems(effects(&chain(GROUP_DEPTH_MAX + 1, "")), &["effects.csv:2: then: *16 deep"]);
    assert_problems(effects(&chain(3, "g2")), &["effects.csv:4: then: makes a loop: `g2` > `g3` > `g2`"]);
    assert_problems(effects(&chain(30_000, "g1")), &["effects.csv:*16 deep", "effects.csv:30001: then: *> ... > `g1`"]);
}

#[test]
fn counts_are_limited() {
    let rows = |count| format!("group,do\n{}", "a,interrupt\n".repeat(count));
    assert!(effects(&rows(GROUP_ROWS_MAX)).is_ok());
    assert_problems(effects(&rows(GROUP_ROWS_MAX + 9)), &["effects.csv:66: group: *64 rows"]);

    let names = |prefix: &str, count| (0..count).map(|index| format!("{prefix}{index}")).collect::<String>();
    assert!(units(format!("id{}\nwolf", names(",attr.a", 64))).is_ok());
    assert_problems(units(format!("id{}\nwolf", names(",attr.a", 65))), &["units.csv:1: *64 attributes"]);

    let table = format!("id{}", names("\nx", 25));
    let unit = format!("id,skills,buffs\nwolf,{},{}", names(" x", 25), names(" x", 9));
    let files = [("units.csv", &unit), ("skills.csv", &table), ("buffs.csv", &table)];
    assert_problems(game(&files), &["units.csv:2: skills: *24 skills", "units.csv:2: buffs: *8 buffs"]);
}

#[test]
fn a_large_table_still_suggests_for_a_slip_at_either_end() {
    let mut csv = String::from("group,do,then\nx,interrupt,rfost_2500_hit\nx,interrupt,frost_2500_hti\n");
    for index in 0..5_000 {
        writeln!(csv, "frost_{index}_hit,interrupt,missing_{index}").unwrap();
    }
    let errors = effects(&csv).unwrap_err();
    assert_eq!(errors.iter().len(), PROBLEMS_MAX);
    for problem in errors.iter().take(2) {
        assert!(problem.message.ends_with("did you mean `frost_2500_hit`?"), "{problem}");
    }
}

#[test]
fn dealt_cannot_follow_damage_that_waits() {
    let after = |delay_ms| effects(&format!("group,do,amount,delay_ms\na,damage,9,{delay_ms}\na,heal,dealt / 2,600"));
    assert!(after(0).is_ok());
    assert_problems(after(300), &["effects.csv:3: amount: `dealt` cannot follow"]);
}

#[test]
fn groups_that_nothing_runs_are_listed() {
    let game = effects("group,do,then\nshock,interrupt,after\nShock,interrupt,\nafter,interrupt,").unwrap();
    assert_warnings(&game, &["effects.csv:2: group: no skill*`shock`", "effects.csv:3: group: no skill*`Shock`"]);
    assert_warnings(&Game::built_in(), &[]);
}
