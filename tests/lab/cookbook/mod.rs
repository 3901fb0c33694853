//! Every recipe of docs/skills.md, played on a bad link.

mod page;

use crate::rig::*;

/// Plays a scene in the cookbook's game. No recipe may correct anyone in over 1% of the seeds.
fn play(name: &'static str, text: &str) -> Takes {
    let takes = written(name, vec![text.into()], Some(page::GAME.clone())).play();
    takes.assert_uncorrected_in(99);
    takes
}

/// The health that each hit took from a unit, or gave it.
fn amounts(take: &Take, kind: EventKind, unit: &str) -> Vec<u32> {
    let events = take.view(SERVER_VIEW).flat_map(|line| &line.events);
    events.filter(|it| it.kind == kind && it.to.as_deref() == Some(unit)).filter_map(|it| it.amount).collect()
}

fn damage(take: &Take, unit: &str) -> Vec<u32> {
    amounts(take, EventKind::Damage, unit)
}

fn refusals(take: &Take) -> Vec<&str> {
    let events = take.view(SERVER_VIEW).flat_map(|line| &line.events);
    events.filter(|it| it.kind == EventKind::Refused).filter_map(|it| it.detail.as_deref()).collect()
}

/// The values that something goes through on the server, without repeats.
fn history<T: PartialEq>(take: &Take, read: impl Fn(&Line) -> T) -> Vec<T> {
    let mut values: Vec<T> = take.view(SERVER_VIEW).map(read).collect();
    values.dedup();
    values
}

impl Takes {
    #[track_caller]
    fn assert_damage(&self, expected: &[(&str, &[u32])]) {
        let all = |take| Vec::from_iter(expected.iter().map(|(unit, _)| damage(take, unit)));
        let claim = format!("the damage is {expected:?}, and in the first seed {:?}", all(&self.all[0]));
        self.assert_always(&claim, |take| expected.iter().all(|(unit, hits)| damage(take, unit) == *hits));
    }
}

#[test]
fn there_are_24_recipes_of_at_most_six_rows() {
    assert_eq!(page::recipes().count(), 24);
    for (title, text) in page::recipes() {
        assert!(page::rows_of(text).len() <= 6, "{title}");
    }
}

#[test]
fn chain_lightning() {
    let text = "seconds = 1.5
        actor = [{ name = 'ada', at = [10, 10], skills = ['lightning'], do = [{ ms = 100, cast = 'lightning', target = 'bob' }] },
            { name = 'bob', at = [20, 10], do = [{ ms = 0, walk = [0, -1] }, { ms = 200, walk = [0, 0] }] }]
        monster = [{ unit = 'hero', at = [23, 10] }, { unit = 'hero', at = [27, 10] }, { unit = 'hero', at = [32, 10] },
            { unit = 'hero', at = [35, 10] }]";
    let expected: [(_, &[_]); 5] =
        [("bob", &[60]), ("hero#1", &[45]), ("hero#2", &[30]), ("hero#3", &[15]), ("hero#4", &[])];
    play("chain lightning", text).assert_damage(&expected);
}

#[test]
fn a_piercing_arrow() {
    let text = "seconds = 1.5
        actor = [{ name = 'ada', at = [10, 10], skills = ['piercing_arrow'], do = [{ ms = 100, cast = 'piercing_arrow', direction = [1, 0] }] }]
        monster = [{ unit = 'hero', at = [14, 10] }, { unit = 'hero', at = [14.8, 10] }, { unit = 'hero', at = [20, 10.3] },
            { unit = 'hero', at = [24, 10] }]";
    play("piercing", text).assert_damage(&[("hero#1", &[40]), ("hero#2", &[40]), ("hero#3", &[40]), ("hero#4", &[])]);
}

#[test]
fn a_fan() {
    // The first unit is in the way of three knives, and takes one. The last stands between two.
    let text = "seconds = 1.5
        actor = [{ name = 'ada', at = [10, 10], skills = ['knives'], do = [{ ms = 100, cast = 'knives', direction = [1, 0] }] }]
        monster = [{ unit = 'hero', at = [11.2, 10] }, { unit = 'hero', at = [18.66, 15] }, { unit = 'hero', at = [18.66, 5] },
            { unit = 'hero', at = [19.66, 12.59] }, { unit = 'hero', at = [19.9, 8.7] }]";
    let expected: [(_, &[_]); 5] =
        [("hero#1", &[25]), ("hero#2", &[25]), ("hero#3", &[25]), ("hero#4", &[25]), ("hero#5", &[])];
    play("fan", text).assert_damage(&expected);
}

