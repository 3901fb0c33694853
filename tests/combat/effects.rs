//! The columns of the effects table, and what their events carry.

use crate::rig::*;

/// Both players have the skill `it`, with this aim and a range of 10 m.
fn fight(aim: &str, effects: &str) -> (Fight, UnitId, UnitId) {
    let fight = Fight::new(
        &format!("id,aim,range_m\nit,{aim},10"),
        effects,
        "id,duration_ms,control\nmark,700\nsafe,,invulnerable",
    );
    let [ada, bob] = fight.ids();
    (fight, ada, bob)
}

#[test]
fn who_chooses_the_sides_that_an_area_reaches() {
    for (who, expected) in [("", [0, 0, 1]), ("enemies", [0, 0, 1]), ("allies", [1, 1, 0]), ("all", [1, 1, 1])] {
        let (mut fight, ada, bob) = fight("self", &format!("group,do,amount,area,who\nit,damage,1,circle 6,{who}"));
        let ally = fight.spawn_ally("man", from_ada(0.0, 2.0));
        fight.cast(ADA, "it", Target::Own, 200);
        assert_eq!([ada, ally, bob].map(|it| HEALTH - fight.health(it)), expected, "{who}");
    }
}

#[test]
fn an_area_reaches_any_body_that_it_touches() {
    for (area, inside, outside) in [
        ("circle 2", [(0.0, 7.35), (-2.35, 5.0)], [(0.0, 2.55), (2.45, 5.0)]),
        ("cone 4 90", [(0.0, 4.35), (2.5, 2.0)], [(-2.6, 2.0), (0.0, -1.0)]),
        ("line 6 2", [(0.0, 6.35), (1.35, 3.0)], [(-1.45, 3.0), (0.9, 6.5)]),
    ] {
        let (mut fight, ..) = fight("point", &format!("group,do,amount,area\nit,damage,1,{area}"));
        let units = [inside, outside].map(|places| places.map(|(x, y)| fight.spawn("man", from_ada(x, y))));
        fight.cast(ADA, "it", from_ada(0.0, 5.0), 200);
        assert_eq!(units.map(|units| units.map(|it| HEALTH - fight.health(it))), [[1, 1], [0, 0]], "{area}");
    }
}

#[test]
fn a_comparison_chooses_between_a_row_and_its_else() {
    let (mut fight, _, bob) =
        fight("enemy", "group,do,amount,chance,else\nit,damage,100,target.health < 990,weak\nweak,damage,7");
    (0..3).for_each(|_| fight.cast(ADA, "it", bob, 200));
    assert_eq!(fight.damage_to(bob), [7, 7, 100]);
}

#[test]
fn random_is_drawn_anew_for_each_hit() {
    let (mut fight, _, bob) =
        fight("enemy", "group,do,amount,every_ms,duration_ms\nit,damage,\"random(4, 6)\",50,3000");
    fight.cast(ADA, "it", bob, 3500);
    assert_eq!(std::collections::BTreeSet::from_iter(fight.damage_to(bob)), [4, 5, 6].into());
}

#[test]
fn even_keeps_the_rate_and_shortens_streaks() {
    let [plain, even] = ["no", "yes"].map(|even| {
        let effects = format!(
            "group,do,amount,chance,even,else,every_ms,duration_ms\nit,damage,1,20%,{even},miss,10,10000\nmiss,damage,0"
        );
        let (mut fight, _, bob) = fight("enemy", &effects);
        fight.cast(ADA, "it", bob, 10_500);
        let tries = fight.damage_to(bob);
        assert_eq!(tries.len(), 1000);
        (tries.iter().sum::<u32>(), tries.split(|&hit| hit == 1).map(<[u32]>::len).max().unwrap())
    });
    // Each fifth of a success is one try, so two successes are at most two shares of five tries apart.
    assert!((199..=201).contains(&even.0) && even.1 <= 9, "{even:?}");
    assert!((160..=240).contains(&plain.0) && plain.1 > 9, "{plain:?}");
}

