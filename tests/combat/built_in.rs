//! Each skill and passive of the built-in game. Amounts and times are read from its tables.

use std::sync::LazyLock;

use tickwright::data::{Action, BuffRow, EffectRow, Formula, Party, SkillRow, Stat, UnitRow, Variable};

use crate::rig::*;

static GAME: LazyLock<Game> = LazyLock::new(Game::built_in);

fn unit(name: &str) -> &'static UnitRow {
    &GAME.tables.units[GAME.tables.units.find(name).unwrap()]
}

fn skill(name: &str) -> &'static SkillRow {
    &GAME.tables.skills[GAME.tables.skills.find(name).unwrap()]
}

fn buff(name: &str) -> &'static BuffRow {
    &GAME.tables.buffs[GAME.tables.buffs.find(name).unwrap()]
}

fn rows(group: &str) -> &'static [EffectRow] {
    &GAME.tables.groups[GAME.tables.groups.find(group).unwrap()].rows
}

fn lasts_ms(name: &str) -> u32 {
    buff(name).duration_ms.unwrap()
}

fn pulses(name: &str) -> usize {
    (lasts_ms(name) / buff(name).every_ms) as usize
}

/// A formula's value for a caster of this kind against a mage. A healer is always inspired by her own aura.
fn value(formula: &Formula, caster: &str, dealt: u32) -> f64 {
    formula.evaluate(|variable| {
        let Variable::Of(party, Stat::Attribute(wanted)) = variable else { return dealt.into() };
        let kind = if party == Party::Caster { caster } else { "mage" };
        let bonuses = buff("inspired").adds.iter().filter(|_| kind == "healer");
        unit(kind).attributes.iter().chain(bonuses).filter(|it| it.0 == wanted).map(|it| f64::from(it.1)).sum()
    })
}

fn amount(group: &str) -> &'static Formula {
    let found = rows(group).iter().find_map(|row| match &row.action {
        Action::Damage { amount } | Action::Heal { amount } => Some(amount),
        _ => None,
    });
    found.unwrap()
}

fn points(group: &str, caster: &str) -> u32 {
    value(amount(group), caster, 0).round() as u32
}

fn distance_m(group: &str) -> f32 {
    let found_cm = rows(group).iter().find_map(|row| match row.action {
        Action::Dash { distance_cm, .. } | Action::Blink { distance_cm } => distance_cm,
        Action::Knockback { distance_cm, .. } => Some(distance_cm),
        _ => None,
    });
    found_cm.unwrap() as f32 / 100.0
}

fn touching_m() -> Vec2 {
    Vec2::X * f32::from(unit("warrior").radius_cm + unit("mage").radius_cm) / 100.0
}

fn speed_under(name: &str, kind: &str) -> Speed {
    Speed { cm_per_s: (u32::from(unit(kind).speed_cm_per_s) * u32::from(buff(name).speed_permille) / 1000) as u16 }
}

/// Ada is of this kind. Also gives her unit and Bob's.
fn fight_as(kind: &str) -> (Fight, UnitId, UnitId) {
    let fight = Fight::built_in(kind);
    let [ada, bob] = fight.ids();
    (fight, ada, bob)
}

/// Has Bob try to walk south under a buff that he has just been given, and checks that he only can once it ends.
fn assert_bob_is_pinned_by(fight: &mut Fight, name: &str) {
    let bob = fight.own_id(BOB);
    assert!(
        fight.run_until(ms(2000), |it| !it.players[BOB].client.own().unwrap().get::<Buffs>().unwrap().0.is_empty())
    );
    fight.wait(100);
    assert_eq!(fight.buffs(bob), [name]);
    fight.client(BOB).walk(Vec2::Y);
    fight.wait(lasts_ms(name) - 200);
    fight.assert_at(bob, BOB_M);
    fight.wait(600);
    assert!(fight.buffs(bob).is_empty() && fight.seen_m(bob).y > BOB_M.y + 1.0);
}

#[test]
fn cleave_hits_enemies_in_front_and_lifesteal_returns_a_share() {
    let (mut fight, ada, bob) = fight_as("warrior");
    let [ahead, aside, behind] =
        [(3.0, 0.0), (2.0, 2.0), (-2.0, 0.0)].map(|(x, y)| fight.spawn("mage", from_ada(x, y)));
    let ally = fight.spawn_ally("mage", from_ada(1.5, 0.0));
    fight.set_health(ada, 100);
    fight.cast(ADA, "cleave", EAST, 700);
    let hit = points("cleave", "warrior");
    assert_eq!([ahead, aside].map(|it| fight.health(it)), [unit("mage").health - hit; 2]);
    assert_eq!([behind, ally, bob].map(|it| fight.health(it)), [unit("mage").health; 3]);
    assert_eq!(fight.healing_to(ada), [value(amount("lifesteal_heal"), "warrior", hit).round() as u32; 2]);
    assert_eq!(fight.seen::<Mana>(ada).0, unit("warrior").mana - skill("cleave").cost);
}

