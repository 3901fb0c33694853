//! Loading and editing a space: what it does between two ticks is bounded, however large the map or its camps.

use std::{cell::Cell, sync::Arc};

use glam::{IVec2, ivec2};
use tickwright_data::{Bounds, Camp, Game, Gate, Map, Shape, Table, UnitRow};
use tickwright_sim::*;

const MAN: Body = Body { radius_cm: 40 };

fn bounds(min_m: [i32; 2], max_m: [i32; 2]) -> Bounds {
    Bounds { min_cm: IVec2::from(min_m) * 100, max_cm: IVec2::from(max_m) * 100 }
}

fn camp(unit: &str, count: u32, bounds: Bounds) -> Camp {
    let team = Camp::DEFAULT_TEAM.into();
    Camp { name: None, bounds, unit: unit.into(), count, team, patrol_cm: Vec::new(), is_patrol_a_loop: false }
}

fn gate(bounds: Bounds, guards: Vec<usize>) -> Gate {
    let (name, open_ms, closed_ms, triggers, team) = Default::default();
    Gate { name, bounds, starts_open: false, open_ms, closed_ms, triggers, team, guards }
}

fn block(Bounds { min_cm, max_cm }: Bounds) -> Shape {
    Shape { points_cm: vec![min_cm, min_cm.with_x(max_cm.x), max_cm, min_cm.with_y(max_cm.y)], closed: true }
}

fn stage_on(map: Map) -> Stage {
    Stage::new(Arc::new(Game::built_in().with_map("test", map)), 0)
}

fn field(camps: impl IntoIterator<Item = Camp>) -> Map {
    let mut map = Map::open(150, 150);
    map.camps.extend(camps);
    map
}

fn with_unit(game: &Game, id: &str, edit: impl Fn(&mut UnitRow)) -> Arc<Game> {
    let mut rows: Vec<_> = game.tables.units.iter().map(|(_, row)| row.clone()).collect();
    rows.iter_mut().filter(|row| row.id == id).for_each(edit);
    let mut game = game.clone();
    Arc::make_mut(&mut game.tables).units = Table::new(rows);
    Arc::new(game)
}

fn open(stage: &Stage) -> Space {
    Space::new(&Rules::default(), stage.clone(), 1, 0)
}

fn run(space: &mut Space, ticks: u32) {
    (0..ticks).for_each(|_| space.tick(&mut Untimed, |_, _| {}));
}

fn units(space: &Space) -> Vec<(UnitId, IVec2, Body)> {
    let world = space.world();
    let unit = |(id, entity)| Some((id, world.get::<Position>(entity)?.cm(), *world.get(entity)?));
    world.resource::<Roster>().iter().filter_map(unit).collect()
}

fn assert_all_have_room(space: &Space) {
    let mut units = units(space);
    let terrain = &space.world().resource::<Stage>().terrain;
    units.sort_unstable_by_key(|(_, at_cm, _)| at_cm.x);
    for (index, &(id, at_cm, body)) in units.iter().enumerate() {
        assert!(terrain.walls().has_room(at_cm, body) && !terrain.map().is_solid_at(at_cm), "{id:?} is in a wall");
        for (other, other_cm, other_body) in units[index + 1..].iter().take_while(|it| it.1.x < at_cm.x + 300) {
            assert!(!Obstacle::body(*other_cm, *other_body).overlaps(at_cm, body), "{id:?} overlaps {other:?}");
        }
    }
}

#[test]
fn an_edited_camp_is_filled_over_several_ticks_and_alike_after_a_recovery() {
    let guarded = |count| {
        let mut map =
            field([camp("boar", 2_000, bounds([0, 0], [150, 30])), camp("wolf", 1, bounds([5, 99], [9, 99]))]);
        map.camps.iter_mut().for_each(|camp| camp.count += count);
        map.gates.push(gate(bounds([140, 140], [145, 141]), vec![1]));
        stage_on(map)
    };
    let mut space = open(&guarded(0));
    let edited = guarded(2_000);
    space.restage(edited.clone());
    assert!(units(&space).len() <= 1_024, "{} were made at once", units(&space).len());
    run(&mut space, 1);
    let mut recovered = Space::load(&Rules::default(), edited, &space.save()).unwrap();
    for _ in 0..20 {
        run(&mut space, 1);
        run(&mut recovered, 1);
        let world = space.world();
        let barriers: Vec<_> = world.resource::<Roster>().iter().filter_map(|it| world.get::<Barrier>(it.1)).collect();
        assert!(matches!(barriers[..], [gate] if gate.ends_at.is_none()), "the gate opened before its guards came");
    }
    assert_eq!(units(&space).len(), 6_001);
    assert_all_have_room(&space);
    assert!(space.save() == recovered.save());
}

