//! A monster takes nothing from someone whom it has no way to answer.

use crate::rig::*;

#[test]
fn a_monster_that_is_led_past_its_leash_evades_until_it_is_home() {
    let (mut field, ogre, hero) = duel("ogre", OPEN_M);
    field.cast(hero, "shoot", ogre);
    field.walk(hero, vec2(16.0, 15.5));
    assert!(field.wait_until(9000, |field| field.health(ogre) == OGRE_HEALTH));
    assert!(field.at_m(ogre).x < 20.5);
    field.apply(Command::Damage { unit: ogre, points: 5000, by: hero });
    field.apply(Command::RunGroup { unit: ogre, group: "slay".into(), by: hero });
    field.walk(hero, vec2(31.0, 13.0));
    let is_home = field.wait_until(9000, |field| {
        assert_eq!(field.health(ogre), OGRE_HEALTH, "at {}", field.at_m(ogre));
        field.press(hero, "slay", ogre);
        field.is_home_and_whole(ogre)
    });
    assert!(is_home);
    field.shoot_for(6000, hero, ogre);
    assert_eq!(field.health(ogre), 0);
}

#[test]
fn a_monster_that_is_shot_from_a_passage_too_narrow_for_it_resets() {
    // The other two have a skill that reaches, but it does no damage, or they lack the mana.
    for kind in ["ogre", "curser", "drained"] {
        let (mut field, monster, hero) = duel(kind, OPEN_M);
        field.shoot_for(500, hero, monster);
        field.teleport(hero, NOOK_M);
        let wounded = field.health(monster);
        field.shoot_for(4000, hero, monster);
        assert!(wounded < OGRE_HEALTH && field.health(monster) == wounded, "{kind}");
        let has_reset = field.wait_until(8000, |field| {
            field.press(hero, "shoot", monster);
            field.is_home_and_whole(monster)
        });
        assert!(has_reset, "{kind}");
    }
}

#[test]
fn one_great_blow_does_nothing_from_a_passage_or_from_beyond_the_leash() {
    for hero_m in [NOOK_M, vec2(15.0, 15.5)] {
        let (mut field, ogre, hero) = duel("ogre", hero_m);
        field.cast(hero, "stun", ogre);
        field.cast(hero, "slay", ogre);
        assert_eq!((field.health(ogre), field.buffs(ogre).len()), (OGRE_HEALTH, 0), "from {hero_m}");
    }
}

#[test]
fn the_leash_is_measured_along_the_way_round() {
    // The wall has a slit in front of the ogre, and a door 14 m to the side.
    let mut field = Field::with_walls(|x, y| (40..50).contains(&x) && y != 15 && y > 2);
    let ogre = field.monster("ogre", vec2(38.0, 15.5));
    let hero = field.hero(vec2(51.0, 15.5));
    field.cast(hero, "slay", ogre);
    assert_eq!(field.health(ogre), OGRE_HEALTH);
}

#[test]
fn a_sleeping_monster_cannot_be_sniped() {
    let mut field = Field::with_walls(|_, _| false);
    // Its leash is long enough.
    let sleeper = field.monster("dog", vec2(5.0, 15.5));
    let hero = field.hero(vec2(100.0, 15.5));
    field.cast(hero, "barrage", sleeper);
    assert!(!field.has_hit(hero, sleeper));

    field.teleport(hero, vec2(30.0, 15.5));
    field.cast(hero, "barrage", sleeper);
    assert!(field.has_hit(hero, sleeper));
}

#[test]
fn a_gap_beside_a_barrier_is_no_way_through() {
    let mut field = Field::with_walls(|x, y| x >= 40 && !(14..18).contains(&y));
    let obstacle = Obstacle { from_cm: cm(vec2(41.0, 16.2)), to_cm: cm(vec2(41.0, 18.0)), radius_cm: 20 };
    field.apply(Command::Raise { obstacle, life_ms: None });
    let obstacle = Obstacle { from_cm: cm(vec2(41.0, 14.0)), to_cm: cm(vec2(41.0, 14.8)), radius_cm: 20 };
    let lesser = field.apply(Command::Raise { obstacle, life_ms: None });
    let ogre = field.monster("ogre", HOME_M);
    let hero = field.hero(vec2(45.0, 15.5));
    field.cast(hero, "slay", ogre);
    assert_eq!(field.health(ogre), OGRE_HEALTH);

    field.apply(Command::Remove(lesser));
    field.shoot_for(6000, hero, ogre);
    assert!(field.health(ogre) == 0 && field.has_hit(ogre, hero));
}

#[test]
fn stepping_out_for_a_moment_does_not_restart_the_wait() {
    let (mut field, ogre, hero) = duel("ogre", NOOK_M);
    for _ in 0..30 {
        field.teleport(hero, vec2(30.0, 22.0));
        field.shoot_for(300, hero, ogre);
        field.teleport(hero, NOOK_M);
        field.wait(2000);
    }
    assert!(field.health(ogre) > 0 && !field.has_hit(ogre, hero));
}

