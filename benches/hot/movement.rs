//! One step, and one route.

use std::{hint::black_box, sync::Arc};

use criterion::Criterion;
use glam::{IVec2, Vec2, ivec2};
use tickwright_data::Map;
use tickwright_sim::{Body, Clock, Motion, Obstacle, Position, Speed, Terrain, Walk, Walls, step};

const BODY: Body = Body { radius_cm: 40 };

pub fn steps(criterion: &mut Criterion) {
    let (walls, walk) = (Walls::new(&Map::open(100, 100)), Walk::along(Vec2::new(1.0, -1.0)));
    let middle_cm = IVec2::splat(5000);
    let neighbours =
        [ivec2(82, 0), ivec2(-30, -80), ivec2(-60, 60)].map(|by_cm| Obstacle::body(middle_cm + by_cm, BODY));
    let cases = [
        ("in the open", middle_cm, &[][..]),
        ("along a wall", ivec2(5000, 41), &[]),
        ("in a crowd", middle_cm, &neighbours),
    ];
    for (name, at_cm, others) in cases {
        let motion =
            Motion { position: Position::at(at_cm), heading: None, speed: Speed { cm_per_s: 500 }, body: BODY };
        criterion.bench_function(&format!("step/{name}"), |bencher| {
            bencher.iter(|| step(black_box(motion), walk, Clock { tick: 7, hz: 30 }, &walls, others));
        });
    }
}

pub fn routes(criterion: &mut Criterion) {
    let is_pillar = |x: i32, y: i32| (x + y / 7 * 3) % 7 > 3 && y % 7 > 3;
    let row = |y| (0..200).map(|x| if is_pillar(x, y) { '#' } else { '.' }).collect::<String>();
    let terrain = Terrain::new(Arc::new(Map::from_rows(&(0..200).map(row).collect::<Vec<_>>())));
    terrain.prepare_routes(BODY);
    for (name, to_cm) in [("20 m", IVec2::splat(1550)), ("200 m", IVec2::splat(14_150))] {
        let search = || terrain.route(black_box(IVec2::splat(150)), to_cm, BODY, &[]);
        assert!(search().corners_cm.is_some(), "there is no route of {name}");
        criterion.bench_function(&format!("route among pillars/{name}"), |bencher| bencher.iter(search));
    }
}