#[test]
fn a_boomerang() {
    let text = "seconds = 4.5
        actor = [{ name = 'ada', at = [10, 10], skills = ['glaive'], do = [{ ms = 100, cast = 'glaive', direction = [1, 0] },
            { ms = 2200, cast = 'glaive', direction = [0, 1] }, { ms = 2300, go = [8, 10] }] }]
        monster = [{ unit = 'hero', at = [15, 10.7] }, { unit = 'hero', at = [22, 10] }, { unit = 'hero', at = [10.5, 13] },
            { unit = 'hero', at = [8.3, 12] }]";
    play("boomerang", text).assert_damage(&[
        ("hero#1", &[30, 30]),
        ("hero#2", &[]),
        ("hero#3", &[30]),
        ("hero#4", &[30]),
    ]);
}

#[test]
fn a_telegraph() {
    let text = "seconds = 2.5
        actor = [{ name = 'ada', at = [10, 10], skills = ['meteor'], do = [{ ms = 100, cast = 'meteor', point = [20, 10] }] },
            { name = 'stays', at = [20, 11] }, { name = 'runs', at = [20, 9], do = [{ ms = 600, walk = [0, -1] }] }]";
    let takes = play("telegraph", text);
    takes.assert_damage(&[("stays", &[150]), ("runs", &[])]);
    takes.assert_always("the warning comes in time", |take| {
        take.event_ms("runs", EventKind::Area).is_some_and(|ms| ms < 600)
    });
}

#[test]
fn a_trap() {
    let text = "seconds = 3
        actor = [{ name = 'ada', at = [10, 10], skills = ['set_trap'], do = [{ ms = 0, cast = 'set_trap', point = [13, 10] }, { ms = 500, go = [16, 10] }] },
            { name = 'bob', at = [13, 17], do = [{ ms = 500, walk = [0, -1] }] },
            { name = 'cy', at = [13, 20], do = [{ ms = 500, walk = [0, -1] }] }]";
    let takes = play("trap", text);
    takes.assert_damage(&[("ada", &[]), ("bob", &[120]), ("cy", &[])]);
    takes.assert_always("only its owner sees it before it springs", |take| {
        let sees =
            |view| take.first_ms(view, |line| line.units.get("trap#1").is_some_and(|it| it.health > 0)).is_some();
        sees("ada") && !sees("bob")
    });
}

#[test]
fn a_health_pickup() {
    let text = "seconds = 2.5
        actor = [{ name = 'ada', at = [10, 10], health = 500, do = [{ ms = 0, walk = [1, 0] }] },
            { name = 'bob', at = [6, 10], health = 500, skills = ['blast'], do = [{ ms = 0, walk = [1, 0] }] }]
        monster = [{ unit = 'potion', at = [14, 10] }]";
    play("pickup", text).assert_always("the first to come drinks it, and both walk through", |take| {
        amounts(take, EventKind::Heal, "ada") == [200]
            && amounts(take, EventKind::Heal, "bob").is_empty()
            && take.end_m(SERVER_VIEW, "bob").distance(vec2(20.0, 10.0)) < 2.0
    });
}

#[test]
fn a_taunt() {
    let text = "seconds = 7.5
        actor = [{ name = 'ada', team = 'red', at = [10, 10], skills = ['smite', 'zap'], do = [{ ms = 0, cast = 'zap', target = 'brute#1' },
                { ms = 1500, cast = 'zap', target = 'brute#1' }, { ms = 1800, cast = 'zap', target = 'brute#1' }] },
            { name = 'tank', team = 'red', at = [11, 17], skills = ['shout'], do = [{ ms = 1000, cast = 'shout' }] }]
        monster = [{ unit = 'brute', at = [11, 10] }]";
    play("taunt", text).assert_always("the brute turns to the tank, and back when the taunt is over", |take| {
        let events = take.view(SERVER_VIEW).flat_map(|line| line.events.iter().map(|event| (line.ms, event)));
        let jabs = Vec::from_iter(events.filter(|(_, it)| it.kind == EventKind::Damage && it.amount == Some(5)));
        let victim_at =
            |ms| if (1500..5000).contains(ms) { Some("tank") } else { (!(1000..5700).contains(ms)).then_some("ada") };
        jabs.iter().all(|(ms, jab)| victim_at(ms).is_none_or(|victim| jab.to.as_deref() == Some(victim)))
            && damage(take, "tank").len() >= 4
            && jabs.last().is_some_and(|(ms, _)| *ms > 5700)
    });
}

