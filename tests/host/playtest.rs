//! The playtest's WebSocket, and who may open the console's page. `web/playtest.test.js` plays in a browser.

use std::net::TcpStream;

use serde_json::{Value, json};
use tickwright::{Host, HostOptions};
use tungstenite::{ClientRequestBuilder, HandshakeError, Message, WebSocket};

use crate::rig::*;

struct Tab(WebSocket<TcpStream>);

impl Tab {
    /// Fails with the status of a refusal.
    fn open(host: &Host, headers: &[(&str, &str)]) -> Result<Self, u16> {
        let address = format!("127.0.0.1:{}", host.console.port());
        let request = ClientRequestBuilder::new(format!("ws://{address}/api/playtest").parse().unwrap());
        let request = headers.iter().fold(request, |request, (name, value)| request.with_header(*name, *value));
        match tungstenite::client(request, TcpStream::connect(address).unwrap()) {
            Ok((socket, _)) => Ok(Self(socket)),
            Err(HandshakeError::Failure(tungstenite::Error::Http(response))) => Err(response.status().as_u16()),
            Err(error) => panic!("{error}"),
        }
    }

    fn join(host: &Host, name: &str) -> Self {
        let mut tab = Self::open(host, &[]).unwrap();
        tab.send(json!({ "join": { "name": name, "unit": "mage" } }));
        eventually("it is in the world", || tab.frame().get("units").map(drop));
        tab
    }

    fn send(&mut self, message: Value) {
        self.0.send(Message::text(message.to_string())).unwrap();
    }

    fn read(&mut self) -> Value {
        serde_json::from_str(self.0.read().unwrap().to_text().unwrap()).unwrap()
    }

    fn frame(&mut self) -> Value {
        let mut message = self.read();
        assert_eq!(message["ended"], Value::Null);
        self.send(json!("seen"));
        message["frame"].take()
    }

    /// Why it has ended, and how many frames were waiting before that.
    fn ending(&mut self) -> (String, usize) {
        (0..).find_map(|frames| Some((self.read()["ended"].as_str()?.into(), frames))).unwrap()
    }
}

fn players(host: &Host) -> Value {
    get(host.console, "/api/status")["players"].take()
}

#[test]
fn a_stalled_tab_is_sent_little_holds_nobody_up_and_is_dropped() {
    let host = start(&on_free_ports());
    let (mut stalled, mut lively) = (Tab::join(&host, "stalled"), Tab::join(&host, "lively"));
    let unit_count = |tab: &mut Tab| tab.frame()["units"].as_array().unwrap().len();
    eventually("the lively one sees the other", || (unit_count(&mut lively) == 2).then_some(()));
    // Each look takes a frame, so the lively one is served all through the stall.
    eventually("the stalled one has left", || (unit_count(&mut lively) == 1).then_some(()));
    assert_eq!(stalled.ending(), ("the tab stopped answering".into(), 16));
    assert_eq!(players(&host), 1);
}

#[test]
fn the_link_is_as_slow_as_the_tab_asks_and_closing_leaves_the_game() {
    let host = start(&on_free_ports());
    let mut tab = Tab::join(&host, "ada");
    tab.send(json!({ "play": { "link": { "rtt_ms": 300, "jitter_ms": 0, "loss_percent": 0 } } }));
    eventually("the client measures it", || tab.frame()["rtt_ms"].as_f64().filter(|&ms| ms > 280.0));
    tab.send(json!({ "play": { "walk": [1, 0] } }));
    eventually("the ghost trails", || {
        let frame = tab.frame();
        (frame["units"][0]["at"][0].as_f64()? - frame["ghost"][0].as_f64()? > 1.0).then_some(())
    });
    drop(tab);
    eventually("ada has left", || (players(&host) == 0).then_some(()));
}

