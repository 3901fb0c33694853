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

#[test]
fn a_guest_gets_no_name_that_looks_like_another() {
    let database = Database::new();
    let (a, b) = (database.open("a"), database.open("b"));
    let families: [&[&str]; 9] = [
        &["Zoë", "Zoe\u{308}", "zoë", "ZOË", "Z\u{43e}ë", "Z0ë", "Ｚｏë", "Zo\u{200d}ë", "Zoë\u{308}"],
        &["Bill", "BILL", "BiII", "biII", "Bi11"],
        &["tom", "TOM", "T0M", "torn", "ТОМ"],
        &["Straße", "STRASSE"],
        &["Οδυσσεύς", "ΟΔΥΣΣΕΎΣ"],
        &["Вера", "вера", "Bepa"],
        &["ipek", "İPEK"],
        &["한글", "\u{1112}\u{1161}\u{11ab}\u{1100}\u{1173}\u{11af}"],
        &["山田 太郎", "山田\u{3000}太郎"],
    ];
    for family in families {
        assert_eq!(block_on(a.handle().claim_name(family[0], ANN)), Ok(true), "{}", family[0]);
        for twin in &family[1..] {
            assert_eq!(block_on(b.handle().claim_name(twin, BOB)), Ok(false), "{twin}");
        }
    }
    for name in ["Zoe", "Zoé", "Mila", "Mlia", "bot-1", "bot-10", "bot-11"] {
        assert_eq!(block_on(b.handle().claim_name(name, BOB)), Ok(true), "{name}");
    }
}

#[test]
fn the_backend_gets_a_look_alike_and_shuts_no_other_name_s_guest_out() {
    let database = Database::new();
    let server = database.open("a");
    let claim = |name, owner| block_on(server.handle().claim_name(name, owner)).unwrap();
    assert!(claim("ann", ANN) && claim("Ann", Owner::Backend) && claim("ann", ANN));
    assert!(claim("merlin", Owner::Backend) && !claim("Merlin", BOB));
}

#[test]
fn each_of_a_rush_of_look_alikes_goes_to_one_guest() {
    const NAMES: usize = 300;
    let database = Database::new();
    let (a, b) = (database.open("a"), database.open("b"));
    block_on(async {
        let mut claims = tokio::task::JoinSet::new();
        for index in 0..NAMES {
            for (handle, stem) in [(a.handle(), "ann"), (a.handle(), "Ann"), (b.handle(), "ANN")] {
                claims.spawn(async move { handle.claim_name(&format!("{stem}{index}"), ANN).await.unwrap() });
            }
        }
        assert_eq!(claims.join_all().await.into_iter().filter(|&has_won| has_won).count(), NAMES);
    });
}

#[test]
fn twins_of_format_1_stay_their_guests_and_get_no_more() {
    let database = Database::new();
    database.execute(include_str!("format-1.sql"));
    database.execute(&format!("INSERT INTO names VALUES ('Ann', '{}')", "fe".repeat(32)));
    database.execute(
        "WITH RECURSIVE numbers (number) AS (SELECT 1 UNION ALL SELECT number + 1 FROM numbers WHERE number < 12000)
         INSERT INTO names SELECT 'knight-' || number, 'backend' FROM numbers",
    );
    let server = database.open("a");
    let claim = |name, owner| block_on(server.handle().claim_name(name, owner)).unwrap();
    assert!(claim("ann", Owner::Guest([0xab; 32])) && claim("Ann", BOB));
    assert!(["ANN", "KNIGHT-1", "KNIGHT-999", "KNIGHT-12000"].into_iter().all(|name| !claim(name, ANN)));
}
