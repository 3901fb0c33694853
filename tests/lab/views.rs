//! Casts are judged by what the caster saw, and what others do is drawn smoothly and on time.

use tickwright::{
    App,
    data::{Game, Map},
    lab::Scene,
};

use crate::rig::*;

/// The range of `silence`, from centre to centre.
const REACH_M: f32 = 18.0 + TOUCHING_M;

fn gap_m(take: &Take, view: &str, ms: u32) -> f32 {
    take.at_m(view, "runner", ms).distance(take.at_m(view, "mage", ms))
}

#[test]
fn a_target_in_range_on_the_screen_is_hit() {
    let times_ms = (760..880).step_by(10);
    let takes = scene("out-of-range").retimed(800, times_ms.clone()).frame_by_frame().play();
    let is_fair = |take: &Take| gap_m(take, "mage", time_of(take, times_ms.clone())) <= REACH_M;
    takes.assert_in(50, "it is in range on the screen", is_fair);
    takes.assert_always("if so, it is accepted", |take| !is_fair(take) || take.has_event(EventKind::Cast));
    takes.assert_in(50, "it is accepted though out of range on the server", |take| {
        take.event_ms(SERVER_VIEW, EventKind::Cast).is_some_and(|ms| gap_m(take, SERVER_VIEW, ms) > REACH_M + 0.5)
    });
}

#[test]
fn a_claim_beyond_the_rewind_limit_is_refused() {
    scene("cheat-backdates").play().assert_always("it is refused, though true of a second ago", |take| {
        let refused_ms = take.event_ms(SERVER_VIEW, EventKind::Refused);
        !take.has_event(EventKind::Cast) && refused_ms.is_some_and(|ms| gap_m(take, SERVER_VIEW, ms - 1000) < REACH_M)
    });
}

#[test]
fn an_aimed_shot_hits_what_it_meets_on_the_screen() {
    /// Half a tick until the next step, the hook's wind-up, and its flight of 10 m at 30 m/s.
    const TO_IMPACT_MS: u32 = 17 + 300 + 333;
    const LINE_X: f32 = 16.0;
    let times_ms = (430..830).step_by(20);
    let takes = scene("aimed-shot").retimed(610, times_ms.clone()).frame_by_frame().play();
    let aside_m = |take: &Take| {
        let pressed_ms = time_of(take, times_ms.clone());
        (take.at_m("warrior", "runner", pressed_ms + TO_IMPACT_MS).x - LINE_X).abs()
    };
    takes.assert_in(15, "the aim is true", |take| aside_m(take) < 0.3);
    takes.assert_always("a true aim hits, though the runner is past on the server", |take| {
        let hit_ms = take.event_ms(SERVER_VIEW, EventKind::Effect(tickwright::sim::EffectKind::Pull));
        aside_m(take) >= 0.3 || hit_ms.is_some_and(|ms| take.at_m(SERVER_VIEW, "runner", ms).x > LINE_X + 0.5)
    });
    takes.assert_always("a wide one misses", |take| {
        aside_m(take) < 0.8 || !take.has_event(EventKind::Effect(tickwright::sim::EffectKind::Pull))
    });
}

#[test]
fn a_frostbolts_damage_freeze_and_impact_come_together_on_the_victims_screen() {
    scene("frozen").frame_by_frame().play().assert_in(95, "they are within two ticks", |take| {
        let damage_ms = take.event_ms("runner", EventKind::Damage).unwrap();
        let rest_m = take.at_m("runner", "runner", damage_ms + 500);
        let still_ms = take.first_ms("runner", |line| line.units["runner"].at_m.distance(rest_m) < 0.01).unwrap();
        let last_drawn = take.view("runner").rfind(|line| !line.projectiles.is_empty()).unwrap();
        let impact_ms = take.first_ms("runner", |line| line.ms > last_drawn.ms).unwrap();

        let mut times_ms = [damage_ms, take.buff_ms("runner", "runner", "frozen").unwrap(), still_ms, impact_ms];
        times_ms.sort_unstable();
        let has_reached = last_drawn.projectiles[0].distance(last_drawn.units["runner"].at_m) < 1.0;
        has_reached && times_ms[3] - times_ms[0] <= (2.0 * TICK_MS).round() as u32
    });
}

#[test]
fn a_steady_runner_never_stalls_or_steps_back_on_a_watchers_screen() {
    const UNDER_WAY_MS: u32 = 600;
    let takes = scene("steady-runner").frame_by_frame().play();
    for watcher in ["far", "near"] {
        takes.assert_always(&format!("{watcher} sees over a quarter of the speed in every frame"), |take| {
            take.track(watcher, "runner")
                .windows(2)
                .filter(|pair| pair[0].0 > UNDER_WAY_MS)
                .all(|pair| (pair[1].1.x - pair[0].1.x) * 1000.0 / (pair[1].0 - pair[0].0) as f32 > SPEED_M_PER_S / 4.0)
        });
    }
}

#[test]
fn actors_in_an_instanced_space_see_each_other() {
    const TEXT: &str = r#"
        seconds = 0.2
        map = "cave"
        actor = [{ name = "ada", at = [5, 5] }, { name = "bob", at = [8, 5] }]
    "#;
    let (app, mut game) = (App::default(), Game::built_in().with_map("cave", Map::open(20, 20)));
    game.spaces[0].is_instanced = true;
    let scene = Scene::parse(&app, TEXT, "cave.toml".as_ref(), Some(game)).unwrap();
    let take = scene.play(&app, Conditions::default(), 1, Sampling::EveryTick).unwrap();
    for view in [SERVER_VIEW, "ada", "bob"] {
        assert!(take.view(view).next_back().unwrap().units.keys().eq(["ada", "bob"]), "{view}");
    }
}