#[test]
fn charge_ends_touching_its_target_and_stuns_it() {
    let (mut fight, ada, bob) = fight_as("warrior");
    fight.cast(ADA, "charge", bob, 0);
    assert_bob_is_pinned_by(&mut fight, "stunned");
    fight.assert_at(ada, BOB_M - touching_m());
    assert_eq!(fight.client(ADA).corrections().count, 0);
}

#[test]
fn knockback_hurts_and_throws_those_around() {
    let (mut fight, _, bob) = fight_as("warrior");
    let near = fight.spawn("mage", from_ada(0.0, 2.0));
    fight.cast(ADA, "knockback", Target::Own, 1200);
    assert_eq!(fight.damage_to(near), [points("knockback", "warrior")]);
    fight.assert_at(near, from_ada(0.0, 2.0 + distance_m("knockback")));
    fight.assert_at(bob, BOB_M);
}

#[test]
fn hook_pulls_the_first_enemy_on_its_line() {
    let (mut fight, _, bob) = fight_as("warrior");
    let further = fight.spawn("mage", from_ada(8.0, 0.0));
    fight.cast(ADA, "hook", EAST, 1500);
    fight.assert_at(bob, ADA_M + touching_m());
    fight.assert_at(further, from_ada(8.0, 0.0));
    assert_eq!(fight.client(BOB).corrections().count, 0);
}

#[test]
fn slash_is_a_combo_of_three_with_critical_hits() {
    let (mut fight, ..) = fight_as("warrior");
    let victim = fight.spawn("mage", from_ada(2.0, 0.0));
    for _ in 0..24 {
        fight.set_health(victim, unit("mage").health);
        fight.cast(ADA, "slash", EAST, 800);
    }
    let (hits, mut critical_count) = (fight.damage_to(victim), 0);
    assert_eq!(hits.len(), 24);
    for (hit, name) in hits.into_iter().zip(["slash", "slash2", "slash3"].iter().cycle()) {
        let (critical, plain) = (points(name, "warrior"), points(&format!("{name}_plain"), "warrior"));
        assert!(hit == critical || hit == plain, "{name} did {hit}");
        critical_count += u32::from(hit == critical);
    }
    let share = value(&rows("slash")[0].chance.as_ref().unwrap().share, "warrior", 0);
    assert_eq!(f64::from(critical_count), 24.0 * share);
}

#[test]
fn roll_dashes_unhurt_and_has_two_charges() {
    let (mut fight, ada, _) = fight_as("warrior");
    fight.cast(ADA, "roll", EAST, 150);
    fight.cast(BOB, "frost_nova", Target::Own, 600);
    assert_eq!((fight.health(ada), fight.buffs(ada)), (unit("warrior").health, vec!["lifesteal".into()]));
    assert_eq!(fight.heard::<Effect>(ADA).iter().filter(|effect| effect.area.is_some()).count(), 2);
    let first_m = fight.seen_m(ada);
    fight.cast(ADA, "roll", Target::Direction(Vec2::Y), 700);
    fight.cast(ADA, "roll", Target::Direction(Vec2::Y), 700);
    fight.assert_at(ada, first_m + Vec2::Y * distance_m("roll"));
    assert_eq!(fight.refusals(ADA), [Refusal::Cooldown]);
}

#[test]
fn frostbolt_hurts_and_freezes() {
    let (mut fight, _, bob) = fight_as("mage");
    fight.cast(ADA, "frostbolt", bob, 0);
    assert_bob_is_pinned_by(&mut fight, "frozen");
    assert_eq!(fight.damage_to(bob), [points("frostbolt_hit", "mage")]);
}

#[test]
fn frost_nova_hurts_and_roots_those_around() {
    let (mut fight, _, bob) = fight_as("mage");
    let far = fight.spawn("mage", from_ada(0.0, 7.0));
    fight.cast(ADA, "frost_nova", Target::Own, 0);
    assert_bob_is_pinned_by(&mut fight, "rooted");
    assert_eq!([bob, far].map(|it| fight.damage_to(it)), [vec![points("frost_nova", "mage")], vec![]]);
}

