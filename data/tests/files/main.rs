//! Game folders and map files, loaded as the server loads them.

mod broken_maps;
mod built_in;
mod maps;
mod real_files;
mod settings;
mod support;
mod tables;
mod workbooks;
