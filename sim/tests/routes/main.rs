//! Routes: they are short, a real body can walk them, and they exist wherever there is a way.

mod generated;
mod maps;

use std::{fs, path::Path, sync::Arc};

use glam::{DVec2, IVec2, ivec2};
use pathfinding::directed::bfs::bfs_reach;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use tickwright_data::{Game, Map, Shape};
use tickwright_sim::*;

const MAN: Body = Body { radius_cm: 40 };
const TICK_HZ: u32 = 30;

fn terrain(map: Map) -> Terrain {
    Terrain::new(Arc::new(map))
}

/// It has no camps, and so no graphs.
fn stage(map: Map) -> Stage {
    Stage::new(Arc::new(Game::new(Vec::new()).with_map("test", map)), 0)
}

/// Two rooms, and between them a corridor 1 m wide.
fn two_rooms() -> Terrain {
    terrain(Map::from_rows(&["....###....", "....###....", "...........", "....###....", "....###...."]))
}

fn barrier(from_cm: IVec2, to_cm: IVec2) -> Obstacle {
    Obstacle { from_cm, to_cm, radius_cm: 25 }
}

fn legs(from_cm: IVec2, corners_cm: &[IVec2]) -> impl Iterator<Item = [DVec2; 2]> {
    [from_cm].into_iter().chain(corners_cm.iter().copied()).zip(corners_cm).map(|(a, &b)| [a.into(), b.into()])
}

fn length_cm(from_cm: IVec2, corners_cm: &[IVec2]) -> f64 {
    legs(from_cm, corners_cm).map(|[a, b]| a.distance(b)).sum()
}

