use glam::{IVec2, Vec2, ivec2, vec2};
use tickwright_data::{Map, Shape};

use crate::*;

const BODY: Body = Body { radius_cm: 40 };

const NOBODY: &[Obstacle] = &[];

fn walker(at_cm: IVec2, cm_per_s: u16) -> Motion {
    Motion { position: Position::at(at_cm), heading: None, speed: Speed { cm_per_s }, body: BODY }
}

fn after(steps: u32, start: Motion, walk: Walk, map: &Map, others: &[Obstacle]) -> Motion {
    let walls = Walls::new(map);
    (1..=steps.into()).fold(start, |motion, tick| step(motion, walk, Clock { tick, hz: 30 }, &walls, others))
}

#[test]
fn speed_is_true_at_any_tick_rate_and_heading() {
    let walls = Walls::new(&Map::open(200, 200));
    let start_cm = ivec2(10_000, 10_000);
    for (hz, cm_per_s) in [(10, 600), (30, 600), (30, 35), (60, 500), (128, 600), (128, 100)] {
        for walk in (0..4096).step_by(173).map(|parts| Walk::Along(Heading::new(parts))) {
            let end = (77..77 + 10 * u64::from(hz)).fold(walker(start_cm, cm_per_s), |motion, tick| {
                step(motion, walk, Clock { tick, hz }, &walls, NOBODY)
            });
            let gone_cm = (end.position.cm() - start_cm).as_vec2().length();
            assert!((gone_cm - 10.0 * f32::from(cm_per_s)).abs() < 4.0, "{gone_cm} cm at {hz} Hz, {walk:?}");
        }
    }
}

#[test]
fn a_body_slides_along_a_wall_with_the_speed_that_it_has_along_it() {
    let end = after(30, walker(ivec2(100, 45), 600), Walk::along(vec2(1.0, -1.0)), &Map::open(20, 20), &[]);
    assert_eq!(end.position.cm(), ivec2(100 + 424, 40));
}

#[test]
fn a_body_slides_along_a_slanted_wall() {
    let mut map = Map::open(40, 40);
    map.add_shape(Shape { points_cm: vec![ivec2(0, 0), ivec2(4000, 3000)], closed: false });
    // It starts touching the wall, whose direction is (0.8, 0.6).
    let end = after(30, walker(ivec2(376, 332), 600), Walk::along(Vec2::X), &map, &[]);
    assert!((end.position.cm() - ivec2(376 + 384, 332 + 288)).abs().max_element() <= 1, "{end:?}");
}

#[test]
fn a_slow_body_at_a_high_tick_rate_slides_along_any_wall_and_reaches_its_goal() {
    for rise_cm in [300, 1000, 3000, 4000] {
        let mut map = Map::open(40, 40);
        let wall_cm = ivec2(4000, rise_cm);
        map.add_shape(Shape { points_cm: vec![IVec2::ZERO, wall_cm], closed: false });
        let (walls, along) = (Walls::new(&map), wall_cm.as_vec2().normalize());
        let start_cm = (along * 1000.0 + along.perp() * 41.0).as_ivec2();
        let after_10_s = |walk| {
            (0..1280).fold(walker(start_cm, 100), |it, tick| step(it, walk, Clock { tick, hz: 128 }, &walls, NOBODY))
        };
        let slid_cm = (after_10_s(Walk::along(Vec2::X)).position.cm() - start_cm).as_vec2().dot(along);
        assert!((slid_cm / (1000.0 * along.x) - 1.0).abs() < 0.1, "{slid_cm} cm along {along}");
        let goal_cm = start_cm + ivec2(-333, 777);
        assert_eq!(after_10_s(Walk::To(goal_cm)), walker(goal_cm, 100));
    }
}

#[test]
fn a_body_that_pushes_into_a_wedge_of_bodies_stands_still() {
    let walls = Walls::new(&Map::open(20, 20));
    for parts in (0..4096).step_by(61) {
        let (heading, start_cm) = (Heading::new(parts), ivec2(1000, 1000));
        let others = [-300, 340].map(|turn| Obstacle::body(heading.turned(turn).ahead(start_cm, 110.0), BODY));
        let push = |motion, tick| step(motion, Walk::Along(heading), Clock { tick, hz: 30 }, &walls, &others[..]);
        let settled = (0..30).fold(walker(start_cm, 600), push);
        assert!((30..300).all(|tick| push(settled, tick) == settled), "{heading:?}");
    }
}

