//! Tables that ask for more work than a tick has.

use crate::rig::*;

/// The tick's limit on effects, which both its backlog and its casts may pass by one cause.
const HITS_PER_TICK_MAX: usize = 16_384 + 2 * 1024;

#[test]
fn areas_nested_three_deep_in_a_crowd_do_bounded_work_and_play_resumes() {
    // Unbounded, either would hit 200 x 200 x 200 times.
    for delay_ms in [0, 50] {
        let effects = format!(
            "group,do,amount,area,then,delay_ms
            storm,damage,0,circle 30,second
            second,damage,0,circle 30,third,{delay_ms}
            third,damage,0,circle 30,,{delay_ms}
            jab,damage,5"
        );
        let mut fight = Fight::new("id,aim,range_m\nstorm\njab,enemy,10", &effects, "id");
        (0..200).for_each(|_| _ = fight.spawn("man", from_ada(0.0, 15.0)));
        let bob = fight.own_id(BOB);
        fight.cast(ADA, "storm", Target::Own, 500);
        fight.cast(ADA, "jab", bob, 150);
        assert_eq!(fight.unit(bob).get(), Some(&Health(HEALTH - 5)), "a cast does not wait behind the backlog");
        fight.wait(3500);
        let counts = fight.space().world().resource::<HitCounts>().0.clone();
        let busiest = *counts.iter().max().unwrap();
        assert!((200..=HITS_PER_TICK_MAX).contains(&busiest), "{busiest}");
        assert_eq!(counts.iter().rev().take(15).sum::<usize>(), 0);

        fight.players[ADA].events.retain(|event| !matches!(event, Event::Happened(_)));
        fight.cast(ADA, "jab", bob, 300);
        assert_eq!(fight.damage_to(bob), [5]);
        fight.assert_agrees(ADA, "after the storm");
    }
}