#[test]
fn a_bad_message_ends_only_its_own_tab_and_says_why() {
    let host = start(&on_free_ports());
    for (message, cause) in [
        (json!("seen"), "the first message must be `join`"),
        (json!({ "join": { "name": "" } }), "name: must be 1 to 64 bytes"),
        (json!({ "join": { "name": "ada", "unit": "mgae" } }), "mgae"),
        (json!({ "join": { "name": "ada", "taem": "red" } }), "unknown field `taem`"),
        (json!({ "join": { "name": "a".repeat(3000) } }), "too long"),
    ] {
        let mut tab = Tab::open(&host, &[]).unwrap();
        tab.send(message);
        // A refusal by the game comes after some frames.
        let why = eventually("it ends", || {
            let message = tab.read();
            drop(tab.0.send(Message::text("\"seen\"")));
            message["ended"].as_str().map(String::from)
        });
        assert!(why.contains(cause), "{why}");
    }

    let mut tab = Tab::join(&host, "ada");
    let link = json!({ "rtt_ms": -1, "jitter_ms": 1e300, "loss_percent": -5 });
    for intent in
        [json!({ "cast": 99 }), json!({ "cursor": [1e30, -1e30] }), json!({ "cast": 2 }), json!({ "link": link })]
    {
        tab.send(json!({ "play": intent }));
        (0..20).for_each(|_| drop(tab.frame()));
    }
    let flood = Message::text(json!("seen").to_string());
    (0..2500).for_each(|_| tab.0.write(flood.clone()).unwrap());
    tab.0.flush().unwrap();
    assert_eq!(tab.ending().0, "the tab sent over 1000 messages in a second");
}

#[test]
fn playtests_are_limited_in_number_and_a_closed_one_makes_room() {
    let host = start(&on_free_ports());
    let mut tabs: Vec<Tab> = (0..16).map(|_| Tab::open(&host, &[]).unwrap()).collect();
    assert_eq!(Tab::open(&host, &[]).unwrap().ending().0, "16 playtests are open, which is the limit");
    tabs[0].send(json!("seen"));
    tabs[0].ending();
    Tab::join(&host, "ada");
}

#[test]
fn a_foreign_page_cannot_play() {
    let host = start(&on_free_ports());
    for header in [("origin", "https://example.com"), ("origin", "http://localhost:5173"), ("via", "a proxy")] {
        assert_eq!(Tab::open(&host, &[header]).err(), Some(403), "{header:?}");
    }
    assert!(Tab::open(&host, &[("origin", &format!("http://{}", host.console))]).is_ok());
}

#[test]
fn off_loopback_the_link_trades_the_token_for_a_cookie() {
    let state = tempfile::tempdir().unwrap();
    std::fs::write(state.path().join("console.token"), "a token; of my own & more").unwrap();
    let options = HostOptions { console: "0.0.0.0:0".parse().unwrap(), state: state.path().into(), ..on_free_ports() };
    let host = start(&options);
    for path in ["/", "/page/main.js", "/?token=guess", "/api/status?token=a+token%3B+of+my+own+%26+more"] {
        assert_eq!(request(host.console, path, &[], None).0, 401, "{path}");
    }
    assert_eq!(Tab::open(&host, &[]).err(), Some(401));

    let agent: ureq::Agent = ureq::Agent::config_builder().max_redirects(0).proxy(None).build().into();
    let response = agent.get(host.console_link()).call().unwrap();
    assert_eq!(response.headers()["location"], "/");
    let (cookie, attributes) = response.headers()["set-cookie"].to_str().unwrap().split_once("; ").unwrap();
    assert!(cookie.starts_with(&format!("tickwright_{}=", host.console.port())));
    assert_eq!(attributes, "Path=/; HttpOnly; SameSite=Strict");

    let jar = format!("other=1; {cookie}");
    assert_eq!(request(host.console, "/", &[("cookie", &jar)], None).0, 200);
    assert_eq!(request(host.console, "/", &[("cookie", &format!("{cookie}x"))], None).0, 401);
    assert!(Tab::open(&host, &[("cookie", &jar)]).is_ok());
    assert_eq!(Tab::open(&host, &[("cookie", &jar), ("origin", "https://example.com")]).err(), Some(403));
}
