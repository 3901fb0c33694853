//! Game folders and map files, loaded as the server loads them.

mod broken_maps;
mod built_in;
mod combat;
mod formulas;
mod levels;
mod maps;
mod mistakes;
mod monsters;
mod places;
mod real_files;
mod reload;
mod settings;
mod support;
mod tables;
#[cfg(feature = "watch")]
mod watch;
mod workbooks;