#[test]
fn what_an_attacker_leaves_behind_does_not_kill() {
    let exits: [fn(&mut Field, UnitId); 4] = [
        |field, hero| field.teleport(hero, NOOK_M),
        |field, hero| field.give(hero, "hidden"),
        |field, hero| field.give(hero, "safe"),
        |field, hero| _ = field.apply(Command::Remove(hero)),
    ];
    for (index, exit) in exits.into_iter().enumerate() {
        for skill in ["poison", "meteor", "lob"] {
            let (mut field, ogre, hero) = duel("ogre", OPEN_M);
            // A stranger keeps the ogre awake.
            let stranger = field.hero(vec2(5.0, 5.0));
            field.apply(Command::Enlist(stranger, None));
            field.cast(hero, skill, ogre);
            exit(&mut field, hero);
            field.wait(10_000);
            assert!(field.is_home_and_whole(ogre) && field.buffs(ogre).is_empty(), "{skill}, exit {index}");
        }
    }
}

#[test]
fn a_hidden_or_invulnerable_attacker_does_nothing() {
    for buff in ["hidden", "safe"] {
        let (mut field, ogre, hero) = duel("ogre", OPEN_M);
        field.give(hero, buff);
        field.cast(hero, "slay", ogre);
        assert_eq!(field.health(ogre), OGRE_HEALTH, "{buff}");
    }
}

#[test]
fn hiding_again_with_each_blow_gains_nothing() {
    let (mut field, ogre, hero) = duel("ogre", OPEN_M);
    for _ in 0..15 {
        field.apply(Command::Dispel(hero, "hidden".into()));
        field.cast(hero, "snipe", ogre);
        field.wait(500);
    }
    assert_eq!(field.health(ogre), OGRE_HEALTH);
}

#[test]
fn a_pet_in_a_passage_does_nothing() {
    let (mut field, ogre, hero) = duel("ogre", OPEN_M);
    let mark = field.hero(NOOK_M);
    field.cast(hero, "call_imp", mark);
    field.cast(hero, "stun", ogre);
    field.wait(6000);
    assert_eq!((field.count_of("imp"), field.health(ogre)), (1, OGRE_HEALTH));
}

#[test]
fn a_possessed_monster_takes_nothing_from_its_possessor_and_turns_on_them_afterwards() {
    let (mut field, ogre, hero) = duel("ogre", OPEN_M);
    field.cast(hero, "poison", ogre);
    field.cast(hero, "possess", ogre);
    field.wait(3800);
    assert_eq!(field.health(ogre), OGRE_HEALTH);
    field.apply(Command::Dispel(ogre, "poisoned".into()));
    assert!(field.wait_until(4000, |field| field.has_hit(ogre, hero)));
}

#[test]
fn one_who_can_be_reached_is_no_cover_for_one_who_cannot() {
    let (mut field, ogre, sniper) = duel("ogre", NOOK_M);
    let tank = field.hero(vec2(33.0, 15.5));
    field.cast(tank, "shoot", ogre);
    field.shoot_for(8000, sniper, ogre);
    assert_eq!(field.health(ogre), OGRE_HEALTH - 50);
    field.hits.clear();
    field.shoot_for(1000, sniper, ogre);
    assert!(field.has_hit(ogre, tank));
}

#[test]
fn a_body_that_a_monster_cannot_hurt_is_a_wall_to_it() {
    for buff in ["safe", "hidden"] {
        let (mut field, goblin, sniper) = duel("goblin", vec2(45.0, 15.5));
        let plug = field.hero(vec2(41.0, 15.5));
        field.give(plug, buff);
        field.shoot_for(8000, sniper, goblin);
        assert_eq!(field.health(goblin), OGRE_HEALTH, "{buff}");
    }
}

#[test]
fn monsters_pass_over_an_invulnerable_unit() {
    let mut field = Field::with_passage();
    let statue = field.spawn("hero", "heroes", vec2(33.0, 15.5));
    field.give(statue, "safe");
    let hunter = field.monster("hunter", HOME_M + Vec2::X);
    let hero = field.hero(vec2(10.0, 5.0));
    assert!(!field.wait_until(3000, |field| field.at_m(hunter) != HOME_M + Vec2::X));

    field.teleport(hero, vec2(36.0, 8.0));
    assert!(field.wait_until(4000, |field| field.has_hit(hunter, hero)));
    field.shoot_for(1000, hero, hunter);
    field.give(hero, "safe");
    field.apply(Command::Dispel(statue, "safe".into()));
    assert!(field.wait_until(4000, |field| field.has_hit(hunter, statue)));
}
