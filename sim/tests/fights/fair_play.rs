//! Fights that a monster can answer, and those that it is not meant to, are fought to the end.

use crate::rig::*;

#[test]
fn a_monster_can_be_kited() {
    let (mut field, ogre, hero) = duel("ogre", vec2(28.0, 8.0));
    field.cast(hero, "shoot", ogre);
    for lap in 0..19 {
        let angle = 0.9 * lap as f32;
        field.teleport(hero, vec2(31.0, 15.0) + 7.5 * Vec2::from_angle(angle));
        field.wait(600);
        field.cast(hero, "shoot", ogre);
    }
    assert_eq!(field.health(ogre), 0);
}

#[test]
fn a_monster_can_be_kept_stunned() {
    let (mut field, ogre, hero) = duel("ogre", OPEN_M);
    field.cast(hero, "stun", ogre);
    field.shoot_for(1000, hero, ogre);
    field.wait(3500);
    field.shoot_for(3400, hero, ogre);
    assert!(field.health(ogre) == 0 && !field.has_hit(ogre, hero));
}

#[test]
fn a_monster_hits_the_tank_that_blocks_its_way_to_an_archer() {
    let (mut field, goblin, archer) = duel("goblin", vec2(46.0, 15.5));
    let tank = field.hero(vec2(41.0, 15.5));
    for _ in 0..20 {
        field.cast(archer, "shoot", goblin);
        field.wait(800);
    }
    assert!(field.health(goblin) == 0 && field.has_hit(goblin, tank));
}

#[test]
fn a_crowd_at_a_door_waits_its_turn() {
    let (mut field, first, tank) = duel("goblin", vec2(42.5, 15.5));
    let mut goblins = vec![first];
    goblins.extend((0..12).map(|_| field.monster("goblin", HOME_M)));
    field.wait(100);
    for &goblin in &goblins {
        field.apply(Command::Damage { unit: goblin, points: 10, by: tank });
    }
    field.wait(20_000);
    assert!(goblins.iter().all(|&goblin| field.health(goblin) == OGRE_HEALTH - 10));
}

#[test]
fn an_idle_ally_in_the_way_joins_in() {
    let (mut field, goblin, hero) = duel("goblin", vec2(46.0, 15.5));
    let idler = field.monster("goblin", vec2(41.0, 15.5));
    field.cast(hero, "shoot", goblin);
    assert!(field.wait_until(6000, |field| field.has_hit(idler, hero)));
}

#[test]
fn a_monster_goes_round_a_body_that_it_cannot_hurt() {
    let mut field = Field::with_walls(|x, y| (40..42).contains(&x) && y != 15 && y != 20);
    let goblin = field.monster("goblin", HOME_M);
    let [hero, plug] = [vec2(46.0, 15.5), vec2(41.0, 15.5)].map(|at_m| field.hero(at_m));
    field.give(plug, "safe");
    field.cast(hero, "shoot", goblin);
    assert!(field.wait_until(9000, |field| field.has_hit(goblin, hero)));
    assert_eq!(field.health(goblin), OGRE_HEALTH - 50);
}

#[test]
fn a_monster_that_can_hit_into_a_passage_is_fair_game() {
    // The ogre's club reaches 1.4 m in, and the archer has to come nearer.
    for (kind, hero_m) in [("ogre", vec2(41.4, 15.5)), ("archer", vec2(49.0, 15.5))] {
        let (mut field, monster, hero) = duel(kind, hero_m);
        field.shoot_for(6000, hero, monster);
        assert!(field.health(monster) == 0 && field.has_hit(monster, hero), "{kind}");
    }
}

#[test]
fn a_monster_that_cannot_move_or_has_no_attack_can_be_shot_from_anywhere() {
    for kind in ["turret", "cow"] {
        let (mut field, monster, hero) = duel(kind, NOOK_M);
        for _ in 0..20 {
            field.cast(hero, "shoot", monster);
            field.wait(500);
        }
        assert_eq!(field.health(monster), 0, "{kind}");
    }
}

#[test]
fn a_games_own_orders_land_from_anywhere() {
    let (mut field, ogre, hero) = duel("ogre", NOOK_M);
    field.apply(Command::Damage { unit: ogre, points: 100, by: hero });
    assert_eq!(field.health(ogre), OGRE_HEALTH - 100);
    field.apply(Command::RunGroup { unit: ogre, group: "poison".into(), by: hero });
    field.wait(3500);
    assert_eq!(field.health(ogre), 0);
}

#[test]
fn a_blow_that_ends_stealth_lands_and_so_does_one_from_a_roll() {
    for (buff, skill) in [("hidden", "ambush"), ("lurking", "slay"), ("rolling", "slay")] {
        let (mut field, ogre, hero) = duel("ogre", OPEN_M);
        field.give(hero, buff);
        field.cast(hero, skill, ogre);
        assert_eq!(field.health(ogre), 0, "{buff}");
    }
}

#[test]
fn a_pet_that_can_be_reached_fights_for_an_owner_who_cannot() {
    let (mut field, ogre, hero) = duel("ogre", NOOK_M);
    field.cast(hero, "call_dog", ogre);
    field.cast(hero, "shoot", ogre);
    assert!(field.wait_until(9000, |field| field.health(ogre) == 0));
}

#[test]
fn an_ally_answers_for_the_poison_of_one_who_has_left() {
    let (mut field, ogre, hero) = duel("ogre", OPEN_M);
    let ally = field.hero(vec2(32.0, 12.0));
    field.cast(hero, "poison", ogre);
    field.wait(300);
    field.apply(Command::Remove(hero));
    field.wait(3000);
    assert!(field.health(ogre) == 0 && field.has_hit(ogre, ally));
}

#[test]
fn a_monster_that_slides_about_in_a_doorway_hits_whoever_plugs_it() {
    for depth_m in [0.5, 1.0, 1.5] {
        let mut field = Field::with_drawn_passage(200);
        let ogre = field.monster("ogre", vec2(35.0, 15.0));
        let [archer, plug] = [46.0, 40.0 + depth_m].map(|x| field.hero(vec2(x, 15.0)));
        field.cast(archer, "shoot", ogre);
        assert!(field.wait_until(6000, |field| field.has_hit(ogre, plug)), "{depth_m} m inside");
    }
}

#[test]
fn a_passage_whose_sides_run_through_tile_centres_is_a_way_to_an_archer() {
    let mut field = Field::with_drawn_passage(100);
    let goblin = field.monster("goblin", vec2(35.0, 15.0));
    let archer = field.hero(vec2(46.0, 15.0));
    field.cast(archer, "shoot", goblin);
    assert!(field.has_hit(archer, goblin));
}

#[test]
fn a_monster_goes_to_where_its_attack_works_whatever_its_ai_says() {
    for (kind, hero_m) in [("shy", OPEN_M), ("lobber", vec2(32.5, 15.5))] {
        let mut field = Field::with_walls(|_, _| false);
        let monster = field.monster(kind, HOME_M);
        let hero = field.hero(hero_m);
        field.cast(hero, "shoot", monster);
        assert!(field.wait_until(3000, |field| field.has_hit(monster, hero)), "{kind}");
    }
}
