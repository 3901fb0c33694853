//! Seeded fights on generated maps, with generated monsters, in which none is hurt by someone whom it cannot answer.
//!
//! The check does not use the monster's own logic. It stands the attacker still in a separate world,
//! provokes the monster there, and watches whether a blow comes.

use std::collections::BTreeSet;

use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg64Mcg;

use crate::rig::*;

const SEEDS: u64 = 120;
const SIDE_M: usize = 28;
const FIGHT_MS: u32 = 20_000;
/// Enough to walk round any wall of these maps.
const TRIAL_MS: u32 = 40_000;

const EFFECTS: &str = "group,do,amount,area,buff,speed_mps,distance_m,delay_ms,then
    shoot,damage,60
    slay,damage,400
    poison,buff,,,poisoned
    meteor,damage,200,circle 3,,,,1500
    lob,projectile,,,,8,,,shoot
    shove,knockback,,,,,3
    stun,buff,,,stunned
    attack,damage,1
    taunt,interrupt";
const BUFFS: &str = "id,duration_ms,control,every_ms,on_tick
    poisoned,6000,,500,shoot
    stunned,700,stun
    hidden,4000,stealth
    safe,4000,invulnerable";
const HERO_SKILLS: [&str; 7] = ["shoot", "slay", "poison", "meteor", "lob", "shove", "stun"];

struct Scene {
    stage: Stage,
    free_m: Vec<Vec2>,
    /// No attacker that the monster can answer is further than this from its home.
    furthest_m: f32,
}

/// Blocks of rock with slits and doors through them, round a clearing in the middle.
fn rows(random: &mut Pcg64Mcg) -> Vec<String> {
    let mut tiles = [['.'; SIDE_M]; SIDE_M];
    let mut paint = |[x, y]: [usize; 2], [width, height]: [usize; 2], mark| {
        for row in tiles.iter_mut().skip(y).take(height) {
            row.iter_mut().skip(x).take(width).for_each(|tile| *tile = mark);
        }
    };
    for _ in 0..random.random_range(4..12) {
        paint([(); 2].map(|()| random.random_range(0..SIDE_M)), [(); 2].map(|()| random.random_range(1..14)), '#');
    }
    for _ in 0..random.random_range(2..7) {
        let across = random.random_range(9..19);
        let width = *[1, 1, 1, 2, 3].choose(random).unwrap();
        if random.random() {
            paint([across, 0], [width, SIDE_M], '.')
        } else {
            paint([0, across], [SIDE_M, width], '.')
        }
    }
    paint([11, 11], [6, 6], '.');
    tiles.iter().map(String::from_iter).collect()
}

fn scene(random: &mut Pcg64Mcg) -> Scene {
    let radius_m = *[0.3, 0.6, 0.8, 1.2].choose(random).unwrap();
    let range_m = *[0.5, 1.0, 1.0, 3.0, 8.0].choose(random).unwrap();
    let leash_m = *[5.0, 10.0, 60.0].choose(random).unwrap();
    let speed_mps = random.random_range(3..8);
    let cast_ms = random.random_range(0..600);
    let aggro_m = *[0, 8].choose(random).unwrap();
    let monster_skills = ["attack", "attack taunt"].choose(random).unwrap();
    let units = format!(
        "id,health,speed_mps,radius_m,skills,ai
        hero,1000000,6,0.4,{},
        monster,1000,{speed_mps},{radius_m},{monster_skills},leashed
        twin,1000,{speed_mps},{radius_m},{monster_skills},free",
        HERO_SKILLS.join(" ")
    );
    let hero_skills = HERO_SKILLS.map(|skill| format!("{skill},enemy,60,,500\n")).concat();
    let skills = format!(
        "id,aim,range_m,cast_ms,cooldown_ms\n{hero_skills}attack,enemy,{range_m},{cast_ms},800\ntaunt,enemy,30,,3000"
    );
    let ai = format!("id,aggro_m,leash_m\nleashed,{aggro_m},{leash_m}\nfree,,1000");
    let rows = rows(random);
    let tiles = (0..SIDE_M).flat_map(|y| (0..SIDE_M).map(move |x| (x, y)));
    let free_m = tiles.filter(|&(x, y)| rows[y].as_bytes()[x] == b'.').map(|(x, y)| vec2(x as f32, y as f32) + 0.5);
    let tables = [("units", &*units), ("skills", &skills), ("effects", EFFECTS), ("buffs", BUFFS), ("ai", &ai)];
    // Besides the leash and the blow: both bodies, the slack of a cast, and a home that somebody stood on.
    let furthest_m = leash_m + range_m + radius_m + 0.4 + 0.25 + 4.0 * radius_m;
    Scene { free_m: free_m.collect(), stage: stage(&tables, Map::from_rows(&rows)), furthest_m }
}

