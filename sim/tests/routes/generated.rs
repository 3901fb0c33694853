//! Routes on many generated maps, against a flood fill.

use super::*;

const MAP_COUNT: u64 = 2_000;

/// Thin walls and polygons that cross. Half of the maps have them on whole metres, where many points are in line.
fn polygons(side: i32, random: &mut Pcg64Mcg) -> Map {
    let mut map = Map::open(side as u32, side as u32);
    let step_cm = if random.random_bool(0.5) { 100 } else { 1 };
    for _ in 0..random.random_range(1..side * side / 20) {
        let centre_cm = IVec2::from([(); 2].map(|()| random.random_range(0..side * 100)));
        let count = random.random_range(2..7);
        let point = |_| (centre_cm + IVec2::from([(); 2].map(|()| random.random_range(-250..250)))) / step_cm * step_cm;
        map.add_shape(Shape { points_cm: (0..count).map(point).collect(), closed: count > 2 && count % 2 == 1 });
    }
    map
}

fn generate(seed: u64, random: &mut Pcg64Mcg) -> Map {
    let side = if seed % 100 < 4 { 128 } else { random.random_range(12..40) };
    match seed % 4 {
        0 => Map::from_rows(&maps::maze(side, random.random_range(1..=3), random)),
        1 => Map::from_rows(&maps::binary_tree_maze(side, random)),
        2 => Map::from_rows(&maps::caves(side, random)),
        _ => polygons(side.min(30), random),
    }
}

/// The tile centres that a body can walk to from one of them.
fn flood(terrain: &Terrain, from_cm: IVec2, body: Body) -> Vec<IVec2> {
    let neighbours = |&at_cm: &IVec2| {
        let around = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|side| at_cm + side * 100);
        around.into_iter().filter(move |&to_cm| terrain.is_way_clear(at_cm, to_cm, body, &[]))
    };
    bfs_reach(from_cm, neighbours).collect()
}

fn pick(places_cm: &[IVec2], random: &mut Pcg64Mcg) -> IVec2 {
    places_cm[random.random_range(0..places_cm.len() as u32) as usize]
}

#[test]
fn every_maze_cave_and_polygon_map_has_its_routes() {
    let mut bent_routes = 0;
    let mut refusals = 0;
    for seed in 0..MAP_COUNT {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let stage = stage(generate(seed, &mut random));
        let terrain = &*stage.terrain;
        let map = stage.terrain.map();
        let body = if random.random_bool(0.5) { MAN } else { Body { radius_cm: random.random_range(5..=48) } };
        // Routes may miss a gap that is barely wider than the body.
        let padded = Body { radius_cm: body.radius_cm + 2 };
        let width = map.size_tiles().x;
        let open = (0..).zip(map.solid_centres()).filter(|(_, is_solid)| !is_solid);
        let open = open.map(|(index, _)| map.tile_centre_cm(ivec2(index % width, index / width)));
        let open_cm: Vec<_> = open.filter(|&at_cm| terrain.walls().has_room(at_cm, padded)).collect();
        if open_cm.is_empty() {
            continue;
        }
        let from_cm = pick(&open_cm, &mut random);
        let flooded_cm = flood(terrain, from_cm, padded);

        for to_cm in [pick(&flooded_cm, &mut random), pick(&open_cm, &mut random)] {
            // The stage has no graph for this body, and the terrain makes one.
            for search in [stage.route(from_cm, to_cm, body, &[]), terrain.route(from_cm, to_cm, body, &[])] {
                let context = format!("seed {seed}, from {from_cm} to {to_cm}: {search:?}");
                let Some(corners_cm) = search.corners_cm else {
                    assert!(!flooded_cm.contains(&to_cm), "{context}");
                    refusals += 1;
                    continue;
                };
                assert_eq!(corners_cm.last(), Some(&to_cm), "{context}");
                assert_eq!(walk(terrain, from_cm, &corners_cm, body, &[]), Ok(()), "{context}");
                bent_routes += usize::from(corners_cm.len() > 1);
            }
        }
    }
    assert!(bent_routes > 4_000 && refusals > 200, "{bent_routes} routes had a corner, and {refusals} were refused");
}

/// spade's own `locate_with_hint` goes round for ever at one of this maze's corners.
#[test]
fn a_maze_of_long_thin_triangles_has_its_routes() {
    let rows = maps::binary_tree_maze(128, &mut Pcg64Mcg::seed_from_u64(211));
    assert!(
        walked_route(&terrain(Map::from_rows(&rows)), ivec2(150, 12_550), ivec2(12_550, 12_550), MAN, &[]).is_some()
    );
}