/// The distance between two segments, with none of the world's own geometry.
fn gap_cm(one: [DVec2; 2], other: [DVec2; 2]) -> f64 {
    let straddles = |[a, b]: [DVec2; 2], [c, d]: [DVec2; 2]| (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < 0.0;
    let to_point = |[a, b]: [DVec2; 2], at: DVec2| {
        at.distance(a.lerp(b, ((at - a).dot(b - a) / a.distance_squared(b).max(1.0)).clamp(0.0, 1.0)))
    };
    let gaps = [to_point(one, other[0]), to_point(one, other[1]), to_point(other, one[0]), to_point(other, one[1])];
    if straddles(one, other) && straddles(other, one) { 0.0 } else { gaps.into_iter().fold(f64::MAX, f64::min) }
}

fn is_clear([a, b]: [DVec2; 2], body: Body, obstacles: &[Obstacle]) -> bool {
    let min_cm = a.min(b).as_ivec2();
    let max_cm = a.max(b).as_ivec2();
    obstacles.iter().all(|&Obstacle { from_cm, to_cm, radius_cm }| {
        let apart_cm = radius_cm + i32::from(body.radius_cm);
        (from_cm.min(to_cm) - max_cm).max(min_cm - from_cm.max(to_cm)).max_element() > apart_cm
            || gap_cm([a, b], [from_cm.into(), to_cm.into()]) > f64::from(apart_cm) - 1e-6
    })
}

fn obstacles(terrain: &Terrain, barriers: &[Obstacle]) -> Vec<Obstacle> {
    terrain.map().wall_segments().into_iter().map(Obstacle::wall).chain(barriers.iter().copied()).collect()
}

/// Walks a real body to each corner in turn, and says where it got stuck, if it did.
fn walk(
    terrain: &Terrain,
    from_cm: IVec2,
    corners_cm: &[IVec2],
    body: Body,
    barriers: &[Obstacle],
) -> Result<(), IVec2> {
    let mut motion = Motion { position: Position::at(from_cm), heading: None, speed: Speed { cm_per_s: 600 }, body };
    let mut clock = tickwright_sim::Clock { tick: 0, hz: TICK_HZ };
    for &corner_cm in corners_cm {
        while motion.position.cm() != corner_cm {
            clock.tick += 1;
            motion = step(motion, Walk::To(corner_cm), clock, terrain.walls(), barriers);
            motion.heading.ok_or(motion.position.cm())?;
        }
    }
    Ok(())
}

fn walked_route(
    terrain: &Terrain,
    from_cm: IVec2,
    to_cm: IVec2,
    body: Body,
    barriers: &[Obstacle],
) -> Option<Vec<IVec2>> {
    let corners_cm = terrain.route(from_cm, to_cm, body, barriers).corners_cm?;
    assert_eq!(walk(terrain, from_cm, &corners_cm, body, barriers), Ok(()), "from {from_cm} by {corners_cm:?}");
    Some(corners_cm)
}

#[test]
fn a_route_turns_once_at_each_corner_of_a_wall() {
    let route = walked_route(&two_rooms(), ivec2(350, 50), ivec2(750, 450), MAN, &[]);
    assert_eq!(route.unwrap(), [ivec2(360, 240), ivec2(740, 260), ivec2(750, 450)]);
}

#[test]
fn a_corridor_lets_through_only_what_fits() {
    let passes = |radius_cm| walked_route(&two_rooms(), ivec2(100, 100), ivec2(1000, 400), Body { radius_cm }, &[]);
    assert_eq!([5, 40, 50, 51, 60].map(|radius_cm| passes(radius_cm).is_some()), [true, true, true, false, false]);
}

#[test]
fn a_body_squeezes_between_two_corners() {
    // The corners are 141 cm apart.
    let rows = ["....####", "....####", "....####", "........", "###.....", "###.....", "###....."];
    let terrain = terrain(Map::from_rows(&rows));
    let passes = |radius_cm| walked_route(&terrain, ivec2(100, 100), ivec2(700, 600), Body { radius_cm }, &[]);
    assert_eq!([68, 71].map(|radius_cm| passes(radius_cm).is_some()), [true, false]);
}

#[test]
fn a_goal_by_a_wall_is_moved_and_one_inside_is_unreachable() {
    let end = |to_cm| walked_route(&two_rooms(), ivec2(40, 100), to_cm, MAN, &[]).and_then(|it| it.last().copied());
    assert_eq!(end(ivec2(710, 100)), Some(ivec2(740, 100)));
    assert_eq!(end(ivec2(705, 5)), Some(ivec2(740, 40)));
    for to_cm in [ivec2(550, 100), ivec2(695, 100), ivec2(-10, 100), IVec2::MAX, IVec2::MIN] {
        assert_eq!(end(to_cm), None, "{to_cm}");
    }
}

#[test]
fn a_route_goes_round_a_barrier_and_not_through_a_gate() {
    let from_cm = ivec2(500, 900);
    let to_cm = ivec2(1500, 900);
    let field = terrain(Map::open(20, 20));
    let ice = [barrier(ivec2(1000, 600), ivec2(1000, 1400))];
    assert!(field.is_way_clear(from_cm, to_cm, MAN, &[]) && !field.is_way_clear(from_cm, to_cm, MAN, &ice));
    assert_eq!(walked_route(&field, from_cm, to_cm, MAN, &ice).unwrap(), [ivec2(935, 535), ivec2(1065, 535), to_cm]);

    let gate = [barrier(ivec2(550, 200), ivec2(550, 300))];
    assert_eq!(two_rooms().route(ivec2(100, 100), ivec2(1000, 400), MAN, &gate).corners_cm, None);
}

#[test]
fn a_body_inside_a_barrier_is_led_out() {
    let field = terrain(Map::open(20, 20));
    let ice = [barrier(ivec2(1000, 600), ivec2(1000, 1400))];
    for x in [950, 990, 1000, 1010] {
        assert!(walked_route(&field, ivec2(x, 900), ivec2(1500, 900), MAN, &ice).is_some(), "{x}");
    }
    let along_corridor = [barrier(ivec2(300, 230), ivec2(800, 230))];
    assert!(walked_route(&two_rooms(), ivec2(450, 255), ivec2(100, 100), MAN, &along_corridor).is_some());
}

/// A field of pillars 150 m across, with a yard in one corner that has one door, and a cell that has none.
fn pillars_and_keep() -> Terrain {
    let mut random = Pcg64Mcg::seed_from_u64(1);
    let mut is_solid = |x, y| match (x, y) {
        (10, 5) => false,
        (10, ..=10) | (..=10, 10) | (11..=20, 3) | (20, ..=3) => true,
        (..25, ..15) => false,
        _ => random.random_bool(0.05),
    };
    let rows: Vec<String> =
        (0..150).map(|y| (0..150).map(|x| if is_solid(x, y) { '#' } else { '.' }).collect()).collect();
    terrain(Map::from_rows(&rows))
}

#[test]
fn a_goal_that_is_walled_in_or_behind_a_gate_costs_little() {
    let terrain = pillars_and_keep();
    let far_cm = ivec2(14_950, 14_950);
    let yard_cm = ivec2(200, 200);
    let cell_cm = ivec2(1500, 150);
    let gate = [barrier(ivec2(1050, 500), ivec2(1050, 600))];
    let open = terrain.route(far_cm, yard_cm, MAN, &[]);
    assert!(open.corners_cm.is_some());
    let walled_in = terrain.route(far_cm, cell_cm, MAN, &[]);
    assert!(walled_in.corners_cm.is_none() && walled_in.work < 500, "{walled_in:?}");
    for (from_cm, to_cm) in [(far_cm, yard_cm), (yard_cm, far_cm)] {
        let shut = terrain.route(from_cm, to_cm, MAN, &gate);
        assert!(shut.corners_cm.is_none() && shut.work < open.work + 1_000, "{shut:?} against {}", open.work);
    }
}

#[test]
fn a_search_stops_at_its_limit_of_work() {
    // Each barrier all but closes the field, at alternate sides.
    let slalom =
        (0..4_096).map(|at| barrier(ivec2(200 + at * 98, at % 2 * 300), ivec2(200 + at * 98, 700 + at % 2 * 300)));
    let slalom: Vec<_> = slalom.map(|it| Obstacle { radius_cm: 5, ..it }).collect();
    let search = terrain(Map::open(4_096, 10)).route(ivec2(50, 500), ivec2(409_000, 500), MAN, &slalom);
    assert_eq!((search.corners_cm, search.gave_up), (None, true));
    assert!((ROUTE_WORK_MAX..ROUTE_WORK_MAX * 11 / 10).contains(&search.work), "{}", search.work);
}

#[test]
fn a_search_does_not_depend_on_what_came_before() {
    let search =
        |terrain: &Terrain, radius_cm| terrain.route(ivec2(100, 100), ivec2(1000, 400), Body { radius_cm }, &[]);
    let used = two_rooms();
    for radius_cm in (5..10 + ROUTE_BODY_SIZES_MAX as u16).cycle().take(3 * ROUTE_BODY_SIZES_MAX) {
        assert_eq!(search(&used, radius_cm), search(&two_rooms(), radius_cm));
    }
}

const ROUGH_CM: IVec2 = ivec2(4000, 2400);

fn anywhere(random: &mut Pcg64Mcg) -> IVec2 {
    ivec2(random.random_range(0..ROUGH_CM.x), random.random_range(0..ROUGH_CM.y))
}

fn cluster(random: &mut Pcg64Mcg, count: usize) -> Vec<IVec2> {
    let centre_cm = anywhere(random);
    (0..count).map(|_| centre_cm + ivec2(random.random_range(-500..500), random.random_range(-500..500))).collect()
}

/// Scattered tiles, and thin walls, polygons and barriers that cross them and each other.
fn rough_ground(random: &mut Pcg64Mcg, density: f64) -> (Stage, Vec<Obstacle>) {
    let row = |_| (0..ROUGH_CM.x / 100).map(|_| if random.random_bool(density) { '#' } else { '.' }).collect();
    let mut map = Map::from_rows(&(0..ROUGH_CM.y / 100).map(row).collect::<Vec<String>>());
    for (count, closed) in [(2, false), (2, false), (4, false), (3, true), (3, true), (5, true)] {
        map.add_shape(Shape { points_cm: cluster(random, count), closed });
    }
    let barriers = (0..random.random_range(0..10)).map(|_| {
        let ends_cm = cluster(random, 2);
        Obstacle { from_cm: ends_cm[0], to_cm: ends_cm[1], radius_cm: random.random_range(5..60) }
    });
    (stage(map), barriers.collect())
}

#[test]
fn a_body_can_walk_a_route_to_wherever_a_flood_reaches() {
    const SPACING_CM: i32 = 25;
    let mut routes = 0;
    for seed in 0..40 {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let (radius_cm, density) = [(5, 0.25), (23, 0.2), (40, 0.12), (62, 0.05), (130, 0.01)][seed as usize % 5];
        let (body, (stage, barriers)) = (Body { radius_cm }, rough_ground(&mut random, density));
        let terrain = stage.terrain.clone();
        let obstacles = obstacles(&terrain, &barriers);
        // Routes may miss a gap that is barely wider than the body.
        let padded = Body { radius_cm: radius_cm + 2 + radius_cm / 100 };
        let solid = terrain.map().solid_centres();
        let tiles = std::iter::repeat_with(|| terrain.map().tile_at(anywhere(&mut random)));
        let mut starts_cm =
            tiles.filter(|it| !solid[(it.y * 40 + it.x) as usize]).map(|it| terrain.map().tile_centre_cm(it));
        let from_cm = starts_cm.find(|&it| is_clear([it.into(); 2], padded, &obstacles)).unwrap();
        let flooded: Vec<IVec2> = bfs_reach(from_cm, |&at_cm| {
            let around = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|side| at_cm + side * SPACING_CM);
            around
                .into_iter()
                .filter(|&to_cm| terrain.is_way_clear(at_cm, to_cm, padded, &barriers))
                .collect::<Vec<_>>()
        })
        .collect();

        for _ in 0..25 {
            let [from_cm, to_cm] = [(); 2].map(|()| flooded[random.random_range(0..flooded.len() as u32) as usize]);
            let context = format!("seed {seed}, from {from_cm} to {to_cm}");
            let is_straight = is_clear([from_cm.into(), to_cm.into()], body, &obstacles);
            assert_eq!(terrain.is_way_clear(from_cm, to_cm, body, &barriers), is_straight, "{context}");
            let route = |to_cm| terrain.route(from_cm, to_cm, body, &barriers).corners_cm;
            let reachable = route(to_cm).expect(&context);
            assert_eq!(reachable.last(), Some(&to_cm), "{context}");
            let without_graph = stage.route(from_cm, to_cm, body, &barriers).corners_cm.expect(&context);
            for corners_cm in [Some(reachable), Some(without_graph), route(anywhere(&mut random))].into_iter().flatten()
            {
                assert!(legs(from_cm, &corners_cm).all(|leg| is_clear(leg, body, &obstacles)), "{context}");
                assert_eq!(walk(&terrain, from_cm, &corners_cm, body, &barriers), Ok(()), "{context}: {corners_cm:?}");
                routes += usize::from(corners_cm.len() > 1);
            }
        }
        // As when a wall of ice rises under a body.
        for &caught_cm in flooded.iter().step_by(flooded.len() / 5 + 1) {
            let mut barriers = barriers.clone();
            let half_cm = ivec2(random.random_range(-300..300), random.random_range(-300..300));
            let middle_cm = caught_cm + ivec2(random.random_range(-20..20), random.random_range(-20..20));
            barriers.push(barrier(middle_cm - half_cm, middle_cm + half_cm));
            if let Some(corners_cm) = terrain.route(caught_cm, from_cm, body, &barriers).corners_cm {
                assert_eq!(
                    walk(&terrain, caught_cm, &corners_cm, body, &barriers),
                    Ok(()),
                    "seed {seed}: {caught_cm} {corners_cm:?}"
                );
            }
        }
    }
    assert!(routes > 1_000, "only {routes} routes had a corner");
}