#[test]
fn a_zone_a_channel_and_a_buff_pulse_twelve_times_at_any_tick_rate() {
    for tick_hz in [10, 30, 128] {
        let mut fight = Fight::at_rate(
            tick_hz,
            "id,aim,range_m,channel_ms,every_ms\nzone,enemy,10\nbeam,enemy,10,3000,250",
            "group,do,amount,every_ms,duration_ms\nzone,damage,1,250,3000\nbeam,damage,2\nburn,damage,3",
            "id,duration_ms,every_ms,on_tick\nburning,3000,250,burn",
        );
        let bob = fight.own_id(BOB);
        fight.give(bob, "burning");
        fight.cast(ADA, "zone", bob, 300);
        fight.cast(ADA, "beam", bob, 4000);
        let counts = [1, 2, 3].map(|amount| fight.damage_to(bob).iter().filter(|&&hit| hit == amount).count());
        assert_eq!(counts, [12; 3], "{tick_hz} Hz");
    }
}

#[test]
fn a_delayed_area_is_told_at_once_and_strikes_later() {
    let effects = "group,do,amount,area,delay_ms,every_ms,duration_ms\nit,damage,5,circle 2,1000,200,400";
    let (mut fight, ada, _) = fight("point", effects);
    fight.cast(ADA, "it", BOB_M, 2000);
    let [(told_at, effect)] = fight.heard_with_ticks::<Effect>(BOB)[..] else { panic!("it is told once") };
    assert_eq!(
        (effect.kind, effect.caster, Some(effect.group)),
        (EffectKind::Damage, ada, fight.tables().groups.find("it"))
    );
    assert_eq!((effect.place_cm, effect.area), (Some(ivec2(5500, 5000)), Some(Area::Circle { radius_cm: 200 })));
    assert_eq!((effect.delay_ms, effect.duration_ms), (Some(1000), Some(400)));
    assert!(fight.heard_with_ticks::<Hit>(BOB).iter().map(|(tick, _)| tick - told_at).eq([36, 42]));
}

#[test]
fn an_effects_event_has_what_it_takes_to_draw_it() {
    let (ada_cm, aim_cm, south) = (ivec2(5000, 5000), ivec2(5000, 5400), Heading::of(glam::DVec2::Y));
    for (row, kind, place_cm, heading, end_cm, duration_ms) in [
        ("damage,1,cone 3 90", EffectKind::Damage, ada_cm, south, None, None),
        ("heal,1,circle 3", EffectKind::Heal, aim_cm, None, None, None),
        ("projectile,,,20", EffectKind::Projectile, ada_cm, south, Some(ivec2(5000, 6000)), Some(500)),
        ("charge,,,10", EffectKind::Charge, ada_cm, south, Some(aim_cm), Some(400)),
        ("dash,,,10", EffectKind::Dash, ada_cm, south, Some(aim_cm), Some(400)),
        ("blink", EffectKind::Blink, ada_cm, south, Some(aim_cm), Some(33)),
        ("wall,,line 4 1,,900", EffectKind::Wall, aim_cm, south, None, Some(900)),
        ("summon,,,,900,imp", EffectKind::Summon, aim_cm, None, None, Some(900)),
    ] {
        let (mut fight, ..) = fight("point", &format!("group,do,amount,area,speed_mps,duration_ms,unit\nit,{row}"));
        fight.cast(ADA, "it", from_ada(0.0, 4.0), 300);
        let told = fight
            .heard::<Effect>(BOB)
            .into_iter()
            .map(|it| (it.kind, it.place_cm, it.heading, it.end_cm, it.duration_ms));
        assert_eq!(told.collect::<Vec<_>>(), [(kind, Some(place_cm), heading, end_cm, duration_ms)]);
    }
}

