//! Trades and transfers of the arena example, with a fault at every tick. store/check runs it on PostgreSQL too.

mod faults;
mod matches;
#[allow(dead_code, reason = "the example's clients use the rest")]
#[path = "../../examples/arena/rules.rs"]
mod rules;
mod trades;

#[test]
fn the_example_is_under_200_lines() {
    let files = [include_str!("../../examples/arena/main.rs"), include_str!("../../examples/arena/rules.rs")];
    assert!(files.concat().lines().count() < 200);
}
