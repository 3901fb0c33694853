//! The player's own projectiles, frame by frame on a bad link.

use crate::rig::*;

const SKILLS: &str = "id,aim,range_m,cast_ms,cost
    arrow,direction,15
    slow_arrow,direction,15,400
    bolt,enemy,15
    fan,direction,15
    glaive,direction,8
    costly,direction,15,,5000";
const EFFECTS: &str = "group,do,speed_mps,count,spread_deg,returns,amount,then
    arrow,projectile,20,,,,,sting
    slow_arrow,projectile,20,,,,,sting
    bolt,projectile,20,,,,,sting
    fan,projectile,20,3,40,,,sting
    glaive,projectile,20,,,yes,,sting
    costly,projectile,20,,,,,sting
    sting,damage,,,,,1";
const SOUTH: Target = Target::Direction(Vec2::Y);
/// What 20 m/s covers in a frame, with room for blending.
const FRAME_M_MAX: f32 = 0.5;
const SEEDS: u64 = 20;

struct Frame {
    /// Each projectile's place, and whether the server has confirmed it.
    projectiles: Vec<(Vec2, bool)>,
    is_casting: bool,
}

/// Ada's frames from her press on. Each seed presses at another time, and so loses other packets.
fn film(seed: u64, skill: &str, target: impl Fn(&Fight) -> Target) -> (Fight, Vec<Frame>) {
    let mut fight = Fight::new(SKILLS, EFFECTS, "id");
    fight.players[ADA].set_conditions(BAD);
    fight.run(ms(3000 + 37 * seed));
    let target = target(&fight);
    fight.press(ADA, skill, target);
    let frame = |_| {
        fight.run_frame(ADA);
        let client = fight.client(ADA);
        let projectiles = client.projectiles().map(|it| (it.at_m, it.effect.shot.is_some())).collect();
        Frame { projectiles, is_casting: client.casting().is_some() }
    };
    let frames = (0..120).map(frame).collect();
    (fight, frames)
}

/// The places of the only projectile, which is drawn without a gap, a jump or a double.
#[track_caller]
fn path_of(frames: &[Frame], seed: u64) -> Vec<Vec2> {
    let drawn = frames.iter().skip_while(|it| it.projectiles.is_empty()).take_while(|it| it.projectiles.len() == 1);
    let path_m: Vec<Vec2> = drawn.map(|it| it.projectiles[0].0).collect();
    assert_eq!(path_m.len(), frames.iter().map(|it| it.projectiles.len()).sum::<usize>(), "seed {seed}");
    assert!(path_m[0].distance(ADA_M) < FRAME_M_MAX, "seed {seed}: {path_m:?}");
    assert!(path_m.windows(2).all(|pair| pair[0].distance(pair[1]) < FRAME_M_MAX), "seed {seed}: {path_m:?}");
    path_m
}

#[test]
fn an_arrow_appears_in_the_frame_of_its_release_and_becomes_the_servers() {
    for seed in 0..SEEDS {
        let (_, frames) = film(seed, "slow_arrow", |_| SOUTH);
        let released = frames.iter().rposition(|it| it.is_casting).unwrap() + 1;
        assert_eq!(frames.iter().position(|it| !it.projectiles.is_empty()), Some(released), "seed {seed}");
        assert!(path_of(&frames, seed).last().unwrap().distance(from_ada(0.0, 15.0)) < FRAME_M_MAX, "seed {seed}");
        let mut is_confirmed = Vec::from_iter(frames.iter().flat_map(|it| &it.projectiles).map(|it| it.1));
        is_confirmed.dedup();
        assert_eq!(is_confirmed, [false, true], "seed {seed}");
    }
}

#[test]
fn an_arrow_and_a_homing_bolt_end_at_the_unit_that_they_hit() {
    for seed in 0..SEEDS {
        for skill in ["arrow", "bolt"] {
            let (fight, frames) = film(seed, skill, |fight| Target::Unit(fight.own_id(BOB)));
            assert!(frames[..3].iter().any(|it| !it.projectiles.is_empty()), "{skill}, seed {seed}");
            assert!(path_of(&frames, seed).last().unwrap().distance(BOB_M) < 1.0, "{skill}, seed {seed}");
            assert_eq!(fight.damage_to(fight.own_id(BOB)), [1]);
        }
    }
}

#[test]
fn a_fan_is_never_doubled_and_a_glaive_comes_back() {
    for seed in 0..SEEDS {
        let (_, frames) = film(seed, "fan", |_| SOUTH);
        assert_eq!(frames.iter().map(|it| it.projectiles.len()).max(), Some(3), "seed {seed}");
        assert!(frames.iter().any(|it| it.projectiles.iter().filter(|it| it.1).count() == 3), "seed {seed}");

        let (_, frames) = film(seed, "glaive", |_| SOUTH);
        assert!(frames.iter().all(|it| it.projectiles.len() <= 1), "seed {seed}");
        let away_m = Vec::from_iter(frames.iter().flat_map(|it| &it.projectiles).map(|it| it.0.distance(ADA_M)));
        assert!(away_m.iter().any(|&m| m > 7.0) && *away_m.last().unwrap() < 1.0, "seed {seed}: {away_m:?}");
    }
}

#[test]
fn a_cast_that_cannot_succeed_draws_nothing() {
    let (_, unpaid) = film(0, "costly", |_| SOUTH);
    let (_, at_herself) = film(0, "bolt", |fight| Target::Unit(fight.own_id(ADA)));
    assert!(unpaid.iter().chain(&at_herself).all(|it| it.projectiles.is_empty()));
}
