//! Who may log in, and who may use the console.

use serde_json::json;
use tickwright::{Host, HostOptions, client::decode_token, net::netcode};

use crate::rig::*;

const FOREIGN: [(&str, &str); 6] = [
    ("host", "game.example.com"),
    ("host", "localhost.example.com"),
    ("origin", "https://example.com"),
    ("origin", "null"),
    ("x-forwarded-for", "192.0.2.1"),
    ("forwarded", "for=192.0.2.1"),
];

fn log_in(host: &Host, name: &str, secret: &str, headers: &[(&str, &str)]) -> (u16, String) {
    let login = json!({ "name": name, "secret": secret }).to_string();
    let (status, body) = request(host.listen, "/login", headers, Some(&login));
    (status, body["error"].as_str().or(body["token"].as_str()).unwrap_or_default().into())
}

#[test]
fn by_default_only_requests_that_are_really_local_get_in() {
    let host = start(&on_free_ports());
    assert_eq!(log_in(&host, "ada", SECRET, &[("origin", "http://localhost:5173")]).0, 200);
    for header in FOREIGN {
        let (status, reason) = log_in(&host, "ada", SECRET, &[header]);
        assert!(status == 403 && reason.contains("--guests"), "{header:?}");
        assert_eq!(request(host.console, "/api/tokens", &[header], Some(r#"{"name":"ada"}"#)).0, 403, "{header:?}");
    }
    assert_eq!(request(host.console, "/api/status", &[("origin", "http://localhost:5173")], None).0, 403);
    assert_eq!(request(host.console, "/api/status", &[("origin", &format!("http://{}", host.console))], None).0, 200);
}

#[test]
fn a_public_server_takes_guests_only_when_told_to() {
    let public = "192.0.2.1:7000".parse().unwrap();
    let everywhere = HostOptions { listen: "0.0.0.0:0".parse().unwrap(), ..on_free_ports() };
    let behind_a_router = HostOptions { public: Some(public), ..on_free_ports() };
    for options in [everywhere, behind_a_router] {
        assert_eq!(log_in(&start(&options), "ada", SECRET, &[]).0, 403);
        let host = start(&HostOptions { guests: true, state: new_state(), ..options.clone() });
        let token = decode_token(&log_in(&host, "ada", SECRET, &FOREIGN[1..]).1).unwrap();
        let expected = options.public.unwrap_or(([127, 0, 0, 1], host.listen.port()).into());
        assert_eq!(netcode::Client::new(token, Default::default()).server_address(), expected);
    }
}

#[test]
fn a_character_belongs_to_its_first_secret_or_to_the_backend() {
    let host = start(&on_free_ports());
    let statuses = [SECRET, "someone else's secret", SECRET].map(|secret| log_in(&host, "ada", secret, &[]).0);
    assert_eq!(statuses, [200, 403, 200]);
    assert_eq!(request(host.console, "/api/tokens", &[], Some(r#"{"name":"ada"}"#)).0, 200);
    assert_eq!(log_in(&host, "ada", SECRET, &[]), (403, "the name `ada` is someone else's".into()));
}

#[test]
fn a_bad_request_names_its_cause() {
    let host = start(&on_free_ports());
    for (body, cause) in [
        (r#"{"name":"ada","unit":"mgae"}"#, "unit: the game has no `mgae`; it has archer, bandit, "),
        (r#"{"name":"ada","space":"moon"}"#, "space: the game has no `moon`"),
        (r#"{"name":"ada","taem":"red"}"#, "unknown field `taem`"),
        (r#"{"name":""}"#, "name: must be 1 to 64 bytes"),
        (r#"{"name":"a\nb"}"#, "name: must not"),
        (r#"{"name":"#, "line 1 column 8"),
    ] {
        let (status, refusal) = request(host.console, "/api/tokens", &[], Some(body));
        assert!(status == 400 && refusal["error"].as_str().unwrap().contains(cause), "{body}: {refusal}");
    }
    assert_eq!(log_in(&host, "ada", "short", &[]), (400, "secret: must be 8 to 256 bytes long".into()));
    assert_eq!(log_in(&host, "ada", &"long".repeat(2000), &[]).0, 413);
}

#[test]
fn off_loopback_the_console_needs_its_token_which_only_the_owner_can_read() {
    let state = tempfile::tempdir().unwrap();
    let options = HostOptions { console: "0.0.0.0:0".parse().unwrap(), state: state.path().into(), ..on_free_ports() };
    start(&options).stop().unwrap();
    let file = state.path().join("console.token");
    let bearer = format!("Bearer {}", std::fs::read_to_string(&file).unwrap().trim());
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o777, 0o600);

    let host = start(&options);
    let status_with = |headers: &[(&str, &str)]| request(host.console, "/api/status", headers, None).0;
    assert_eq!(status_with(&[]), 401);
    assert_eq!(status_with(&[("authorization", "Bearer guess")]), 401);
    assert_eq!(status_with(&[("authorization", &bearer), ("origin", "https://example.com")]), 403);
    assert_eq!(status_with(&[("authorization", &bearer)]), 200);
}

#[test]
fn the_status_times_every_system_by_name() {
    let host = start(&on_free_ports());
    let status = eventually("ticks have run", || Some(get(host.console, "/api/status")).filter(|it| it["tick"] != 1));
    assert_eq!((&status["players"], &status["data_errors"]), (&json!(0), &json!([])));
    for system in ["read_packets", "take_steps", "assign_cells", "capture_changes", "send_snapshots"] {
        assert!(status["systems"][system]["max"].as_f64().unwrap() <= status["tick_ms"]["max"].as_f64().unwrap());
    }
}

const TOKEN: &str = "a-token-for-these-tests";

fn serve_with_token(options: &str) -> Serving {
    Serving::run(Serving::command(options).env("TICKWRIGHT_TOKEN", TOKEN))
}

#[test]
fn once_others_can_play_the_console_needs_its_token_on_loopback_too() {
    let bearer = format!("Bearer {TOKEN}");
    for options in ["--guests", "--public 192.0.2.1:7000", "--listen 0.0.0.0:0", "--trusted-proxy 127.0.0.1"] {
        let server = serve_with_token(options);
        for (path, body) in [("/", None), ("/metrics", None), ("/api/tokens", Some(r#"{"name":"ada"}"#))] {
            assert_eq!(request(server.console, path, &[], body).0, 401, "{options} {path}");
            assert_eq!(request(server.console, path, &[("authorization", &bearer)], body).0, 200, "{options} {path}");
        }
        assert_eq!(request(server.console, "/healthz", &[], None).0, 200);
    }
    assert_eq!(request(serve_with_token("").console, "/api/status", &[], None).0, 200);

    let (code, _, stderr) = run(Serving::command("--guests").env("TICKWRIGHT_TOKEN", "1234"));
    assert!(code == 1 && stderr.contains("TICKWRIGHT_TOKEN: must have at least 16"), "{stderr}");
}

/// Only Linux has more than one loopback address to come from.
#[test]
#[cfg(target_os = "linux")]
fn the_consoles_cookie_is_good_only_from_the_address_that_it_was_given_to() {
    use std::{
        io::{Read, Write},
        net::SocketAddr,
    };

    let state = new_state();
    std::fs::write(state.join("console.token"), TOKEN).unwrap();
    let server = Serving::run(tickwright("serve --listen 127.0.0.1:0 --console 0.0.0.0:0 --json --state").arg(state));
    let console = SocketAddr::from(([127, 0, 0, 1], server.console.port()));
    let ask_from = |ip: [u8; 4], path: &str, cookie: &str| {
        let mut socket = socket2::Socket::new(socket2::Domain::IPV4, socket2::Type::STREAM, None).unwrap();
        socket.bind(&SocketAddr::from((ip, 0)).into()).unwrap();
        socket.connect(&console.into()).unwrap();
        write!(socket, "GET {path} HTTP/1.1\r\nHost: {console}\r\nCookie: {cookie}\r\nConnection: close\r\n\r\n")
            .unwrap();
        let mut answer = String::new();
        socket.read_to_string(&mut answer).unwrap();
        answer
    };
    let welcome = ask_from([127, 0, 0, 2], &format!("/?token={TOKEN}"), "");
    let cookie = welcome.split_once("set-cookie: ").unwrap().1.split_once(';').unwrap().0;
    assert!(ask_from([127, 0, 0, 2], "/api/status", cookie).starts_with("HTTP/1.1 200"));
    assert!(ask_from([127, 0, 0, 1], "/api/status", cookie).starts_with("HTTP/1.1 401"));
}

#[test]
fn a_token_that_its_player_cannot_use_comes_with_a_warning() {
    let bearer = format!("Bearer {TOKEN}");
    let login = json!({ "name": "ada", "secret": SECRET }).to_string();
    // For a backend, for a guest behind a proxy, and for a guest on this machine.
    for (options, expected) in [
        ("--guests --listen 0.0.0.0:0", [true, true, false]),
        ("--guests", [true, true, false]),
        ("--guests --listen 0.0.0.0:0 --public 192.0.2.1:7000", [false; 3]),
    ] {
        let server = serve_with_token(options);
        let answers = [
            request(server.console, "/api/tokens", &[("authorization", &bearer)], Some(r#"{"name":"bob"}"#)),
            request(server.listen, "/login", &[("x-forwarded-for", "192.0.2.9")], Some(&login)),
            request(server.listen, "/login", &[], Some(&login)),
        ];
        assert!(answers.iter().all(|(_, grant)| grant["token"].is_string()), "{answers:?}");
        let warns = answers.map(|(_, grant)| grant["warning"].as_str().is_some_and(|it| it.contains("--public")));
        assert_eq!(warns, expected, "{options}");
    }
    let local = start(&on_free_ports());
    let (_, grant) = request(local.console, "/api/tokens", &[], Some(r#"{"name":"bob"}"#));
    assert!(grant["token"].is_string() && grant["warning"].is_null());
}