#[test]
fn an_effect_on_one_unit_is_told_with_its_row_and_target() {
    use EffectKind::*;
    let effects =
        "group,do,buff,distance_m,who\nit,buff,mark,,self\nit,dispel\nit,interrupt\nit,knockback,,1\nit,pull,,1";
    let (mut fight, ada, bob) = fight("enemy", effects);
    fight.cast(ADA, "it", bob, 300);
    let told = fight.heard::<Effect>(BOB);
    let expected = [(Buff, ada), (Dispel, bob), (Interrupt, bob), (Knockback, bob), (Pull, bob)];
    assert!(told.iter().map(|it| (it.row, (it.kind, it.target.unwrap()))).eq((0..).zip(expected)), "{told:?}");
    assert_eq!(told[0].duration_ms, Some(700));
}

#[test]
fn the_fastest_aimed_projectile_passes_allies_but_no_enemy_or_wall() {
    let (mut fight, _, bob) =
        fight("direction", "group,do,amount,speed_mps,then\nit,projectile,,500,hit\nhit,damage,5");
    let ally = fight.spawn_ally("man", from_ada(2.0, 0.0));
    let [behind, past_wall] = [(7.0, 0.0), (0.0, -8.0)].map(|(x, y)| fight.spawn("man", from_ada(x, y)));
    fight.cast(ADA, "it", EAST, 300);
    fight.cast(ADA, "it", NORTH, 300);
    assert_eq!([bob, ally, behind, past_wall].map(|it| HEALTH - fight.health(it)), [5, 0, 0, 0]);
    let [Impact { shot, at_cm }] = fight.heard(BOB)[..] else { panic!("one was cut short") };
    assert!(Some(shot) == fight.heard::<Effect>(BOB)[0].shot && (5450..=5460).contains(&at_cm.x));
}

#[test]
fn a_homing_projectile_keeps_the_flight_time_of_its_launch() {
    let (mut fight, _, bob) = fight("enemy", "group,do,amount,speed_mps,then\nit,projectile,,5,hit\nhit,damage,5");
    fight.cast(ADA, "it", bob, 200);
    fight.client(BOB).walk(Vec2::X);
    fight.wait(1200);
    assert_eq!(fight.heard_with_ticks::<Hit>(BOB)[0].0 - fight.heard_with_ticks::<Effect>(BOB)[0].0, 30);
}

#[test]
fn dealt_is_what_the_last_damage_row_took() {
    let effects = "group,do,amount,who,chance,then
        it,damage,40,,,echo
        it,damage,dealt / 4
        it,damage,500,,0
        it,damage,1 + dealt
        echo,damage,dealt / 2";
    let (mut fight, _, bob) = fight("enemy", effects);
    fight.cast(ADA, "it", bob, 200);
    assert_eq!(fight.damage_to(bob), [40, 20, 10, 1]);
}

#[test]
fn division_by_zero_a_negative_amount_and_an_overflow_stay_in_bounds() {
    let huge = ["caster.power * 1000000000"; 12].join(" * ");
    let effects = format!(
        "group,do,amount,who
        it,damage,5 + 1 / (caster.power - 10)
        it,damage,1 - caster.power
        it,heal,{huge}
        it,damage,{huge}"
    );
    let (mut fight, _, bob) = fight("enemy", &effects);
    fight.cast(ADA, "it", bob, 200);
    assert_eq!((fight.damage_to(bob), fight.healing_to(bob)), (vec![5, 0, HEALTH], vec![5]));
}

#[test]
fn a_projectile_or_a_charge_that_meets_an_invulnerable_unit_still_bursts_on_others() {
    for (aim, verb) in [("direction", "projectile"), ("enemy", "charge")] {
        let effects = format!("group,do,amount,area,speed_mps,then\nit,{verb},,,20,burst\nburst,damage,5,circle 3");
        let (mut fight, _, bob) = fight(aim, &effects);
        let beside = fight.spawn("man", from_ada(5.0, 2.0));
        fight.give(bob, "safe");
        fight.cast(ADA, "it", bob, 600);
        assert_eq!([bob, beside].map(|it| HEALTH - fight.health(it)), [0, 5], "{verb}");
    }
}
