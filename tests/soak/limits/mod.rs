//! Games at the stated limits, served and edited while a player summons. `benches/limits.sh` runs them.

mod files;
#[path = "../../../sim/tests/routes/maps.rs"]
#[allow(dead_code, reason = "the tests of routes use the rest")]
mod maps;
mod meter;

use glam::{DVec2, IVec2, ivec2};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use tickwright::data::{MAP_CAMPS_MAX, MAP_GATES_MAX, MAP_MONSTERS_MAX, MAP_TRIGGERS_MAX, TABLE_ROWS_MAX};

use files::*;
use meter::{Served, refuse};

const MONSTERS: usize = MAP_MONSTERS_MAX as usize;

fn random() -> Pcg64Mcg {
    Pcg64Mcg::seed_from_u64(1)
}

/// Objects on a lattice of squares, from 100 m off the start.
fn lattice(count: usize, side_m: f32, object: impl Fn(usize, [f32; 4]) -> String) -> String {
    let columns = count.isqrt() + 1;
    let place = |index: usize| [index % columns, index / columns].map(|at| 100.0 + at as f32 * side_m);
    (0..count).map(|index| object(index, [place(index)[0], place(index)[1], side_m, side_m])).collect()
}

fn oval(centre_cm: IVec2, radius_cm: f64, corners: u32) -> String {
    let turn = move |corner| DVec2::from_angle(std::f64::consts::TAU * f64::from(corner) / f64::from(corners));
    wall((0..corners).map(|corner| centre_cm + (turn(corner) * radius_cm).as_ivec2()))
}

#[test]
#[ignore = "timed"]
fn maze() {
    let rows = maps::maze(3_000, 1, &mut random());
    let with_wolves = |count| map(3_000, &rows, &camp("wolf", count, [0.0, 0.0, 3_000.0, 3_000.0]));
    let mut served = Served::start("a maze of 3,000 m", [with_wolves(MONSTERS)]);
    served.save("a new radius", [units(0.45, 5, "")]);
    served.save("a summon that fits nowhere", [units(0.45, 5, "giant,100,10,6,beast,"), summons(&["giant"])]);
    served.save("one wolf fewer", [with_wolves(MONSTERS - 1)]);
}

#[test]
#[ignore = "timed"]
fn pillars() {
    let mut random = random();
    let rows = maps::rows(4_096, |tile| tile.min_element() > 3 && random.random_bool(0.06));
    Served::start("a million pillars", [map(4_096, &rows, &camp("wolf", MONSTERS, [0.0, 0.0, 4_096.0, 4_096.0]))]);
}

#[test]
#[ignore = "timed"]
fn one_camp() {
    let field = |count, more: &str| map(600, &[], &(camp("wolf", count, [400.0, 400.0, 20.0, 20.0]) + more));
    let mut served = Served::start("a camp of 4", [field(4, "")]);
    served.save("the most monsters", [field(MONSTERS, "")]);
    served.save("a new row", [units(0.4, 5, "rat,5,0.2,5,,")]);
    served.save("a new speed", [units(0.4, 6, "")]);
    served.save("a new radius", [units(0.45, 6, "")]);
    served.save("a wall beside them", [field(MONSTERS, &oval(ivec2(5_000, 5_000), 500.0, 8))]);
    served.save("a wall on them", [field(MONSTERS, &oval(ivec2(41_000, 41_000), 10_000.0, 8))]);
    served.save("a gate on them", [field(MONSTERS, &object("gate", "", [300.0, 300.0, 200.0, 200.0], &[]))]);
    served.save("a smaller map", [map(50, &[], "")]);
}

#[test]
#[ignore = "timed"]
fn a_camp_on_the_start() {
    let field = |count| map(600, &[], &camp("wolf", count, [0.0, 0.0, 20.0, 20.0]));
    Served::start("a camp of 4 on the start", [field(4)]).save("the most monsters", [field(MONSTERS)]);
}

#[test]
#[ignore = "timed"]
fn many_camps() {
    let camps = |skipped| {
        lattice(MAP_CAMPS_MAX, 10.0, |at, area| if at == skipped { "".into() } else { camp("wolf", 1, area) })
    };
    let mut served = Served::start("the most camps", [map(4_096, &[], &camps(usize::MAX))]);
    served.save("the first one deleted", [map(4_096, &[], &camps(0))]);
}

#[test]
#[ignore = "timed"]
fn many_sizes() {
    let kinds = |health| {
        let row = |index| format!("kind{index},{health},{},5,beast,\n", (5 + index % 996) as f32 / 100.0);
        units(0.4, 5, &(0..TABLE_ROWS_MAX - 3).map(row).collect::<String>())
    };
    let mut random = random();
    let rows = maps::rows(1_500, |tile| tile.max_element() < 100 && tile.min_element() > 3 && random.random_bool(0.05));
    let camps = lattice(996, 40.0, |index, area| camp(&format!("kind{index}"), 1, area));
    let called = summons(&["kind0", "kind20", "kind50", "kind300", "kind995"]);
    let mut served = Served::start("the most units, of every radius", [kinds(100), called, map(1_500, &rows, &camps)]);
    served.save("every row edited", [kinds(200)]);
}

#[test]
#[ignore = "timed"]
fn many_gates() {
    let keep = |gate_m| {
        let plate = |at: usize| object("", "plate", [200.0 + at as f32, 200.0, [8.0, 800.0][at % 2], 8.0], &[]);
        let plates: String = (0..MAP_TRIGGERS_MAX / MAP_GATES_MAX).map(plate).collect();
        let camps = lattice(960, 10.0, |_, area| camp("wolf", MONSTERS / 960, area));
        let gates = lattice(MAP_GATES_MAX, 30.0, |_, [x, y, ..]| {
            object("gate", "", [x, y, gate_m, 1.0], &[("trigger", "plate"), ("guards", "den")])
        });
        map(1_200, &[], &(plates + &camps + &gates))
    };
    Served::start("the most gates, triggers and guards", [keep(30.0)]).save("every gate edited", [keep(29.0)]);
}

#[test]
#[ignore = "timed"]
fn many_shapes() {
    let towers = |corners| {
        lattice(1_000, 30.0, |_, [x, y, ..]| {
            oval((DVec2::new(x.into(), y.into()) * 100.0).as_ivec2(), 1_000.0, corners)
        })
    };
    let wolves = camp("wolf", 10_000, [0.0, 0.0, 1_200.0, 1_200.0]);
    let mut served = Served::start("the most points of shapes", [map(4_096, &[], &(towers(1_000) + &wolves))]);
    served.save("all in one shape", [map(4_096, &[], &(oval(IVec2::splat(204_800), 200_000.0, 1_000_000) + &wolves))]);
}

#[test]
#[ignore = "timed"]
fn past_the_limits() {
    refuse("a pillar on every other tile", map(4_096, &maps::rows(4_096, |tile| tile % 2 == IVec2::ZERO), ""));
    refuse("long shapes", map(4_096, &[], &wall((0..1_000_000).map(|at| ivec2(at / 3, at % 2 * 400_000)))));
    refuse("shapes in a heap", map(100, &[], &wall((0..1_000_000).map(|at| ivec2(5_000 + at % 99, 5_000 + at % 97)))));
    refuse("a camp too large for its map", map(100, &[], &camp("wolf", MONSTERS, [40.0, 40.0, 20.0, 20.0])));
    refuse("camps in a heap", map(4_096, &[], &camp("wolf", 1, [900.0, 900.0, 1.0, 1.0]).repeat(MAP_CAMPS_MAX)));
}
