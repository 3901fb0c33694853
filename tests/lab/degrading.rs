//! Past the grace, play gets worse by degrees and recovers by itself.

use crate::rig::*;

/// No correction is shown as a jump, and none comes once the trouble is over.
fn assert_recovers(takes: &Takes, calm_from_ms: u32) {
    takes.assert_always("the freeze lands", |take| take.buff_ms("runner", "runner", "frozen").is_some());
    takes.assert_always("corrections are blended", |take| {
        take.largest_move_m("runner") < STRIDE_M + take.largest_correction_m("runner") / 4.0
    });
    takes.assert_always("corrections stop", |take| {
        take.view("runner").all(|line| line.ms < calm_from_ms || line.correction_m == Some(0.0))
    });
    takes.assert_screens_end_as_the_server_does();
}

#[test]
fn on_a_slow_link_a_freeze_drags_back_only_by_what_the_grace_does_not_cover() {
    for rtt_ms in [300.0, 500.0] {
        let takes = scene("frozen-then-rests").over(Conditions { rtt_ms, ..BAD }).frame_by_frame().play();
        let uncovered_m = SPEED_M_PER_S * (rtt_ms as f32 - 250.0) / 1000.0;
        assert!(takes.report("runner").correction_m.p95 <= uncovered_m + 2.0 * STRIDE_M);
        assert_recovers(&takes, 2200);
    }
}

#[test]
fn heavy_loss_seldom_corrects_and_never_by_much() {
    let link = Conditions { loss_percent: 20.0, ..BAD };
    let takes = scene("frozen-then-rests").over(link).frame_by_frame().play();
    takes.assert_uncorrected_in(85);
    assert!(takes.report("runner").correction_m.max <= 1.0);
    assert_recovers(&takes, 2200);
}

#[test]
fn an_outage_of_a_second_costs_about_the_ground_covered_in_it() {
    let takes = scene("outage").frame_by_frame().play();
    assert!(takes.report("runner").correction_m.max <= 1.3 * SPEED_M_PER_S);
    assert_recovers(&takes, 2200);
    takes.assert_always("the runner runs on", |take| {
        take.end_m(SERVER_VIEW, "runner").x > take.at_m(SERVER_VIEW, "runner", 2200).x + 5.0
    });
}
