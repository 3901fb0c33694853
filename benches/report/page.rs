//! The tables of docs/performance.md. Each stands between two comments that name it.

use std::{fs, path::Path};

use anyhow::{Context, Result};

pub struct Table {
    name: &'static str,
    text: String,
}

impl Table {
    /// Cells, here and in rows, are parted by ` | `.
    pub fn new(name: &'static str, heads: &str) -> Self {
        Self { name, text: format!("| {heads} |\n|{}\n", "---|".repeat(heads.split('|').count())) }
    }

    pub fn row(&mut self, cells: &str) {
        println!("{cells}");
        self.text += &format!("| {cells} |\n");
    }

    pub fn publish(self) -> Result<()> {
        let (path, opening) = (Path::new(crate::ROOT).join("docs/performance.md"), format!("<!-- {} -->\n", self.name));
        let page = fs::read_to_string(&path)?;
        let parts =
            page.split_once(&opening).and_then(|(before, rest)| Some((before, &rest[rest.find("<!-- end -->")?..])));
        let (before, after) = parts.with_context(|| format!("{}: has no place for `{}`", path.display(), self.name))?;
        Ok(fs::write(&path, format!("{before}{opening}{}{after}", self.text))?)
    }
}

/// A figure that has a target.
pub fn judged(figure: impl Into<String>, is_met: bool) -> String {
    if is_met { figure.into() } else { format!("**{}, missed**", figure.into()) }
}

/// A whole number, with commas.
pub fn grouped(number: usize) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}
