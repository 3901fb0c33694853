//! The server on real sockets, through its library, its HTTP and its command line.

mod actions;
mod command_line;
mod connections;
mod http;
mod persistence;
mod playtest;
mod profiler;
mod recovery;
mod refusals;
mod reload;
mod rig;
mod sockets;
mod storage;
mod websocket;