#[test]
fn a_body_rests_in_a_corner() {
    let end = after(60, walker(ivec2(300, 200), 600), Walk::along(vec2(-1.0, -0.7)), &Map::open(20, 20), &[]);
    assert_eq!(end.position, Position::at(ivec2(40, 40)));
}

#[test]
fn a_body_slides_round_another_unless_it_meets_it_head_on() {
    let map = Map::open(20, 20);
    let east = Walk::along(Vec2::X);
    let other = [Obstacle::body(ivec2(500, 500), BODY)];
    assert_eq!(after(60, walker(ivec2(100, 500), 600), east, &map, &other).position.cm(), ivec2(420, 500));
    let passed_cm = after(60, walker(ivec2(100, 510), 600), east, &map, &other).position.cm();
    assert!(passed_cm.x > 1000 && (580..590).contains(&passed_cm.y), "{passed_cm}");
}

#[test]
fn no_speed_carries_a_body_through_a_thin_wall_or_a_body() {
    let mut map = Map::open(100, 20);
    map.add_shape(Shape { points_cm: vec![ivec2(500, 0), ivec2(500, 1000)], closed: false });
    let east = Walk::along(Vec2::X);
    let other = [Obstacle::body(ivec2(500, 1500), BODY)];
    assert_eq!(after(3, walker(ivec2(100, 500), u16::MAX), east, &map, &other).position.cm(), ivec2(460, 500));
    assert_eq!(after(3, walker(ivec2(100, 1500), u16::MAX), east, &map, &other).position.cm(), ivec2(420, 1500));
}

#[test]
fn a_corridor_exactly_as_wide_as_the_body_lets_it_through() {
    let map = Map::from_rows(&["..######..", "..........", "..######.."]);
    let start = Motion { body: Body { radius_cm: 50 }, ..walker(ivec2(50, 120), 600) };
    assert_eq!(after(90, start, Walk::along(vec2(1.0, 0.2)), &map, &[]).position.cm().x, 950);
}

#[test]
fn a_walk_to_a_point_ends_exactly_there_on_time() {
    let map = Map::open(50, 50);
    let goal_cm = ivec2(3100, 4100);
    let on_the_way = |steps| after(steps, walker(ivec2(100, 100), 600), Walk::To(goal_cm), &map, &[]);
    assert_ne!(on_the_way(249).position.cm(), goal_cm);
    assert_eq!(on_the_way(252), walker(goal_cm, 600));
}

#[test]
fn a_walk_to_a_taken_or_walled_off_point_comes_to_rest() {
    let map = Map::open(20, 20);
    let other = [Obstacle::body(ivec2(500, 500), BODY)];
    for goal_cm in [ivec2(500, 500), ivec2(510, 470), ivec2(700, -300), IVec2::MIN] {
        let end = after(600, walker(ivec2(123, 777), 600), Walk::To(goal_cm), &map, &other);
        assert_eq!(end.heading, None, "{goal_cm}");
        assert_eq!(after(1, end, Walk::To(goal_cm), &map, &other), end);
    }
}

#[test]
fn a_body_that_starts_inside_another_can_leave_but_not_go_deeper() {
    let map = Map::open(20, 20);
    let other = [Obstacle::body(ivec2(500, 500), BODY)];
    let towards = |direction| after(1, walker(ivec2(470, 500), 600), Walk::along(direction), &map, &other);
    assert_eq!(towards(Vec2::X).position.cm(), ivec2(470, 500));
    assert_eq!(towards(Vec2::NEG_X).position.cm(), ivec2(450, 500));
}

#[test]
fn facings_turn_the_short_way_round() {
    assert!(Facing(250).radians_to(Facing(5)) > 0.0);
    assert!(Facing(5).radians_to(Facing(250)) < 0.0);
    assert_eq!(Facing::from_radians(-std::f32::consts::FRAC_PI_2), Facing(192));
    assert_eq!(Facing::from(Heading::new(4095)), Facing(0));
}

#[test]
fn no_line_slips_through_the_corner_of_a_room() {
    let walls = Walls::new(&Map::from_rows(&["######", "#....#", "#....#", "#....#", "######"].map(String::from)));
    for (x_cm, y_cm) in (41..200).flat_map(|x_cm| [(x_cm, 60), (x_cm, 90), (180, x_cm)]) {
        let (corner_cm, back_cm) = (ivec2(500, 400), ivec2(x_cm, y_cm));
        assert!(!walls.is_line_clear(corner_cm - 3 * back_cm / 2, corner_cm + back_cm / 2), "{back_cm}");
        assert!(!walls.is_line_clear(corner_cm - back_cm, corner_cm + back_cm), "{back_cm}");
    }
}
