//! Servers on free loopback ports, and requests to them.

use std::{
    io::{BufRead, BufReader},
    net::SocketAddr,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use serde_json::Value;
use tickwright::{App, Host, HostOptions, data::Game};

pub const SECRET: &str = "a long enough secret";

pub fn on_free_ports() -> HostOptions {
    let any_port = "127.0.0.1:0".parse().unwrap();
    HostOptions { listen: any_port, console: any_port, state: new_state(), ..HostOptions::default() }
}

/// It outlives its server, whose threads may still be writing to it as a test fails, and goes with `cargo clean`.
pub fn new_state() -> std::path::PathBuf {
    tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap().keep()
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

/// `TICKWRIGHT` may name another build, such as an optimised one.
pub fn tickwright(arguments: &str) -> Command {
    let mut command = Command::new(std::env::var("TICKWRIGHT").unwrap_or(env!("CARGO_BIN_EXE_tickwright").into()));
    command.args(arguments.split(' ')).env_remove("TICKWRIGHT_TOKEN");
    if arguments.starts_with("serve") && !arguments.contains("--state") {
        command.arg("--state").arg(new_state());
    }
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

/// A process that gets SIGKILL when this is dropped.
pub struct KillOnDrop(pub Child);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        drop(self.0.kill().and_then(|()| self.0.wait()));
    }
}

/// `tickwright serve` on free ports.
pub struct Serving {
    pub process: KillOnDrop,
    pub listen: SocketAddr,
    pub console: SocketAddr,
}

impl Serving {
    pub fn start(options: &str) -> Self {
        Self::run(&mut Self::command(options))
    }

    pub fn command(options: &str) -> Command {
        let listen = if options.contains("--listen") { "" } else { "--listen 127.0.0.1:0 " };
        tickwright(format!("serve {listen}--console 127.0.0.1:0 --json {options}").trim())
    }

    pub fn run(command: &mut Command) -> Self {
        let mut process = KillOnDrop(command.stdout(Stdio::piped()).spawn().unwrap());
        let ready = BufReader::new(process.0.stdout.take().unwrap()).lines().next().expect("it did not start");
        let ready: Value = serde_json::from_str(&ready.unwrap()).unwrap();
        let [listen, console] = ["listen", "console"].map(|key| ready[key].as_str().unwrap().parse().unwrap());
        Self { process, listen, console }
    }
}

impl KillOnDrop {
    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.0.id());
        assert!(Command::new("sh").arg("-c").arg(kill).status().unwrap().success());
    }

    /// Waits for it to end. A signal that ends it leaves no code.
    pub fn exit_code(&mut self) -> Option<i32> {
        eventually("it has ended", || self.0.try_wait().unwrap()).code()
    }
}

/// Sends a command's log to a file, and gives the way to read it.
pub fn capture_log(command: &mut Command) -> impl Fn() -> String + use<> {
    let file = tempfile::NamedTempFile::new().unwrap();
    command.env_remove("RUST_LOG").stderr(file.reopen().unwrap());
    move || std::fs::read_to_string(&file).unwrap()
}
