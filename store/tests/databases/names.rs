//! Who may log in under a name.

use tickwright_store::*;

use crate::harness::*;

const ANN: Owner = Owner::Guest([1; 32]);
const BOB: Owner = Owner::Guest([0xfe; 32]);

#[test]
fn a_name_is_its_first_guest_s_until_the_backend_takes_it() {
    let database = Database::new();
    let servers = [database.open("a"), database.open("b")];
    let [a, b] = servers.each_ref().map(|server| server.handle());
    // It has no timers and no sockets.
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
        assert_eq!(a.owner_of("ann").await, Ok(None));
        assert_eq!(a.claim_name("ann", ANN).await, Ok(true));
        assert_eq!(b.claim_name("ann", BOB).await, Ok(false));
        assert_eq!(b.claim_name("ann", ANN).await, Ok(true));
        assert_eq!(b.owner_of("ann").await, Ok(Some(ANN)));
        assert_eq!(b.claim_name("ann", Owner::Backend).await, Ok(true));
        assert_eq!(a.claim_name("ann", ANN).await, Ok(false));
        assert_eq!(a.owner_of("ann").await, Ok(Some(Owner::Backend)));
    });
}

#[test]
fn each_of_a_rush_of_names_goes_to_one_guest() {
    const NAMES: usize = 3000;
    let database = Database::new();
    let (a, b) = (database.open("a"), database.open("b"));
    let started = std::time::Instant::now();
    let mut won = block_on(async {
        let mut claims = tokio::task::JoinSet::new();
        for index in 0..NAMES {
            for (handle, guest) in [(a.handle(), ANN), (a.handle(), BOB), (b.handle(), Owner::Guest([3; 32]))] {
                claims
                    .spawn(async move { handle.claim_name(&index.to_string(), guest).await.unwrap().then_some(index) });
            }
        }
        claims.join_all().await.into_iter().flatten().collect::<Vec<_>>()
    });
    println!("{} claims took {:?}", 3 * NAMES, started.elapsed());
    won.sort_unstable();
    assert_eq!(won, Vec::from_iter(0..NAMES));
}