#[test]
fn fireball_splashes_at_an_enemy_and_at_a_wall() {
    let (mut fight, _, bob) = fight_as("mage");
    let [beside, far, by_wall, past_wall] =
        [(5.0, 2.0), (5.0, 5.0), (-2.0, -5.0), (0.0, -7.0)].map(|(x, y)| fight.spawn("mage", from_ada(x, y)));
    fight.cast(ADA, "fireball", BOB_M, skill("fireball").cooldown_ms + 1000);
    fight.cast(ADA, "fireball", from_ada(0.0, -5.0), 1500);
    assert_eq!([bob, beside, by_wall].map(|it| fight.damage_to(it)), [[points("fireball_splash", "mage")]; 3]);
    assert_eq!([far, past_wall].map(|it| fight.health(it)), [unit("mage").health; 2]);
}

#[test]
fn blink_passes_bodies_but_not_walls() {
    let (mut fight, ada, _) = fight_as("mage");
    fight.cast(ADA, "blink", EAST, skill("blink").cooldown_ms + 100);
    fight.assert_at(ada, from_ada(distance_m("blink"), 0.0));
    fight.cast(ADA, "blink", NORTH, 500);
    fight.assert_at(ada, vec2(ADA_M.x + distance_m("blink"), WALL_Y_M + touching_m().x / 2.0));
    assert_eq!(fight.client(ADA).corrections().count, 0);
}

#[test]
fn ice_wall_blocks_walking_and_sight_for_its_life() {
    let (mut fight, ada, bob) = fight_as("mage");
    let EffectRow { action: Action::Wall { width_cm, .. }, duration_ms, .. } = rows("ice_wall")[0] else { panic!() };
    fight.cast(ADA, "ice_wall", from_ada(2.0, 0.0), 600);
    fight.client(BOB).walk(Vec2::NEG_X);
    fight.cast(BOB, "frostbolt", ada, 1500);
    fight.assert_at(bob, from_ada(2.0 + width_cm as f32 / 200.0, 0.0) + touching_m() / 2.0);
    assert_eq!((fight.refusals(BOB), fight.client(BOB).barriers().count()), (vec![Refusal::NoLineOfSight], 1));
    fight.wait(duration_ms);
    fight.assert_at(bob, ADA_M + touching_m());
    assert_eq!(fight.client(BOB).barriers().count(), 0);
}

#[test]
fn burning_zone_hurts_whoever_is_in_it_at_each_pulse() {
    let (mut fight, _, bob) = fight_as("mage");
    let EffectRow { every_ms, duration_ms, .. } = rows("burning_zone")[0];
    let stays = fight.spawn("mage", from_ada(4.0, 1.0));
    fight.cast(ADA, "burning_zone", BOB_M, skill("burning_zone").cast_ms + every_ms * 5 / 2);
    fight.cast(BOB, "blink", EAST, duration_ms);
    let hit = points("burning_zone", "mage");
    assert_eq!(
        [stays, bob].map(|it| fight.damage_to(it)),
        [vec![hit; (duration_ms / every_ms) as usize], vec![hit; 2]]
    );
}

#[test]
fn silence_stops_a_wind_up_and_forbids_casts_for_its_time() {
    let (mut fight, ada, bob) = fight_as("mage");
    fight.cast(BOB, "frostbolt", ada, 100);
    fight.cast(ADA, "silence", bob, lasts_ms("silenced") - 500);
    fight.cast(BOB, "frostbolt", ada, 700);
    assert_eq!((fight.refusals(BOB), fight.damage_to(ada)), (vec![Refusal::Disabled], vec![]));
    fight.cast(BOB, "frostbolt", ada, 1000);
    assert_eq!(fight.damage_to(ada), [points("frostbolt_hit", "mage")]);
}

#[test]
fn vanish_hides_until_the_next_release() {
    let (mut fight, ada, bob) = fight_as("mage");
    fight.cast(ADA, "vanish", Target::Own, 600);
    fight.cast(ADA, "frostbolt", bob, skill("frostbolt").cast_ms - 100);
    assert!(fight.client(BOB).unit(ada).is_none());
    fight.wait(600);
    assert_eq!(comings_and_goings(&fight.players[BOB], ada), (2, 1));
    assert_eq!(fight.heard::<Effect>(BOB).iter().filter(|it| it.kind == EffectKind::Projectile).count(), 1);
}

#[test]
fn poison_stacks_to_its_limit() {
    let (mut fight, _, bob) = fight_as("healer");
    let stacks_max = buff("poisoned").stacks;
    for _ in 0..=stacks_max {
        fight.cast(ADA, "poison", bob, 1300);
    }
    assert_eq!(fight.seen::<Buffs>(bob).0[0].stacks, stacks_max);
    let mut hits = fight.damage_to(bob);
    hits.dedup();
    let per_stack = value(amount("poison_tick"), "healer", 0);
    assert_eq!(hits, (1..=stacks_max).map(|stacks| (per_stack * f64::from(stacks)).round() as u32).collect::<Vec<_>>());
}

