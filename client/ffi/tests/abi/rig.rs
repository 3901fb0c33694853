//! A server with the game in tests/yard, and the little that a caller of the library has to write for itself.

use std::{
    ffi::{CString, c_char},
    fs,
    mem::MaybeUninit,
    net::SocketAddr,
    path::{Path, PathBuf},
    ptr::null_mut,
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;
use tickwright::{Host, HostOptions};
use tickwright_ffi::*;

pub const ABSENT: TwResult = TwError::Absent as TwResult;
pub const BAD_ARGUMENT: TwResult = TwError::BadArgument as TwResult;
pub const BAD_HANDLE: TwResult = TwError::BadHandle as TwResult;

pub struct Yard {
    pub host: Host,
    pub options: HostOptions,
    /// A copy of the game, which may be edited.
    pub folder: PathBuf,
}

impl Yard {
    pub fn new() -> Self {
        // It outlives the server's threads, and goes with `cargo clean`.
        let root = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap().keep();
        let (folder, any_port) = (root.join("game"), SocketAddr::from(([127, 0, 0, 1], 0)));
        copy_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/yard"), &folder);
        let (state, watch) = (root.join("state"), Some(folder.clone()));
        Self::start(folder, HostOptions { listen: any_port, console: any_port, state, watch, ..HostOptions::default() })
    }

    pub fn start(folder: PathBuf, options: HostOptions) -> Self {
        let app = crate::rules::app();
        let host = Host::start(&app, app.game_in(&folder).unwrap(), &options).unwrap();
        Self { options: HostOptions { listen: host.listen, ..options }, host, folder }
    }

    pub fn begin(&self, name: &str, secret: &str, transport: TwTransport) -> Player {
        let [server, name, secret] = [&self.host.listen.to_string(), name, secret].map(c);
        let (server, name, secret, transport) = (server.as_ptr(), name.as_ptr(), secret.as_ptr(), transport as u32);
        Player::begin(&TwLogin { server, name, secret, transport, ..TwLogin::default() })
    }

    pub fn join(&self, name: &str) -> Player {
        let player = self.begin(name, "a tester's secret", TwTransport::Any);
        player.reach(TwState::Playing);
        player
    }

    pub fn post(&self, path: &str, body: Value) -> Value {
        agent()
            .post(format!("http://{}{path}", self.host.console))
            .send_json(body)
            .unwrap()
            .body_mut()
            .read_json()
            .unwrap()
    }

    /// That of the space which the first unit is in.
    pub fn space_id(&self) -> Value {
        let mut answer = agent().get(format!("http://{}/api/units", self.host.console)).call().unwrap();
        answer.body_mut().read_json::<Value>().unwrap()[0]["space_id"].take()
    }
}

fn agent() -> ureq::Agent {
    ureq::Agent::config_builder().proxy(None).build().into()
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() { copy_folder(&from, &to) } else { _ = fs::copy(from, to).unwrap() }
    }
}

pub struct Player(pub TwClient);

impl Player {
    pub fn begin(login: &TwLogin) -> Self {
        Self(ok(unsafe { tw_join(Some(login)) }))
    }

    /// Runs frames until one has an outcome.
    pub fn until<T>(&self, what: &str, mut outcome: impl FnMut() -> Option<T>) -> T {
        eventually(what, || {
            ok(tw_update(self.0));
            outcome()
        })
    }

    pub fn reach(&self, state: TwState) {
        eventually(&format!("it was {state:?}"), || (ok(tw_update(self.0)) == state as TwResult).then_some(()));
    }

    pub fn failure(&self) -> TwResult {
        eventually("an update failed", || Some(tw_update(self.0)).filter(|result| *result < 0))
    }

    /// Runs frames until one has an event of this kind.
    pub fn hear(&self, kind: TwEventKind) -> TwEvent {
        self.until(&format!("{kind:?} came"), || self.list(tw_events).into_iter().find(|event| event.kind == kind))
    }

    /// Runs frames until each of these kinds has come, and gives the first event of each.
    pub fn hear_all<const N: usize>(&self, kinds: [TwEventKind; N]) -> [TwEventData; N] {
        let mut heard = Vec::new();
        self.until(&format!("{kinds:?} came"), || {
            heard.extend(self.list(tw_events));
            let found = kinds.map(|kind| heard.iter().find(|event| event.kind == kind).map(|event| event.data));
            found.iter().all(Option::is_some).then(|| found.map(Option::unwrap))
        })
    }

