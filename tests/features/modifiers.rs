use tickwright::{prelude::*, sim::Level};

use crate::{
    component,
    rig::{Living, PERFECT, Target, ms, of_class},
    start, unit_of, wait_until_playing,
};

fn modify(harness: &mut Harness, source: &str, modifier: Modifier) {
    harness.command("ada", Command::Modify(unit_of(harness, "ada"), source.into(), modifier)).unwrap();
    harness.run(ms(300));
}

/// Ada's power and maximum health, and whether she has `cleave`, as her client sees them.
fn stats(harness: &mut Harness) -> (f64, u32, bool) {
    let tables = harness.server.content().game.tables.clone();
    let (power, cleave) = (tables.attributes.find("power").unwrap(), tables.skills.find("cleave").unwrap());
    let client = harness.client(0);
    let own = client.own().unwrap();
    let power = own.get::<Kind>().unwrap().attribute(power, own.get::<Bonuses>().as_ref(), [].into_iter(), &tables);
    (power.unwrap(), own.get::<MaxHealth>().unwrap().0, client.skills().contains(&cleave))
}

#[test]
fn sources_add_up_last_between_logins_and_go_one_by_one() {
    let mut harness = start(&App::default());
    harness.join(of_class("ada", "mage"), PERFECT);
    modify(&mut harness, "sword", Modifier::default().add("power", 10.0).skill("cleave"));
    modify(&mut harness, "ring", Modifier::default().add("power", 20.0).max_health(100));
    modify(&mut harness, "talent", Modifier::default().times("power", 1.5).max_health(50).skill("cleave"));
    assert_eq!(stats(&mut harness), (150.0, 950, true));
    assert_eq!(component(&harness, "ada"), Some(Health(800)));

    harness.run(ms(6000));
    harness.crash_without_journal();
    wait_until_playing(&mut harness, 1);
    assert_eq!(stats(&mut harness), (150.0, 950, true));
    modify(&mut harness, "sword", Modifier::default());
    assert_eq!(stats(&mut harness), (135.0, 950, true));
    modify(&mut harness, "talent", Modifier::default());
    assert_eq!(stats(&mut harness), (90.0, 900, false));
}

#[test]
fn a_change_is_saved_at_once() {
    let mut harness = start(&App::default());
    harness.join(of_class("ada", "mage"), PERFECT);
    for source in ["sword", "shield", "hat"] {
        modify(&mut harness, source, Modifier::default().max_health(1));
        assert!(harness.saved_character("ada").unwrap().contains(source));
    }
}

#[test]
fn huge_factors_stay_numbers() {
    let mut harness = start(&App::default());
    harness.join(of_class("ada", "mage"), PERFECT);
    for (source, factor) in [("a", 1e200), ("b", 1e200), ("c", 0.0)] {
        modify(&mut harness, source, Modifier::default().times("power", factor));
    }
    assert_eq!(stats(&mut harness).0, 0.0);
}

#[test]
fn a_modifier_changes_what_a_skill_does() {
    let damage_with = |modifier| {
        let mut harness = start(&App::default());
        harness.join(of_class("ada", "mage"), PERFECT);
        harness.join(of_class("bea", "warrior"), PERFECT);
        modify(&mut harness, "staff", modifier);
        harness.cast(0, "frostbolt", Target::Unit(unit_of(&harness, "bea")));
        harness.run(ms(2000));
        1200 - component::<Health>(&harness, "bea").unwrap().0
    };
    let plain = damage_with(Modifier::default());
    assert!(plain > 0 && damage_with(Modifier::default().times("power", 3.0)) > plain * 3 / 2);
}

#[test]
fn a_name_that_the_tables_lack_is_an_error_and_levels_add_to_a_games_own_sources() {
    let mut harness = start(&App::default());
    harness.join(of_class("ada", "mage"), PERFECT);
    let ada = unit_of(&harness, "ada");
    let misspelt = Command::Modify(ada, "hat".into(), Modifier::default().add("powr", 1.0));
    assert_eq!(harness.command("ada", misspelt).unwrap_err().to_string(), "no table has a column `attr.powr`");
    harness.command("ada", Command::GiveExperience(ada, 100_000)).unwrap();
    harness.run(ms(300));
    let (levelled, ..) = stats(&mut harness);
    assert!(levelled > 70.0 && component::<Level>(&harness, "ada").unwrap().0 > 1);
    modify(&mut harness, "levels", Modifier::default().add("power", 1.0));
    assert_eq!(stats(&mut harness).0, levelled + 1.0);
}