#[test]
fn a_parry_that_reflects() {
    let text = "seconds = 4
        actor = [{ name = 'ada', at = [10, 10], skills = ['bolt', 'piercing_arrow'], do = [{ ms = 100, cast = 'bolt', target = 'bob' },
                { ms = 400, cast = 'piercing_arrow', direction = [1, 0] }, { ms = 2000, cast = 'bolt', target = 'bob' }] },
            { name = 'bob', at = [20, 10], skills = ['deflect'], do = [{ ms = 200, cast = 'deflect' }] }]";
    play("parry", text).assert_always("the first two come back, and the third hits", |take| {
        let mut returned = damage(take, "ada");
        returned.sort_unstable();
        returned == [10, 40] && damage(take, "bob") == [10]
    });
}

#[test]
fn hold_to_charge() {
    let text = "seconds = 5
        actor = [{ name = 'ada', at = [30, 10], skills = ['charged_shot'], do = [{ ms = 0, walk = [-1, 0] },
            { ms = 100, cast = 'charged_shot', direction = [1, 0], release = 'charged_shot' },
            { ms = 800, cast = 'charged_shot', direction = [1, 0] }, { ms = 1800, release = 'charged_shot' },
            { ms = 2200, cast = 'charged_shot', direction = [1, 0] }] }]
        monster = [{ unit = 'hero', at = [33, 10] }]";
    play("hold", text).assert_always("a tap, a hold of 0.8 s and a full hold", |take| {
        matches!(damage(take, "hero#1")[..], [20, 57..=63, 95])
    });
}

#[test]
fn resurrection() {
    let text = "seconds = 3.5
        actor = [{ name = 'ada', team = 'red', at = [10, 10], skills = ['raise'], do = [{ ms = 0, cast = 'raise', target = 'bob' }, { ms = 1000, cast = 'raise', target = 'bob' }] },
            { name = 'bob', team = 'red', at = [14, 10], do = [{ ms = 1000, walk = [0, 1] }] },
            { name = 'cy', at = [20, 10], skills = ['smite'], do = [{ ms = 400, cast = 'smite', target = 'bob' }] }]";
    play("resurrection", text).assert_always("only a dead ally is raised, and walks on from there", |take| {
        let end_m = take.end_m(SERVER_VIEW, "bob");
        history(take, |line| line.units["bob"].health) == [1000, 0, 300]
            && refusals(take) == ["there is no such target"]
            && end_m.x == 14.0
            && end_m.y > 12.0
    });
}

#[test]
fn a_reset_on_a_kill() {
    let text = "seconds = 3.5
        actor = [{ name = 'ada', unit = 'assassin', at = [10, 10], skills = ['lunge', 'smite'], do = [{ ms = 0, cast = 'lunge', direction = [1, 0] },
            { ms = 600, cast = 'lunge', direction = [1, 0] }, { ms = 1000, cast = 'smite', target = 'hero#1' },
            { ms = 1700, cast = 'lunge', direction = [1, 0] }, { ms = 2500, cast = 'lunge', direction = [1, 0] }] }]
        monster = [{ unit = 'hero', at = [15, 15] }]";
    play("reset", text).assert_always("the kill gives one more lunge", |take| {
        take.end_m(SERVER_VIEW, "ada") == vec2(20.0, 10.0) && refusals(take) == ["that is not ready yet"; 2]
    });
}

#[test]
fn rage() {
    let text = "seconds = 9.5
        actor = [{ name = 'ada', unit = 'berserker', at = [10, 10], skills = ['rend', 'zap'], do = [{ ms = 0, cast = 'rend', target = 'bob' },
                { ms = 300, cast = 'zap', target = 'bob' }, { ms = 600, cast = 'zap', target = 'bob' }, { ms = 1500, cast = 'rend', target = 'bob' }] },
            { name = 'bob', at = [11, 10], skills = ['zap'], do = [{ ms = 1000, cast = 'zap', target = 'ada' }] }]";
    let takes = play("rage", text);
    takes.assert_damage(&[("bob", &[10, 10, 150])]);
    takes.assert_always("rage builds up, is spent, and drains", |take| {
        history(take, |line| line.units["ada"].resources["rage"]) == [0, 10, 20, 30, 10, 5, 0]
            && refusals(take) == ["you lack what that costs"]
    });
}