#[test]
fn fear_makes_its_target_run_away() {
    let (mut fight, _, bob) = fight_as("healer");
    fight.cast(ADA, "fear", bob, skill("fear").cast_ms + lasts_ms("feared") + 700);
    let run_m = f32::from(unit("mage").speed_cm_per_s) / 100.0 * lasts_ms("feared") as f32 / 1000.0;
    fight.assert_at(bob, BOB_M + Vec2::X * run_m);
    assert_eq!(fight.client(BOB).corrections().count, 0);
}

#[test]
fn drain_moves_health_at_each_pulse_of_its_channel() {
    let (mut fight, ada, bob) = fight_as("healer");
    let SkillRow { channel_ms, every_ms, .. } = *skill("drain");
    fight.set_health(ada, 100);
    fight.cast(ADA, "drain", bob, channel_ms + 700);
    let pulses = vec![points("drain", "healer"); (channel_ms / every_ms) as usize];
    assert_eq!([fight.damage_to(bob), fight.healing_to(ada)], [pulses.clone(), pulses]);
}

#[test]
fn renew_heals_over_time() {
    let (mut fight, ada, _) = fight_as("healer");
    fight.set_health(ada, 100);
    fight.cast(ADA, "renew", Target::Own, lasts_ms("renewing") + 1500);
    assert_eq!(fight.healing_to(ada), vec![points("renew_tick", "healer"); pulses("renewing")]);
}

#[test]
fn shield_takes_damage_until_it_breaks() {
    let (mut fight, ..) = fight_as("healer");
    let ally = fight.spawn_ally("mage", from_ada(0.0, 2.0));
    fight.cast(ADA, "shield", ally, 200);
    fight.cast(BOB, "frostbolt", ally, 2000);
    let shield = value(buff("shielded").shield.as_ref().unwrap(), "healer", 0) as u32;
    let bolt = points("frostbolt_hit", "mage");
    assert_eq!(fight.seen::<Buffs>(ally).0.iter().find_map(|held| held.shield), Some(shield - bolt));
    fight.cast(BOB, "frostbolt", ally, 1000);
    assert_eq!(fight.damage_to(ally), [0, 2 * bolt - shield]);
    assert!(!fight.buffs(ally).contains(&"shielded".into()));
}

#[test]
fn slow_and_haste_change_speed_for_their_time() {
    let (mut fight, ada, bob) = fight_as("healer");
    fight.cast(ADA, "slow", bob, 600);
    fight.cast(ADA, "haste", Target::Own, 400);
    assert_eq!(
        [bob, ada].map(|it| fight.seen::<Speed>(it)),
        [speed_under("slowed", "mage"), speed_under("hastened", "healer")]
    );
    fight.wait(lasts_ms("hastened"));
    assert_eq!(
        [bob, ada].map(|it| fight.seen::<Speed>(it).cm_per_s),
        ["mage", "healer"].map(|it| unit(it).speed_cm_per_s)
    );
}

#[test]
fn totem_heals_allies_near_it_for_its_life() {
    let (mut fight, ..) = fight_as("healer");
    let (ally, enemy) = (fight.spawn_ally("mage", from_ada(2.0, 10.0)), fight.spawn("mage", from_ada(-2.0, 10.0)));
    [ally, enemy].into_iter().for_each(|it| fight.set_health(it, 100));
    let life_ms = rows("totem")[0].duration_ms;
    fight.cast(ADA, "totem", from_ada(0.0, 9.5), life_ms + 2000);
    assert_eq!(
        fight.healing_to(ally),
        vec![points("totem_heal", "totem"); (life_ms / buff("totem_pulse").every_ms) as usize]
    );
    assert_eq!((fight.health(enemy), fight.client(ADA).units().count()), (100, 4));
}

#[test]
fn aura_inspires_allies_while_they_are_near() {
    let (mut fight, _, bob) = fight_as("healer");
    let ally = fight.spawn_ally("mage", from_ada(0.0, 6.0));
    fight.wait(buff("aura").every_ms + 200);
    assert_eq!([ally, bob].map(|it| fight.buffs(it)), [vec!["inspired"], vec![]]);
    fight.client(ADA).walk_to(from_ada(-10.0, 0.0));
    fight.wait(lasts_ms("inspired") + 1500);
    assert!(fight.buffs(ally).is_empty());
}