/// Walls of so many faces that no corner sees them all: round towers, some of them hollow and with a door.
#[test]
fn routes_cross_a_wide_map_of_finely_drawn_shapes() {
    const PLOT_CM: i32 = 20_000;
    let mut random = Pcg64Mcg::seed_from_u64(2);
    let mut map = Map::open(800, 800);
    let mut places_cm = Vec::new();
    for plot in 0..16 {
        let centre_cm = ivec2(plot % 4, plot / 4) * PLOT_CM + PLOT_CM / 2;
        let radius_cm = random.random_range(3_000.0..6_000.0);
        let door = random.random_range(0.0..6.0);
        let (closed, faces) = if plot % 2 == 0 { (true, 300) } else { (false, 250) };
        let point = |at| centre_cm + (DVec2::from_angle(door + f64::from(at) / 48.0) * radius_cm).as_ivec2();
        map.add_shape(Shape { points_cm: (0..faces).map(point).collect(), closed });
        places_cm.push(if closed { centre_cm + 7_000 } else { centre_cm });
    }
    let stage = stage(map);
    for body in [5, 40, 1_000].map(|radius_cm| Body { radius_cm }) {
        for (&from_cm, &to_cm) in places_cm.iter().zip(places_cm.iter().cycle().skip(5)) {
            // Without a graph, the largest body's corners cost more than one search may spend.
            let without_graph = (body.radius_cm < 1_000).then(|| stage.route(from_cm, to_cm, body, &[]));
            for search in without_graph.into_iter().chain([stage.terrain.route(from_cm, to_cm, body, &[])]) {
                let corners_cm = search.corners_cm.clone().unwrap_or_default();
                assert_eq!(corners_cm.last(), Some(&to_cm), "{body:?} from {from_cm}: {search:?}");
                assert_eq!(walk(&stage.terrain, from_cm, &corners_cm, body, &[]), Ok(()));
            }
        }
    }
}

