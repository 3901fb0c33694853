//! Clients that stall cannot keep others from the server's HTTP.

use std::{
    io::{ErrorKind, Read, Write},
    net::{SocketAddr, TcpStream},
    time::Duration,
};

use serde_json::json;
use tickwright::{HostOptions, net::CONNECTIONS_PER_ADDRESS_MAX};

use crate::rig::*;

fn stall(port: SocketAddr, start_of_request: &str) -> TcpStream {
    let mut stream = TcpStream::connect(port).unwrap();
    stream.write_all(start_of_request.as_bytes()).unwrap();
    stream.set_nonblocking(true).unwrap();
    stream
}

fn half_a_login(more_headers: &str) -> String {
    format!("POST /login HTTP/1.1\r\nHost: localhost\r\n{more_headers}Content-Length: 4000\r\n\r\n{{")
}

fn is_waiting(mut stream: &TcpStream) -> bool {
    stream.read(&mut [0]).is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
}

#[test]
fn more_stalled_requests_than_there_is_room_for_hold_nobody_up_and_are_closed() {
    const COUNT: usize = 4200;
    assert!(rlimit::increase_nofile_limit(2 * COUNT as u64).unwrap() > COUNT as u64, "see `ulimit -n`");
    let server = Serving::start("");
    let stalled: Vec<_> = (0..COUNT).map(|_| stall(server.listen, &half_a_login(""))).collect();

    let login = json!({ "name": "ada", "secret": SECRET }).to_string();
    assert_eq!(request(server.listen, "/healthz", &[], None).0, 200);
    assert_eq!(request(server.listen, "/login", &[], Some(&login)).0, 200);
    let waiting_count = stalled.iter().filter(|stream| is_waiting(stream)).count();
    assert!(waiting_count > COUNT / 2, "the answers had to wait until only {waiting_count} were left");

    eventually("they are closed", || {
        std::thread::sleep(Duration::from_millis(200));
        (!stalled.iter().any(is_waiting)).then_some(())
    });
}

#[test]
fn a_request_that_trickles_and_a_response_that_is_not_read_are_cut_off() {
    let server = Serving::start("");
    let mut slow =
        vec![stall(server.listen, "GET /healthz HTTP/1.1\r\nX-Slow: "), stall(server.listen, &half_a_login(""))];
    if cfg!(target_os = "linux") {
        // The answers are far more than the sockets' buffers hold.
        let request = "GET /page/api.js HTTP/1.1\r\nHost: localhost\r\n\r\n";
        slow.push(stall(server.console, &request.repeat(3000)));
    }
    eventually("all are closed", || {
        std::thread::sleep(Duration::from_millis(200));
        slow.retain_mut(|stream| stream.write(b" ").err().is_none_or(|error| error.kind() == ErrorKind::WouldBlock));
        slow.is_empty().then_some(())
    });
}

#[test]
fn the_requests_of_a_trusted_proxys_clients_are_limited_one_by_one() {
    let host = start(&HostOptions { trusted_proxies: vec!["127.0.0.1/32".parse().unwrap()], ..on_free_ports() });
    let request_start = half_a_login("X-Forwarded-For: 192.0.2.1\r\n");
    let status_for = |client| request(host.listen, "/healthz", &[("x-forwarded-for", client)], None).0;
    let mut stalled: Vec<_> = (0..CONNECTIONS_PER_ADDRESS_MAX).map(|_| stall(host.listen, &request_start)).collect();
    eventually("that client is refused", || {
        stalled.push(stall(host.listen, &request_start));
        (status_for("::ffff:192.0.2.1") == 429).then_some(())
    });
    assert_eq!(status_for("192.0.2.2"), 200);
    drop(stalled);
    eventually("it is served again", || (status_for("192.0.2.1") == 200).then_some(()));
}
