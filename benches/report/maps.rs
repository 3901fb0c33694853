//! The maps that are measured on, as tiles of 1 m.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;

use crate::{Rig, json_of};

/// As `bench field` has.
pub const GROUND_M2_PER_PLAYER: usize = 92;

/// Whether each is solid, row by row.
pub struct Tiles(Vec<Vec<bool>>);

impl Tiles {
    pub fn square(side_m: usize, is_solid: impl Fn(usize, usize) -> bool) -> Self {
        Self((0..side_m).map(|y| (0..side_m).map(|x| is_solid(x, y)).collect()).collect())
    }

    pub fn of(map: &Path, rig: &Rig) -> Result<Self> {
        let rows: Vec<String> = json_of(Command::new(&rig.tickwright).args(["check", "--grid", "--json"]).arg(map))?;
        Ok(Self(rows.iter().map(|row| row.bytes().map(|tile| tile == b'#').collect()).collect()))
    }

    pub fn area_m2(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    pub fn free_m2(&self) -> usize {
        self.0.iter().flatten().filter(|&&is_solid| !is_solid).count()
    }

    /// The same walls over and over, in a square of so many times the area.
    pub fn repeated(&self, times: usize) -> Self {
        Self::square((self.area_m2() * times).isqrt(), |x, y| self.0[y % self.0.len()][x % self.0[0].len()])
    }

    /// Saves them as Tiled would, under three layers of scenery.
    pub fn save(&self, name: &str, rig: &Rig) -> Result<PathBuf> {
        let size = format!(r#"width="{}" height="{}""#, self.0[0].len(), self.0.len());
        let row = |row: &Vec<bool>| {
            row.iter().map(|&is_solid| if is_solid { "1" } else { "0" }).collect::<Vec<_>>().join(",")
        };
        let data = self.0.iter().map(row).collect::<Vec<_>>().join(",\n");
        let layer = |name| format!("<layer name=\"{name}\" {size}><data encoding=\"csv\">\n{data}\n</data></layer>\n");
        let layers = ["Ground", "Fringe", "Over", "Collision"].map(layer).concat();
        let path = rig.scratch.path().join(name).with_extension("tmx");
        let tile = r#"tilewidth="32" tileheight="32""#;
        let tileset = format!(r#"<tileset firstgid="1" name="rock" {tile} tilecount="1" columns="1"/>"#);
        fs::write(&path, format!("<map orientation=\"orthogonal\" {size} {tile}>\n{tileset}\n{layers}</map>\n"))?;
        Ok(path)
    }
}