#[test]
fn a_crowd_is_not_woken_by_a_wall_a_gate_or_a_new_radius() {
    let crowded = field([camp("boar", 3_000, bounds([40, 40], [90, 90])), camp("wolf", 1, bounds([5, 5], [5, 5]))]);
    let stage = stage_on(crowded.clone());
    let mut walled = crowded.clone();
    let mut gated = crowded;
    walled.add_shape(block(bounds([40, 40], [80, 90])));
    gated.gates.push(gate(bounds([40, 40], [80, 90]), Vec::new()));
    let grown = Stage::new(with_unit(&stage.game, "boar", |row| row.radius_cm = 60), 0);
    for (edited, radius_cm) in [(stage_on(walled), 45), (stage_on(gated), 45), (grown, 60)] {
        let mut space = open(&stage);
        let wolf = *units(&space).iter().find(|(.., body)| body.radius_cm == 35).unwrap();
        space.restage(edited);
        for _ in 0..10 {
            let awake = space.world_mut().query::<&Body>().iter(space.world()).count();
            assert_eq!(awake, 0);
            run(&mut space, 1);
        }
        assert_eq!(units(&space).iter().filter(|(.., body)| body.radius_cm == radius_cm).count(), 3_000);
        assert!(units(&space).contains(&wolf));
        assert_all_have_room(&space);
    }
}

#[test]
fn sleepers_take_a_new_speed_without_waking() {
    let stage = stage_on(field([camp("boar", 50, bounds([40, 40], [90, 90]))]));
    let mut space = open(&stage);
    space.restage(stage.edited(with_unit(&stage.game, "boar", |row| row.speed_cm_per_s = 321), 0));
    assert_eq!(space.world_mut().query::<&Body>().iter(space.world()).count(), 0);
    let world = space.world();
    assert!(world.resource::<Roster>().iter().all(|(_, boar)| world.get(boar) == Some(&Speed { cm_per_s: 321 })));
}

#[test]
fn a_body_under_a_barrier_in_a_narrow_slanted_passage_is_put_beside_it() {
    let mut map = Map::open(20, 20);
    let centre_cm = ivec2(1050, 1050);
    let along_cm = ivec2(185, 74);
    let across_cm = ivec2(-17, 42);
    let ring = [(1, 1), (1, -1), (-1, -1), (-1, 1), (1, 1)].map(|(a, b)| centre_cm + a * along_cm + b * across_cm);
    map.add_shape(Shape { points_cm: ring.into(), closed: false });
    let mut space = open(&stage_on(map));
    let mage = space.apply(&Command::Spawn(Box::new(NewUnit::at("mage", centre_cm)))).unwrap();
    let obstacle = Obstacle { from_cm: centre_cm - across_cm, to_cm: centre_cm + across_cm, radius_cm: 25 };
    space.apply(&Command::Raise { obstacle, life_ms: None }).unwrap();
    run(&mut space, 30);
    assert_eq!(space.world().get(space.entity(mage).unwrap()), Some(&Stance::Standing));
    assert!(!obstacle.overlaps(units(&space)[0].1, MAN));
    assert_all_have_room(&space);
}

/// Counts the places that are tried.
struct Full(Cell<u32>);

impl Solids for Full {
    fn near(&self, at_cm: IVec2, _: i32, mut each: impl FnMut(Obstacle)) {
        self.0.update(|count| count + 1);
        each(Obstacle::body(at_cm, MAN));
    }
}

#[test]
fn a_search_for_a_free_place_does_not_grow_with_the_map() {
    let full = Full(Cell::new(0));
    assert_eq!(Terrain::new(Arc::new(Map::open(900, 900))).nearest_free(IVec2::splat(45_000), MAN, &full), None);
    assert!((1..5_000).contains(&full.0.get()), "{} places were tried", full.0.get());
}

#[test]
fn thousands_who_appear_at_one_point_in_one_tick_stand_close_together() {
    let mut space = open(&stage_on(Map::open(900, 900)));
    let centre_cm = IVec2::splat(45_000);
    for _ in 0..5_000 {
        space.apply(&Command::Spawn(Box::new(NewUnit::at("mage", centre_cm)))).unwrap();
    }
    assert_all_have_room(&space);
    // Shoulder to shoulder, they would reach 28 m.
    let reach_cm = units(&space).iter().map(|(_, at_cm, _)| (at_cm - centre_cm).abs().max_element()).max();
    assert!(reach_cm < Some(6_000), "{reach_cm:?}");
}
