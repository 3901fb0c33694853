//! What only a database across a network can do.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;
use std::time::Duration;

use sqlx::any::AnyConnectOptions;
use tickwright_store::Urgency::*;
use tickwright_store::*;

use crate::harness::*;
use crate::trading::*;

/// Stands between a store and PostgreSQL, and watches the database's replies.
#[derive(Default)]
struct Relay {
    /// Cuts the connection in place of the reply to the next commit.
    loses_commit: AtomicBool,
    /// Makes the connection that replies next fall silent for good.
    hangs: AtomicBool,
    round_trips: AtomicUsize,
}

impl Relay {
    fn open(database: &Database, timing: Timing) -> (Arc<Self>, Server) {
        let mut url = database.url.parse::<AnyConnectOptions>().unwrap().database_url;
        let upstream = (url.host_str().unwrap().to_owned(), url.port().unwrap());
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
        url.query_pairs_mut().append_pair("sslmode", "disable");

        let relay = Arc::<Self>::default();
        let shared = relay.clone();
        thread::spawn(move || {
            for client in listener.incoming().map(Result::unwrap) {
                let server = TcpStream::connect(&upstream).unwrap();
                [&client, &server].into_iter().for_each(|stream| stream.set_nodelay(true).unwrap());
                let (mut from, mut to) = (client.try_clone().unwrap(), server.try_clone().unwrap());
                thread::spawn(move || {
                    let _ = std::io::copy(&mut from, &mut to);
                    to.shutdown(Shutdown::Both)
                });
                let relay = shared.clone();
                thread::spawn(move || relay.pass_replies(server, client));
            }
        });
        (relay, Server::open(Options { url: Some(url.into()), timing, ..database.options("a") }))
    }

    fn pass_replies(&self, mut server: TcpStream, mut client: TcpStream) -> std::io::Result<()> {
        const READY_FOR_QUERY: u8 = b'Z';
        loop {
            // A tag, and a length that counts itself.
            let mut message = vec![0; 5];
            server.read_exact(&mut message)?;
            message.resize(1 + u32::from_be_bytes(message[1..].try_into().unwrap()) as usize, 0);
            server.read_exact(&mut message[5..])?;
            if message.ends_with(b"COMMIT\0") && self.loses_commit.swap(false, SeqCst) {
                return client.shutdown(Shutdown::Both);
            }
            if self.hangs.swap(false, SeqCst) {
                return Ok(());
            }
            self.round_trips.fetch_add(usize::from(message[0] == READY_FOR_QUERY), SeqCst);
            client.write_all(&message)?;
        }
    }
}

#[test]
#[ignore = "needs PostgreSQL: store/check"]
fn a_commit_whose_answer_is_lost_is_safe_to_repeat() {
    let database = Database::postgres();
    let (relay, server) = Relay::open(&database, TIMING);
    server.barrier();

    relay.loses_commit.store(true, SeqCst);
    assert_eq!(server.transact(1, [add("gold", 100)]), Ok(vec![record("100", 1)]));
    relay.loses_commit.store(true, SeqCst);
    let tenure = server.claim("ann");
    relay.loses_commit.store(true, SeqCst);
    server.save("ann", tenure, 0, "gone", Leaving);
    assert_eq!(server.answer(), saved("ann", tenure, 0));

    assert_eq!(server.health().failed_batches, 3);
    assert_eq!(server.transact(2, [get("gold")]), Ok(vec![record("100", 1)]));
    assert_eq!(database.open("b").try_claim("ann"), Ok((tenure + 1, Some("gone".into()))));
}

#[test]
#[ignore = "needs PostgreSQL: store/check"]
fn goods_whose_answer_is_lost_are_delivered_once_and_announced() {
    let database = Database::postgres();
    let (relay, server) = Relay::open(&database, TIMING);
    server.claim("ann");
    server.claim("bob");
    relay.loses_commit.store(true, SeqCst);
    server.send(gift(1, 0));
    assert_eq!([server.answer(), server.answer()], [delivered("bob", 1, &["sword"]), done(1)]);
    assert_eq!((server.health().failed_batches, database.number("SELECT count(*) FROM deliveries")), (1, 1));
}

