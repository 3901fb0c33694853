//! A client in WebAssembly, whose host tells the time and does the I/O. `client/js` is that host.
//!
//! An instance holds one client, so the imports need not say whose they are. None of them may call back or throw.

use std::{
    alloc::{self, Layout},
    any::Any,
    collections::BTreeMap,
    ffi::c_char,
    ops::{Deref, DerefMut},
    ptr, slice,
    time::Duration,
};

use tickwright_client::{ConnectionDriver, Destination, Error, Fetch, IoRequest, Transport};

use crate::{
    TwClient, TwLogin, TwResult,
    handles::{Driver, open, with_entry},
    login::read_login,
    memory::read_text,
    result::{Result, guard},
};

/// Enough for any struct.
const ALIGNMENT: usize = 8;

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// A steady clock.
    safe fn now_us() -> f64;
    /// Closes the WebSocket, if there is one, and begins to open another.
    safe fn open_socket(url: *const u8, url_length: usize);
    /// Sends a binary message, or drops it.
    safe fn send(datagram: *const u8, length: usize);
    /// Begins a POST or, with a null body, a GET. It ends in `tw_host_answer`.
    safe fn fetch(number: u32, url: *const u8, url_length: usize, body: *const u8, length: usize, timeout_ms: u32);
}

struct Hosted {
    driver: ConnectionDriver,
    fetches: BTreeMap<u32, Fetch>,
    fetch_count: u32,
}

impl Driver for Hosted {
    fn drive(&mut self) -> std::result::Result<(), Error> {
        let now = now();
        while let Some(io_request) = self.driver.next_io_request(now) {
            match io_request {
                IoRequest::Fetch(request) => self.begin_fetch(request),
                IoRequest::Open(Destination::WebSocket(url)) => open_socket(url.as_ptr(), url.len()),
                IoRequest::Open(Destination::Udp(_)) => unreachable!("the login keeps to WebSocket"),
            }
        }
        self.driver.update(now, send_datagram)
    }
}

impl Hosted {
    fn begin_fetch(&mut self, request: Fetch) {
        let url = request.url();
        let body = request.body();
        let timeout_ms = request.timeout().as_millis() as u32;
        let (body_start, length) = body.as_ref().map_or((ptr::null(), 0), |body| (body.as_ptr(), body.len()));
        self.fetch_count += 1;
        self.fetches.insert(self.fetch_count, request);
        fetch(self.fetch_count, url.as_ptr(), url.len(), body_start, length, timeout_ms);
    }
}

impl Deref for Hosted {
    type Target = ConnectionDriver;

    fn deref(&self) -> &ConnectionDriver {
        &self.driver
    }
}

impl DerefMut for Hosted {
    fn deref_mut(&mut self) -> &mut ConnectionDriver {
        &mut self.driver
    }
}

impl Drop for Hosted {
    fn drop(&mut self) {
        self.driver.disconnect(send_datagram);
    }
}

/// As `tw_join`, by WebSocket.
#[unsafe(no_mangle)]
unsafe extern "C" fn tw_host_join(login: Option<&TwLogin>) -> TwResult {
    // Here a panic cannot be caught. It traps, and the host then asks why.
    std::panic::set_hook(Box::new(|panic| _ = failure!(Internal, "the library has a bug: {panic}")));
    guard(|| {
        // SAFETY: the crate's contract for text.
        let driver = ConnectionDriver::new(unsafe { read_login(login) }?.only(Transport::WebSocket), now());
        open(Hosted { driver, fetches: BTreeMap::new(), fetch_count: 0 })
    })
}

/// Hands over a message from the WebSocket. Its bytes, from `tw_host_allocate`, are overwritten.
#[unsafe(no_mangle)]
unsafe extern "C" fn tw_host_receive(client: TwClient, datagram: *mut u8, length: usize) -> TwResult {
    with_entry(client, |entry| {
        // SAFETY: the host has allocated and filled that many bytes.
        entry.driver.receive(now(), unsafe { slice::from_raw_parts_mut(datagram, length) });
        Ok(0)
    })
}

/// Says that the newest WebSocket could not be opened, or has closed.
#[unsafe(no_mangle)]
unsafe extern "C" fn tw_host_lose_socket(client: TwClient, cause: *const c_char) -> TwResult {
    with_entry(client, |entry| {
        // SAFETY: the crate's contract for text.
        entry.driver.lose_socket(unsafe { read_text(cause, "cause") }?);
        Ok(0)
    })
}

/// Ends a fetch with its status and body or, with a status of 0, with the cause of its failure.
#[unsafe(no_mangle)]
unsafe extern "C" fn tw_host_answer(
    client: TwClient,
    number: u32,
    status: u16,
    body: *const u8,
    length: usize,
) -> TwResult {
    with_entry(client, |entry| {
        let Hosted { driver, fetches, .. } = hosted(&mut *entry.driver)?;
        let request = fetches.remove(&number).ok_or_else(|| failure!(BadArgument, "no fetch is number {number}"))?;
        // SAFETY: the host has allocated and filled that many bytes.
        let body = unsafe { slice::from_raw_parts(body, length) };
        let fetched = match status {
            0 => request.read(Err(&String::from_utf8_lossy(body))),
            _ => request.read(Ok((status, body))),
        };
        driver.finish_fetch(now(), fetched);
        Ok(0)
    })
}

/// Gives memory for arguments and answers, or null.
#[unsafe(no_mangle)]
extern "C" fn tw_host_allocate(length: usize) -> *mut u8 {
    // SAFETY: the layout is not empty.
    layout(length).map_or(ptr::null_mut(), |layout| unsafe { alloc::alloc(layout) })
}

/// Takes it back.
#[unsafe(no_mangle)]
unsafe extern "C" fn tw_host_free(memory: *mut u8, length: usize) {
    if let Some(layout) = layout(length) {
        // SAFETY: the host was given it for that length, and gives it back once.
        unsafe { alloc::dealloc(memory, layout) }
    }
}

fn layout(length: usize) -> Option<Layout> {
    Layout::from_size_align(length.max(1), ALIGNMENT).ok()
}

fn hosted(driver: &mut dyn Any) -> Result<&mut Hosted> {
    driver.downcast_mut().ok_or_else(|| failure!(BadHandle, "that client does its own I/O"))
}

fn now() -> Duration {
    Duration::from_micros(now_us() as u64)
}

fn send_datagram(datagram: &[u8]) {
    send(datagram.as_ptr(), datagram.len());
}
