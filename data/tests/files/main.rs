//! Game folders and map files, loaded as the server loads them.

mod broken_maps;
mod built_in;
mod combat;
mod encodings;
mod excess;
mod formulas;
mod levels;
mod maps;
mod mistakes;
mod monsters;
mod own_tables;
mod places;
mod real_files;
mod reload;
mod settings;
mod skill_columns;
mod stray_rows;
mod support;
mod tables;
mod wall_classes;
#[cfg(feature = "watch")]
mod watch;
mod workbooks;