fn strikes_back(scene: &Scene, monster_m: Vec2, hero_m: Vec2) -> bool {
    let mut trial = Field::on(scene.stage.clone());
    let twin = trial.monster("twin", monster_m);
    let hero = trial.hero(hero_m);
    trial.apply(Command::Damage { unit: twin, points: 1, by: hero });
    trial.wait_until(TRIAL_MS, |trial| trial.has_hit(twin, hero))
}

fn act(field: &mut Field, scene: &Scene, (hero, monster): (UnitId, UnitId), random: &mut Pcg64Mcg) {
    let somewhere_m = *scene.free_m.choose(random).unwrap();
    match random.random_range(0..1000) {
        0..10 => field.walk(hero, somewhere_m),
        10..20 => {
            field.walk(hero, somewhere_m);
            field.apply(Command::Teleport(hero, cm(somewhere_m)));
        }
        20..24 => field.give(hero, ["hidden", "safe"].choose(random).unwrap()),
        24 => _ = field.apply(Command::Remove(hero)),
        25..80 => field.press(hero, HERO_SKILLS.choose(random).unwrap(), monster),
        _ => {}
    }
}

/// Says whether the monster died.
fn play(seed: u64) -> bool {
    let random = &mut Pcg64Mcg::seed_from_u64(seed);
    let scene = scene(random);
    let mut field = Field::on(scene.stage.clone());
    let home_m = vec2(14.0, 14.0);
    let monster = field.monster("monster", home_m);
    let heroes: Vec<_> =
        (0..random.random_range(1..4)).map(|_| field.hero(*scene.free_m.choose(random).unwrap())).collect();
    let mut tried = BTreeSet::new();
    field.wait_until(FIGHT_MS, |field| {
        let is_here = |field: &Field, hero: UnitId| field.space.entity(hero).is_ok();
        for hit in std::mem::take(&mut field.hits).into_iter().filter(|hit| hit.to == monster) {
            let mut can_answer = |hero: UnitId| {
                let monster_m = field.at_m(monster);
                let hero_m = field.at_m(hero);
                let places = [monster_m, hero_m].map(|at_m| at_m.as_ivec2().to_array());
                let is_known = field.health(monster) > 0 && !tried.insert(places);
                field.buffs(hero).is_empty()
                    && hero_m.distance(home_m) <= scene.furthest_m
                    && (is_known || strikes_back(&scene, monster_m, hero_m))
            };
            // For one who has left, any of their team can be answered instead.
            let mut suspects = heroes.iter().filter(|&&hero| hero == hit.from || !is_here(field, hit.from));
            assert!(
                suspects.any(|&hero| is_here(field, hero) && can_answer(hero)),
                "seed {seed}, tick {}: {hit:?} at {}, from {:?}",
                field.space.clock().tick,
                field.at_m(monster),
                is_here(field, hit.from).then(|| field.at_m(hit.from))
            );
        }
        for &hero in &heroes {
            if is_here(field, hero) {
                act(field, &scene, (hero, monster), random);
            }
        }
        field.health(monster) == 0
    })
}

#[test]
fn no_monster_is_hurt_by_someone_whom_it_cannot_answer() {
    let death_count = (0..SEEDS).filter(|&seed| play(seed)).count() as u64;
    assert!(death_count >= SEEDS / 5, "only {death_count} monsters died");
}