#[test]
fn mana_burn() {
    let text = "seconds = 2
        actor = [{ name = 'ada', at = [10, 10], skills = ['mana_burn'], do = [{ ms = 0, cast = 'mana_burn', target = 'bob' },
            { ms = 400, cast = 'mana_burn', target = 'bob' }, { ms = 800, cast = 'mana_burn', target = 'bob' }] }, { name = 'bob', at = [15, 10] }]";
    let takes = play("mana burn", text);
    takes.assert_damage(&[("bob", &[60, 40, 0])]);
    takes.assert_always("the mana is gone", |take| {
        history(take, |line| line.units["bob"].resources["mana"]) == [100, 40, 0]
    });
}

#[test]
fn resistances() {
    let text = "seconds = 2
        actor = [{ name = 'ada', at = [10, 10], skills = ['scorch', 'chill', 'zap'], do = [{ ms = 0, cast = 'scorch', target = 'salamander#1' },
            { ms = 300, cast = 'chill', target = 'salamander#1' }, { ms = 600, cast = 'zap', target = 'salamander#1' }, { ms = 900, cast = 'scorch', target = 'hero#1' }] }]
        monster = [{ unit = 'salamander', at = [15, 10] }, { unit = 'hero', at = [15, 12] }]";
    play("resistances", text).assert_damage(&[("salamander#1", &[25, 150, 10]), ("hero#1", &[100])]);
}

#[test]
fn diminishing_stuns() {
    let text = "seconds = 6
        actor = [{ name = 'ada', at = [10, 10], skills = ['bash'], do = [{ ms = 100, cast = 'bash', target = 'bob' }, { ms = 4300, cast = 'bash', target = 'bob' }] },
            { name = 'cy', at = [15, 10], skills = ['bash'], do = [{ ms = 2600, cast = 'bash', target = 'bob' }] },
            { name = 'bob', at = [5, 14], do = [{ ms = 0, walk = [1, 0] }] }]";
    play("diminishing", text).assert_always("the stuns of any caster last 2 s, 1 s and not at all", |take| {
        let is_dazed =
            Vec::from_iter(take.view(SERVER_VIEW).map(|line| line.units["bob"].buffs.contains(&"dazed".into())));
        let stuns_ticks = Vec::from_iter(is_dazed.chunk_by(|a, b| a == b).filter(|run| run[0]).map(<[_]>::len));
        stuns_ticks == [60, 30] && refusals(take).is_empty()
    });
}

#[test]
fn random_damage() {
    let text = "seconds = 1
        actor = [{ name = 'ada', at = [10, 10], skills = ['wild_swing'], do = [{ ms = 0, cast = 'wild_swing', target = 'hero#1' }] }]
        monster = [{ unit = 'hero', at = [11, 10] }]";
    let takes = play("random", text);
    takes.assert_always("there is one hit", |take| damage(take, "hero#1").len() == 1);
    let seen = std::collections::BTreeSet::from_iter(takes.all.iter().flat_map(|take| damage(take, "hero#1")));
    assert_eq!(seen, (40..=60).collect());
}

#[test]
fn an_execute() {
    let text = "seconds = 2
        actor = [{ name = 'ada', at = [10, 10], skills = ['execute', 'zap'], do = [{ ms = 0, cast = 'execute', target = 'bob' },
            { ms = 400, cast = 'zap', target = 'bob' }, { ms = 500, cast = 'execute', target = 'bob' }] }, { name = 'bob', at = [11, 10], health = 200 }]";
    let takes = play("execute", text);
    takes.assert_damage(&[("bob", &[10, 190])]);
    takes.assert_always("it is refused at a fifth", |take| refusals(take) == ["the condition for that is not met"]);
}

#[test]
fn a_sleep_that_any_damage_breaks() {
    let text = "seconds = 3
        actor = [{ name = 'ada', at = [10, 10], skills = ['lullaby', 'zap'], do = [{ ms = 100, cast = 'lullaby', target = 'bob' }, { ms = 1600, cast = 'zap', target = 'bob' }] },
            { name = 'bob', at = [12, 12], do = [{ ms = 0, walk = [1, 0] }] }]";
    play("sleep", text).assert_always("the sleeper stands until the hit, and then walks on", |take| {
        let at_m = |ms| take.at_m(SERVER_VIEW, "bob", ms);
        at_m(900) == at_m(1600) && at_m(2900).x > at_m(1600).x + 4.0
    });
}

