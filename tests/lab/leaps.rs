//! Charges, dashes and blinks.

use crate::rig::*;

#[test]
fn a_charge_a_roll_and_a_blink() {
    let takes = scene("leaps").play();
    takes.assert_uncorrected_in(99);
    takes.assert_screens_end_as_the_server_does();
    takes.assert_always("the charge hits", |take| take.buff_ms(SERVER_VIEW, "target", "stunned").is_some());
    takes.assert_always("all go their length", |take| take.end_m(SERVER_VIEW, "warrior") == vec2(11.19, 15.0));
}

#[test]
fn a_charge_at_a_moving_target() {
    let takes = scene("charge-moving-target").play();
    takes.assert_uncorrected_in(99);
    takes.assert_screens_end_as_the_server_does();
    takes.assert_always("the charge hits", |take| take.buff_ms(SERVER_VIEW, "runner", "stunned").is_some());
}

#[test]
fn two_who_charge_each_other_cross() {
    let takes = scene("charge-each-other").play();
    takes.assert_uncorrected_in(99);
    takes.assert_screens_end_as_the_server_does();
    let arrival_ms =
        |take: &Take, unit| take.first_ms(SERVER_VIEW, |line| line.units[unit].at_m == take.end_m(SERVER_VIEW, unit));
    let is_tie = |take: &Take| arrival_ms(take, "red") == arrival_ms(take, "blue");
    takes
        .assert_always("they cross", |take| take.end_m(SERVER_VIEW, "red").x > take.end_m(SERVER_VIEW, "blue").x + 7.0);
    takes.assert_in(25, "they arrive in the same tick", is_tie);
    takes.assert_always("a tie stuns both, and otherwise one is", |take| {
        let stunned = ["red", "blue"].into_iter().filter_map(|unit| take.buff_ms(SERVER_VIEW, unit, "stunned"));
        stunned.count() == 1 + usize::from(is_tie(take))
    });
}

#[test]
fn no_leap_goes_through_a_wall() {
    let takes = scene("leaps-at-a-wall").play();
    takes.assert_uncorrected_in(99);
    takes.assert_screens_end_as_the_server_does();
    takes.assert_always("all three are tried", |take| {
        [
            EventKind::Effect(tickwright::sim::EffectKind::Dash),
            EventKind::Effect(tickwright::sim::EffectKind::Blink),
            EventKind::Refused,
        ]
        .into_iter()
        .all(|kind| take.has_event(kind))
    });
    const FACE_X: f32 = 6.0;
    takes.assert_always("the warrior stops against the wall", |take| {
        let mut places = [SERVER_VIEW, "warrior"].into_iter().flat_map(|view| take.track(view, "warrior"));
        places.all(|(_, at_m)| at_m.x <= FACE_X - TOUCHING_M / 2.0 + ROUNDING_M)
    });
    // A watcher's smoothing may let the body's edge into the wall for a moment.
    takes.assert_always("a watcher sees the same, to within a stride", |take| {
        take.track("target", "warrior").iter().all(|(_, at_m)| at_m.x <= FACE_X - TOUCHING_M / 2.0 + STRIDE_M)
    });
}

#[test]
fn a_charge_from_out_of_range_never_sets_off() {
    let takes = scene("charge-out-of-range").play();
    takes.assert_uncorrected_in(100);
    takes.assert_always("it is refused", |take| take.event_ms("warrior", EventKind::Refused).is_some());
}

#[test]
fn a_leap_pressed_as_a_stun_is_on_its_way() {
    for name in ["blink-under-stun", "roll-under-stun"] {
        // From before the bolt lands on the server to after the runner has heard of it.
        let takes = scene(name).retimed(900, (760..1080).step_by(16)).play();
        takes.assert_uncorrected_in(99);
        takes.assert_in(25, "the runner leaps after being frozen on the server", |take| {
            let has_leapt = |pair: &[(u32, Vec2)]| pair[1].1.x - pair[0].1.x > 2.0 * STRIDE_M + ROUNDING_M;
            let leapt_ms = take.track(SERVER_VIEW, "runner").windows(2).find(|it| has_leapt(it)).map(|it| it[1].0);
            take.buff_ms(SERVER_VIEW, "runner", "frozen").is_some_and(|frozen_ms| leapt_ms > Some(frozen_ms))
        });
    }
}
