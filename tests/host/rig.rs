//! Servers on free loopback ports, and requests to them.

use std::{
    net::SocketAddr,
    process::Command,
    time::{Duration, Instant},
};

use serde_json::Value;
use tickwright::{App, Host, HostOptions, data::Game};

pub const SECRET: &str = "a long enough secret";

pub fn on_free_ports() -> HostOptions {
    let any_port = "127.0.0.1:0".parse().unwrap();
    HostOptions { listen: any_port, console: any_port, ..HostOptions::default() }
}

pub fn start(options: &HostOptions) -> Host {
    Host::start(&App::default(), Game::built_in(), options).unwrap()
}

/// A GET or, with a body, a POST to a port on this machine. Gives the status and the JSON.
pub fn request(address: SocketAddr, path: &str, headers: &[(&str, &str)], body: Option<&str>) -> (u16, Value) {
    let agent: ureq::Agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
    let request = ureq::http::Request::builder()
        .method(if body.is_some() { "POST" } else { "GET" })
        .uri(format!("http://127.0.0.1:{}{path}", address.port()));
    let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
    let mut response = agent.run(request.body(body.unwrap_or_default()).unwrap()).unwrap();
    (response.status().as_u16(), response.body_mut().read_json().unwrap_or_default())
}

pub fn get(address: SocketAddr, path: &str) -> Value {
    let (status, body) = request(address, path, &[], None);
    assert_eq!(status, 200, "{body}");
    body
}

/// The deadline only keeps a failure from hanging. No test depends on the machine's speed.
pub fn eventually<T>(what: &str, mut outcome: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        if let Some(outcome) = outcome() {
            return outcome;
        }
        assert!(Instant::now() < deadline, "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub fn tickwright(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tickwright"));
    command.args(arguments.split(' '));
    command
}

/// The exit code, stdout and stderr.
pub fn run(command: &mut Command) -> (i32, String, String) {
    let output = command.output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

pub fn json_of(arguments: &str) -> Value {
    let (code, stdout, stderr) = run(&mut tickwright(arguments));
    assert_eq!(code, 0, "{stderr}");
    serde_json::from_str(&stdout).unwrap()
}

pub fn get_text(address: SocketAddr, path: &str) -> String {
    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    agent.get(format!("http://{address}{path}")).call().unwrap().body_mut().read_to_string().unwrap()
}
