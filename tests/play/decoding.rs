//! What a server never sends, and a client has to survive all the same.

use tickwright::sim::Clock;

#[test]
fn a_wait_too_long_to_count_in_milliseconds_is_still_long() {
    assert_eq!(Clock { tick: 0, hz: 30 }.ms_in(u64::MAX / 2), u64::MAX / 30);
}