#[test]
fn a_neutral_shopkeeper() {
    let text = "seconds = 3
        actor = [{ name = 'ada', at = [10, 10], skills = ['interact', 'zap', 'blast'], do = [{ ms = 0, cast = 'zap', target = 'shopkeeper#1' },
                { ms = 300, cast = 'blast' }, { ms = 1200, cast = 'interact', target = 'shopkeeper#1' }] },
            { name = 'bob', at = [2, 10], skills = ['mana_burn'], do = [{ ms = 0, cast = 'mana_burn', target = 'ada' }] }]
        monster = [{ unit = 'shopkeeper', team = 'townsfolk', at = [12, 10] }, { unit = 'brute', at = [18, 10] }]";
    let takes = play("shopkeeper", text);
    takes.assert_damage(&[("shopkeeper#1", &[])]);
    takes.assert_always("it cannot be aimed at, serves, and is left alone", |take| {
        refusals(take) == ["that is not for a target of that team"]
            && history(take, |line| line.units["ada"].resources["mana"]) == [100, 40, 100]
            && take.end_m(SERVER_VIEW, "brute#1") == vec2(18.0, 10.0)
    });
}

#[test]
fn a_town_without_pvp() {
    let text = "seconds = 2
        map = 'town'
        actor = [{ name = 'ada', team = 'red', at = [10, 10], skills = ['zap', 'blast', 'piercing_arrow'], do = [{ ms = 0, cast = 'zap', target = 'bob' },
                { ms = 300, cast = 'blast' }, { ms = 600, cast = 'piercing_arrow', direction = [1, 0] }] },
            { name = 'bob', team = 'blue', at = [12, 10] }, { name = 'cy', team = 'red', at = [10, 12] }]
        monster = [{ unit = 'hero', at = [14, 10] }]";
    play("town", text).assert_damage(&[("bob", &[]), ("cy", &[]), ("ada", &[7]), ("hero#1", &[7, 40])]);
}

#[test]
fn a_boss_of_three_phases() {
    let text = "seconds = 5
        actor = [{ name = 'ada', at = [10, 10], skills = ['smite'], do = [{ ms = 1500, cast = 'smite', target = 'lich#1' }, { ms = 3000, cast = 'smite', target = 'lich#1' }] }]
        monster = [{ unit = 'lich', at = [16, 10] }]";
    play("boss", text).assert_always("it casts each phase's skill, in order, and each hits", |take| {
        let events = take.view(SERVER_VIEW).flat_map(|line| &line.events);
        let casts = events.filter(|it| it.kind == EventKind::Cast && it.from.as_deref() == Some("lich#1"));
        let mut skills = Vec::from_iter(casts.filter_map(|it| it.skill.as_deref()));
        skills.dedup();
        skills == ["knives", "meteor", "lightning"] && [25, 150, 60].iter().all(|hit| damage(take, "ada").contains(hit))
    });
}

#[test]
fn a_chest() {
    let text = "seconds = 3.5
        actor = [{ name = 'ada', at = [10, 10], health = 500, skills = ['interact', 'zap'], do = [{ ms = 0, cast = 'zap', target = 'chest#1' },
            { ms = 300, cast = 'interact', target = 'chest#1' }, { ms = 900, cast = 'interact', target = 'chest#1' }, { ms = 1500, go = [12, 10] }] }]
        monster = [{ unit = 'chest', at = [12, 10] }]";
    play("chest", text).assert_always("it cannot be attacked, and gives one potion", |take| {
        amounts(take, EventKind::Heal, "ada") == [200] && refusals(take) == ["there is no such target"; 2]
    });
}

#[test]
fn a_lever_that_opens_a_gate() {
    let text = "seconds = 9
        map = ['####################', '#..................#', '#..................#', '#..................#', '####################']
        actor = [{ name = 'ada', at = [3, 1.5], skills = ['interact'], do = [{ ms = 1500, cast = 'interact', target = 'lever#1' }] },
            { name = 'bob', at = [5, 2.5], do = [{ ms = 0, walk = [1, 0] }, { ms = 7200, walk = [-1, 0] }] }]
        monster = [{ unit = 'lever', at = [2, 1.5] }]
        gate = [{ name = 'portcullis', at = [10, 0], size = [1, 5] }]";
    play("lever", text).assert_always("the gate holds, opens, and closes again", |take| {
        let x_m = |ms| take.at_m(SERVER_VIEW, "bob", ms).x;
        x_m(1500) < 10.0 && x_m(5000) > 18.0 && (11.0..12.0).contains(&x_m(8950))
    });
}