#[test]
#[ignore = "needs PostgreSQL: store/check"]
fn a_silent_connection_is_replaced() {
    let database = Database::postgres();
    let (relay, server) = Relay::open(&database, Timing { timeout: Duration::from_secs(1), ..TIMING });
    relay.hangs.store(true, SeqCst);
    assert_eq!(server.transact(1, [add("gold", 1)]), Ok(vec![record("1", 1)]));
    assert!(server.health().failed_batches > 0);
}

#[test]
#[ignore = "needs PostgreSQL: store/check"]
fn a_batch_of_saves_takes_four_round_trips() {
    let database = Database::postgres();
    let (relay, server) = Relay::open(&database, TIMING);
    let names = server.claim_crowd(600);
    let round_trips = [1, 2].map(|tick| {
        names.iter().for_each(|name| server.save(name, 1, tick, &"x".repeat(400), Routine));
        server.barrier();
        relay.round_trips.store(0, SeqCst);
        server.sync(tick);
        server.until_written();
        relay.round_trips.load(SeqCst)
    });
    // The first batch also prepares its statement.
    assert_eq!(round_trips, [5, 4]);
}

#[test]
#[ignore = "needs PostgreSQL: store/check"]
fn a_wrong_password_certificate_or_encoding_is_a_clear_error() {
    let database = Database::postgres();
    database.execute("CREATE DATABASE latin ENCODING LATIN1 TEMPLATE template0");
    let mistakes = [
        (format!("{}&password=hunter2", database.url), "password authentication failed"),
        (database.url.replace("sslrootcert", "application_name"), "certificate"),
        (format!("{}&dbname=latin", database.url), "must be UTF8"),
    ];
    for (url, complaint) in mistakes {
        let error = Store::open(Options { url: Some(url), ..database.options("a") }).err().unwrap().to_string();
        assert!(error.contains(complaint) && !error.contains("hunter2"), "{error}");
    }
}

#[test]
#[ignore = "needs PostgreSQL: store/check"]
fn a_database_that_publishes_its_changes_can_be_migrated_and_written() {
    let cluster = Database::postgres();
    cluster.execute("CREATE DATABASE published");
    let mut database = Database::postgres();
    database.url += "&dbname=published&options[search_path]=public";
    database.execute(include_str!("format-1.sql"));
    database.execute("CREATE PUBLICATION everything FOR ALL TABLES");
    let keyless = "
        SELECT CAST(tablename AS TEXT) FROM pg_publication_tables
        WHERE NOT EXISTS (SELECT FROM pg_index WHERE indrelid = to_regclass(tablename) AND indisprimary)";

    let server = database.open("a");
    assert_eq!(database.execute(keyless), []);
    assert_eq!(server.transact(1, [remove("gold", None)]), Ok(vec![None]));
}

#[test]
#[ignore = "needs PostgreSQL: store/check"]
fn a_role_that_cannot_create_tables_uses_a_database_once_it_is_migrated() {
    let database = Database::postgres();
    let schema = database.execute("SELECT CAST(current_schema() AS TEXT)").remove(0).unwrap();
    database.execute(&format!("CREATE ROLE game LOGIN PASSWORD 'game'; GRANT USAGE ON SCHEMA {schema} TO game"));
    let options = Options { url: Some(format!("{}&user=game&password=game", database.url)), ..database.options("a") };
    assert!(error_of(options.clone()).to_string().contains("permission denied"));

    database.open("owner").close();
    database.execute(&format!("GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA {schema} TO game"));
    let server = Server::open(options);
    assert_eq!(block_on(server.handle().claim_name("ann", Owner::Backend)), Ok(true));
    server.save("ann", server.claim("ann"), 0, "rich", Leaving);
    assert_eq!(server.answer(), saved("ann", 1, 0));
    assert_eq!(server.transact(1, [add("gold", 1), remove("gold", None)]), Ok(vec![record("1", 1), None]));
    server.send(grant(2, "ann", &["sword"]));
    assert_eq!([server.answer(), server.answer()], [delivered("ann", 1, &["sword"]), done(2)]);
    server.close();
}