#[test]
fn benchmark_routes_are_clear_and_beat_the_published_optima() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/paths");
    if !folder.is_dir() {
        return eprintln!("skipped: there is no {}", folder.display());
    }
    for name in ["den312d.map", "brc202d.map", "Aftershock.map"] {
        let terrain = terrain(Map::load(&folder.join(name)).unwrap());
        let scenario = fs::read_to_string(folder.join(format!("{name}.scen"))).unwrap();
        let mut ratios = Vec::new();
        for line in scenario.lines().skip(1).filter(|line| !line.is_empty()) {
            let numbers: Vec<f64> = line.split('\t').skip(4).map(|field| field.parse().unwrap()).collect();
            let centre_cm = |at: usize| terrain.map().tile_centre_cm(DVec2::from_slice(&numbers[at..]).as_ivec2());
            let from_cm = centre_cm(0);
            let to_cm = centre_cm(2);
            let corners_cm = terrain.route(from_cm, to_cm, MAN, &[]).corners_cm.expect(line);
            assert_eq!(corners_cm.last(), Some(&to_cm), "{line}");
            for [a, b] in legs(from_cm, &corners_cm) {
                let middle_cm = a.midpoint(b).as_ivec2();
                let reach_cm = (b - a).abs().max_element() as i32 / 2 + 50;
                terrain.walls().near(middle_cm, reach_cm, |wall| assert!(is_clear([a, b], MAN, &[wall]), "{line}"));
            }
            let ratio = length_cm(from_cm, &corners_cm) / (numbers[4] * 100.0);
            assert!(ratio <= 1.01, "{line}: {ratio} times the optimum");
            ratios.push(ratio);
        }
        let mean = ratios.iter().sum::<f64>() / ratios.len() as f64;
        assert!(mean <= 0.98, "{name}: {mean} times the optimum on average");
    }
}
