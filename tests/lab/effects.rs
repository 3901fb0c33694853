//! What is done to a runner starts on the runner's own timeline.

use crate::rig::*;

/// 250 ms, rounded up.
const GRACE_TICKS: f32 = 8.0;

/// How far from an undisturbed run along +x the runner ends, on the server.
fn detour_m(take: &Take) -> Vec2 {
    let track = take.track(SERVER_VIEW, "runner");
    // A late input holds a runner back for a tick or two, so this takes the furthest ahead of several.
    let origin_m = |first_tick: usize| {
        let origins_m = (first_tick..first_tick + 7).map(|tick| track[tick].1 - Vec2::X * STRIDE_M * tick as f32);
        origins_m.max_by(|a, b| a.x.total_cmp(&b.x)).unwrap()
    };
    origin_m(track.len() - 7) - origin_m(6)
}

fn play_uncorrected(name: &'static str) -> Takes {
    let takes = scene(name).play();
    takes.assert_uncorrected_in(99);
    takes
}

fn assert_served(name: &'static str, buff: &str, lost_s: f32) {
    let takes = play_uncorrected(name);
    takes.assert_always("it lands", |take| take.buff_ms(SERVER_VIEW, "runner", buff).is_some());
    takes.assert_always("it is served in full", |take| (detour_m(take).x + lost_s * SPEED_M_PER_S).abs() < 0.02);
}

/// The runner is carried `distance_m` in some straight line, in the time of `steps` strides.
fn assert_carried(name: &'static str, steps: f32, distance_m: f32) {
    play_uncorrected(name).assert_always("it is served in full", |take| {
        ((detour_m(take) + Vec2::X * steps * STRIDE_M).length() - distance_m).abs() < 0.03
    });
}

#[test]
fn frozen() {
    assert_served("frozen", "frozen", 1.5);
}

#[test]
fn rooted() {
    assert_served("rooted", "rooted", 2.0);
}

#[test]
fn stunned() {
    assert_served("stunned", "stunned", 1.0);
}

#[test]
fn slowed() {
    assert_served("slowed", "slowed", 3.0 * 0.5);
}

#[test]
fn hasted() {
    assert_served("hasted", "hastened", 4.0 * -0.5);
}

#[test]
fn feared() {
    assert_carried("feared", 60.0, 12.0);
}

#[test]
fn knocked_back() {
    assert_carried("knocked-back", 8.0, 5.0);
}

#[test]
fn pulled() {
    play_uncorrected("pulled").assert_always("the runner is pulled up to the warrior", |take| {
        let warrior_m = take.end_m(SERVER_VIEW, "warrior");
        // The tick in which it lands may hold a late step too.
        take.track(SERVER_VIEW, "runner").iter().any(|(_, at_m)| at_m.distance(warrior_m) < TOUCHING_M + 2.5 * STRIDE_M)
    });
}

#[test]
fn killed() {
    play_uncorrected("killed").assert_always("the runner lies still until revived", |take| {
        let [died_ms, revived_ms] =
            [EventKind::Death, EventKind::Arrival].map(|it| take.event_ms(SERVER_VIEW, it).unwrap());
        let at_m = |ms| take.at_m(SERVER_VIEW, "runner", ms);
        revived_ms - died_ms >= 3000 && at_m(died_ms + 300) == at_m(revived_ms - 50)
    });
}

#[test]
fn overlapping() {
    let takes = play_uncorrected("overlapping");
    takes.assert_always("three overlap", |take| take.view(SERVER_VIEW).any(|it| it.units["runner"].buffs.len() == 3));
    // The slow spans the other two: 3 s at half speed, of which about 2.3 s are at none.
    takes.assert_always("all are served", |take| (-16.5..-15.5).contains(&detour_m(take).x));
}

#[test]
fn without_grace_a_freeze_drags_the_runner_back_a_metre() {
    let report = scene("frozen-no-grace").play().report("runner");
    assert!((0.8..=1.4).contains(&report.correction_m.p50) && report.corrected_seeds == SEEDS);
}

#[test]
fn a_client_that_never_confirms_gains_no_more_than_the_grace() {
    let banking = scene("cheat-banks-inputs").retimed(1300, (1100..1700).step_by(30));
    for takes in [scene("cheat-never-confirms").play(), banking.play()] {
        takes.assert_in(90, "the cheat is at work", |take| take.largest_correction_m("runner") > 0.0);
        takes.assert_always("it is stopped at the deadline", |take| {
            let frozen_ms = take.buff_ms(SERVER_VIEW, "runner", "frozen").unwrap();
            let deadline_ms = frozen_ms + (GRACE_TICKS * TICK_MS) as u32 - 1;
            let [hit_m, stopped_m, later_m] =
                [frozen_ms, deadline_ms, frozen_ms + 1000].map(|ms| take.at_m(SERVER_VIEW, "runner", ms));
            stopped_m == later_m && hit_m.distance(stopped_m) <= GRACE_TICKS * STRIDE_M + ROUNDING_M
        });
    }
}

#[test]
fn a_reload_changes_walking_speed_in_mid_run() {
    play_uncorrected("reload").assert_always("the runner speeds up", |take| detour_m(take).x > 3.0);
}
