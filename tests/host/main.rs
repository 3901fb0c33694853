//! The server on real sockets, through its library, its HTTP and its command line.

mod command_line;
mod http;
mod reload;
mod rig;
mod sockets;
