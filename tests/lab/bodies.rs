//! Bodies and barriers block, and the server decides who got there first.

use crate::rig::*;

fn play_meeting(name: &'static str) -> Takes {
    let takes = scene(name).play();
    takes.assert_no_overlap();
    takes.assert_always("they meet", |take| {
        take.view(SERVER_VIEW).any(|line| line.units["red"].at_m.distance(line.units["blue"].at_m) < TOUCHING_M + 0.1)
    });
    for actor in &takes.actors {
        let correction_m = takes.report(actor).correction_m;
        assert!(correction_m.p50 <= 0.05 && correction_m.p95 <= 0.4, "{actor}: {correction_m:?}");
    }
    takes
}

#[test]
fn of_two_bound_for_one_spot_one_gets_it_and_the_other_rests_beside_it() {
    let takes = play_meeting("same-spot");
    takes.assert_always("one gets it, and the other is beside it", |take| {
        let [red_m, blue_m] = ["red", "blue"].map(|unit| take.end_m(SERVER_VIEW, unit).distance(vec2(15.0, 10.0)));
        red_m.min(blue_m) < 0.01 && red_m.max(blue_m) < TOUCHING_M + 0.05
    });
    takes.assert_always("both are at rest", |take| {
        takes.actors.iter().all(|unit| take.at_m(SERVER_VIEW, unit, 1600) == take.end_m(SERVER_VIEW, unit))
    });
    takes.assert_screens_end_as_the_server_does();
}

#[test]
fn paths_cross() {
    play_meeting("paths-cross").assert_always("both get by", |take| {
        take.end_m(SERVER_VIEW, "red").x > 17.0 && take.end_m(SERVER_VIEW, "blue").y > 17.0
    });
}

#[test]
fn paths_cross_at_any_angle_and_offset() {
    for degrees in [20.0, 45.0, 90.0, 135.0, 160.0, 175.0_f32] {
        for offset_m in [-0.6, -0.25, 0.0, 0.1, 0.45] {
            let (centre_m, along_m) =
                (vec2(15.0 + offset_m, 15.0 + offset_m / 3.0), 5.0 * Vec2::from_angle(degrees.to_radians()));
            let [from_m, to_m] = [centre_m - along_m, centre_m + along_m].map(|m| m.to_array());
            let text = format!(
                "seconds = 1.8
                actor = [{{ name = 'red', at = [10, 15], do = [{{ ms = 0, go = [20, 15] }}] }},
                    {{ name = 'blue', at = {from_m:?}, do = [{{ ms = 0, go = {to_m:?} }}] }}]"
            );
            let takes = written("crossing", vec![text], None).seeds(25).play();
            takes.assert_no_overlap();
            for actor in &takes.actors {
                let correction_m = takes.report(actor).correction_m;
                assert!(correction_m.p50 <= 0.05, "{actor} at {degrees} degrees and {offset_m} m: {correction_m:?}");
            }
        }
    }
}

#[test]
fn a_runner_is_not_surprised_by_one_who_lands_or_starts_again_in_the_way() {
    let runner = "{ name = 'runner', at = [10, 15], do = [{ ms = 0, walk = [1, 0] }] }";
    let others = [
        "{ name = 'roller', at = [16.4, 10.2], do = [{ ms = 450, cast = 'roll', direction = [0, 1] }] }",
        "{ name = 'caster', at = [15.9, 10], do = [{ ms = 0, walk = [0, 1] }, { ms = 500, cast = 'cleave', direction = [0, -1] }] }",
    ];
    for other in others {
        let takes = written("forecast", vec![format!("seconds = 1.8\nactor = [{runner}, {other}]")], None).play();
        takes.assert_in(90, "the runner is in the other's way", |take| {
            (take.end_m(SERVER_VIEW, "runner").y - 15.0).abs() > 0.05
        });
        takes.assert_in(80, "the runner is not corrected", |take| take.largest_correction_m("runner") < 0.05);
    }
}

#[test]
fn head_on() {
    play_meeting("head-on");
}

#[test]
fn those_who_have_been_standing_are_neither_passed_nor_pushed() {
    for (name, guards_x) in [("corridor", 7.5), ("wall-of-five", 5.5)] {
        let takes = scene(name).play();
        takes.assert_uncorrected_in(100);
        takes.assert_no_overlap();
        takes.assert_always("the runner gets up to them, and no further", |take| {
            let furthest_x = take.lines.iter().map(|line| line.units["runner"].at_m.x).fold(0.0, f32::max);
            (guards_x - TOUCHING_M - 0.01..guards_x - 0.5).contains(&furthest_x)
        });
        takes.assert_always("no guard moves", |take| {
            takes.actors[1..].iter().all(|it| take.at_m(SERVER_VIEW, it, 0) == take.end_m(SERVER_VIEW, it))
        });
    }
}

#[test]
fn someone_steps_into_the_corridor_at_the_last_instant() {
    // From well in time to too late.
    let takes = scene("corridor-last-instant").retimed(900, (800..1100).step_by(15)).frame_by_frame().play();
    takes.assert_no_overlap();
    takes.assert_in(25, "the runner is surprised", |take| take.largest_correction_m("runner") > 0.3);
    let bound_m = SPEED_M_PER_S * (BAD.rtt_ms + BAD.jitter_ms) as f32 / 1000.0 + 2.0 * STRIDE_M;
    for actor in &takes.actors {
        assert!(takes.report(actor).correction_m.max <= bound_m);
        takes.assert_always("no jump on screen", |take| take.largest_move_m(actor) < 1.5 * STRIDE_M);
    }
    takes.assert_always("the server's order stands", |take| {
        let is_past = |view| take.end_m(view, "runner").x > take.end_m(view, "guard").x;
        takes.actors.iter().all(|view| is_past(view) == is_past(SERVER_VIEW))
    });
}

#[test]
fn whoever_was_through_a_barrier_on_their_own_screen_is_through() {
    // How far a runner's centre is from the barrier's when touching it.
    const CLEAR_M: f32 = 0.9 - ROUNDING_M;
    for (name, middle_x) in [("gate", 8.5), ("ice-wall", 18.5)] {
        let takes = scene(name).frame_by_frame().play();
        takes.assert_uncorrected_in(99);
        let past_m = |take: &Take, view, unit| {
            let heard_ms = take.first_ms(view, |line| !line.barriers.is_empty()).unwrap();
            take.at_m(view, unit, heard_ms).x - middle_x
        };
        takes.assert_in(90, "one is through on their screen but not on the server", |take| {
            past_m(take, "early", "early") > CLEAR_M && past_m(take, SERVER_VIEW, "early") < CLEAR_M
        });
        takes.assert_always("one is caught in it", |take| past_m(take, "marginal", "marginal").abs() < CLEAR_M);
        takes.assert_always("the through are through, the rest are stopped, and nobody is inside", |take| {
            ["early", "marginal", "late"].into_iter().all(|unit| {
                let ends_past_m = take.end_m(SERVER_VIEW, unit).x - middle_x;
                match past_m(take, unit, unit) {
                    CLEAR_M.. => ends_past_m > CLEAR_M,
                    heard_past_m if heard_past_m < -CLEAR_M => ends_past_m < -CLEAR_M,
                    _ => ends_past_m.abs() > CLEAR_M,
                }
            })
        });
    }
}
