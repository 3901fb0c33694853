use tickwright::{data::Game, prelude::*, sim::Pools};

use crate::{
    component,
    rig::{PERFECT, Target, ms, of_class},
    wait_until_playing,
};

#[test]
fn orders_kill_revive_refill_and_reset() {
    let app = App::default().on(|In(hit): In<Damaged>, mut orders: Orders| orders.kill(hit.unit, hit.by)).on(
        |In(Died { unit, killer, .. }): In<Died>, mut orders: Orders| {
            orders.revive(unit, Some(77));
            orders.give_mana(killer, 1000);
            orders.reset_cooldowns(killer);
        },
    );
    let mut harness = Harness::with_store(&app, crate::town_and_dungeon(), 1);
    let [ada, bea] = ["ada", "bea"].map(|name| harness.join(of_class(name, "mage"), PERFECT));
    let (full, bea) = (component::<Mana>(&harness, "ada"), harness.players[bea].unit());
    let nova = harness.players[ada].client.skill("frost_nova").unwrap();
    harness.players[ada].client.cast(nova, Target::Own);
    harness.run(ms(700));
    assert_eq!(harness.players[ada].heard::<Died>().iter().map(|it| it.unit).collect::<Vec<_>>(), [bea]);
    assert_eq!((component(&harness, "bea"), component(&harness, "ada")), (Some(Health(77)), full));
    assert!(harness.players[ada].client.cooldown(nova).unwrap().wait.is_zero());
}

#[test]
fn a_resource_lasts_between_logins() {
    let mut game: Game = crate::town_and_dungeon();
    let tables = std::sync::Arc::make_mut(&mut game.tables);
    let rage = tables.resources.find("rage").unwrap();
    tables.resources.insert(tickwright::data::ResourceRow { idle_per_s: 0, ..tables.resources[rage].clone() });
    let app = App::default().on(move |In(Joined { unit, .. }): In<Joined>, mut orders: Orders| {
        orders.perform(unit, unit, Action::Mana { amount: 30.0.into(), resource: Some(rage) });
    });
    let mut harness = Harness::with_store(&app, game, 1);
    harness.join(of_class("ada", "berserker"), PERFECT);
    harness.run(ms(6000));
    harness.crash_without_journal();
    wait_until_playing(&mut harness, 1);
    assert_eq!(component::<Pools>(&harness, "ada").unwrap().get(rage).unwrap().points, 60);
}