    pub fn list<T>(&self, function: unsafe extern "C" fn(TwClient, *mut T, u32) -> TwResult) -> Vec<T> {
        list(|items, capacity| unsafe { function(self.0, items, capacity) })
    }

    pub fn read<T>(&self, function: extern "C" fn(TwClient, Option<&mut MaybeUninit<T>>) -> TwResult) -> T {
        one(|out| function(self.0, out)).unwrap()
    }

    pub fn id(&self) -> u64 {
        self.read(tw_player).unit
    }

    pub fn find(&self, of: TwOf, name: &str) -> TwRow {
        unsafe { tw_find(self.0, of as u32, c(name).as_ptr()) }
    }

    pub fn cast(&self, skill: &str, kind: TwTargetKind, unit: u64, (x, y): (f32, f32)) {
        let target = TwTarget { kind: kind as u32, unit, vector: TwVector { x, y } };
        ok(tw_cast(self.0, self.find(TwOf::Skill, skill), Some(&target)));
    }

    pub fn request(&self, request: TwRequest, name: &str) {
        ok(unsafe { tw_request(self.0, request as u32, c(name).as_ptr()) });
    }

    pub fn send(&self, name: &str, json: &str) -> TwResult {
        unsafe { tw_send(self.0, c(name).as_ptr(), c(json).as_ptr()) }
    }

    pub fn name(&self, of: TwOf, id: u64) -> Result<String, TwResult> {
        text(|text, capacity| unsafe { tw_name(self.0, of as u32, id, text, capacity) })
    }

    pub fn number(&self, of: TwOf, id: u64, path: &str) -> Result<f64, TwResult> {
        one(|out| unsafe { tw_number(self.0, of as u32, id, c(path).as_ptr(), out) })
    }

    pub fn text(&self, of: TwOf, id: u64, path: &str) -> Result<String, TwResult> {
        text(|text, capacity| unsafe { tw_text(self.0, of as u32, id, c(path).as_ptr(), text, capacity) })
    }

    pub fn json(&self, of: TwOf, id: u64, path: &str) -> Value {
        let json = text(|text, capacity| unsafe { tw_json(self.0, of as u32, id, c(path).as_ptr(), text, capacity) });
        serde_json::from_str(&json.unwrap()).unwrap()
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        tw_leave(self.0);
    }
}

/// The deadline only keeps a failure from hanging.
pub fn eventually<T>(what: &str, mut outcome: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        if let Some(outcome) = outcome() {
            return outcome;
        }
        assert!(Instant::now() < deadline, "it never happened that {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

pub fn c(text: &str) -> CString {
    CString::new(text).unwrap()
}

#[track_caller]
pub fn ok(result: TwResult) -> TwResult {
    assert!(result >= 0, "error {result}: {}", message());
    result
}

pub fn message() -> String {
    text(|text, capacity| unsafe { tw_error_message(text, capacity) }).unwrap()
}

pub fn one<T>(call: impl FnOnce(Option<&mut MaybeUninit<T>>) -> TwResult) -> Result<T, TwResult> {
    let mut answer = MaybeUninit::uninit();
    let result = call(Some(&mut answer));
    if result == 0 { Ok(unsafe { answer.assume_init() }) } else { Err(result) }
}

pub fn list<T>(call: impl Fn(*mut T, u32) -> TwResult) -> Vec<T> {
    let count = ok(call(null_mut(), 0));
    let mut items = Vec::with_capacity(count as usize);
    assert_eq!(call(items.as_mut_ptr(), count as u32), count);
    unsafe { items.set_len(count as usize) };
    items
}

pub fn text(call: impl Fn(*mut c_char, u32) -> TwResult) -> Result<String, TwResult> {
    let length = call(null_mut(), 0);
    let mut bytes = vec![0xff_u8; usize::try_from(length).map_err(|_| length)? + 1];
    assert_eq!(call(bytes.as_mut_ptr().cast(), bytes.len() as u32), length);
    Ok(CString::from_vec_with_nul(bytes).unwrap().into_string().unwrap())
}
