//! What is wrong with a game's files, and where.

use std::fmt::{self, Write};
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use super::names::shortened;
use crate::{PROBLEMS_COUNTED_MAX, PROBLEMS_MAX, catch_panic};

/// Every object of a map keeps the path to it, so a long path loses its start.
const PATH_BYTES_MAX: usize = 200;

/// An error or a warning. It displays as `units.csv:7: speed_mps: ...`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Problem {
    /// The file's name. A sheet of a workbook with several is `game.xlsx[units]`.
    pub file: String,
    /// The line of text or the row of a sheet, counted from 1.
    pub line: Option<u32>,
    /// The column, key or attribute; in a map, the object and its property, or in JSON the path of layers to it.
    pub column: Option<String>,
    /// What is wrong.
    pub message: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        let column = self.column.as_ref().map(|column| format!(": {column}")).unwrap_or_default();
        // Text quoted from a file must neither break the line nor steer a terminal.
        format!("{}{line}{column}: {}", self.file, self.message)
            .chars()
            .try_for_each(|c| if c.is_control() { write!(f, "{}", c.escape_default()) } else { f.write_char(c) })
    }
}

/// Every error of one load. It displays as one problem a line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Errors {
    problems: Vec<Problem>,
    unlisted: usize,
    /// Gathered with the errors, and handed to the game if there are none of those.
    warnings: Vec<Problem>,
}

impl Errors {
    /// The problems, up to [`PROBLEMS_MAX`] of them.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Problem> {
        self.problems.iter()
    }

    /// How many more there were.
    pub fn unlisted_count(&self) -> usize {
        self.unlisted
    }

    pub(super) fn new() -> Self {
        Self { problems: Vec::new(), unlisted: 0, warnings: Vec::new() }
    }

    pub(super) fn count(&self) -> usize {
        self.problems.len() + self.unlisted
    }

    /// Whether there are so many that readers should stop.
    pub(super) fn is_full(&self) -> bool {
        self.count() >= PROBLEMS_COUNTED_MAX
    }

    /// Notes something that may be a mistake, but does not keep the game from play.
    pub(super) fn warn(&mut self, problem: Problem) {
        if self.warnings.len() < PROBLEMS_MAX {
            self.warnings.push(problem);
        }
    }

    pub(super) fn take_warnings(&mut self) -> Vec<Problem> {
        std::mem::take(&mut self.warnings)
    }

    pub(super) fn push(&mut self, problem: Problem) {
        if self.problems.len() < PROBLEMS_MAX {
            self.problems.push(problem);
        } else if !self.is_full() {
            self.unlisted += 1;
        }
    }

    /// The value; or nothing, with the problem noted.
    pub(super) fn check<T>(&mut self, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|problem| self.push(problem)).ok()
    }

    pub(super) fn into_result<T>(mut self, value: Option<T>) -> Result<T, Self> {
        self.problems.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        // Maps that share a broken tileset each find the same problem in it.
        self.problems.dedup();
        value.filter(|_| self.problems.is_empty()).ok_or(self)
    }
}

impl fmt::Display for Errors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))?;
        if self.unlisted > 0 {
            let at_least = if self.unlisted >= PROBLEMS_COUNTED_MAX - PROBLEMS_MAX { "at least " } else { "" };
            write!(f, "\nand {at_least}{} more", self.unlisted)?;
        }
        Ok(())
    }
}

impl std::error::Error for Errors {}

impl FromIterator<Problem> for Errors {
    fn from_iter<I: IntoIterator<Item = Problem>>(problems: I) -> Self {
        let mut errors = Self::new();
        problems.into_iter().for_each(|problem| errors.push(problem));
        errors
    }
}

impl From<Problem> for Errors {
    fn from(problem: Problem) -> Self {
        Self::from_iter([problem])
    }
}

/// Turns a panic into an error of the load. A game's own code runs in loads too.
pub fn panic_as_error<T>(load: impl FnOnce() -> Result<T, Errors>) -> Result<T, Errors> {
    catch_panic(load).unwrap_or_else(|panic| {
        Err(Place::file(Path::new("game")).problem(format!("a bug in the program stopped the load: {panic}")).into())
    })
}

/// Where something was read from, kept in case it proves wrong.
#[derive(Clone)]
pub struct Place {
    file: Arc<str>,
    line: Option<u32>,
    column: Option<String>,
}

impl Place {
    pub fn file(path: &Path) -> Self {
        Self { file: path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into(), line: None, column: None }
    }

    pub fn sheet(&self, name: &str) -> Self {
        Self { file: format!("{}[{name}]", self.file).into(), ..self.clone() }
    }

    pub fn line(&self, line: u32) -> Self {
        Self { line: Some(line), ..self.clone() }
    }

    /// Narrows the place to a column, or to a part of the one it names already.
    pub fn part(&self, name: &str) -> Self {
        let outer = match &self.column {
            None => String::new(),
            Some(outer) if outer.len() <= PATH_BYTES_MAX => format!("{outer}/"),
            Some(outer) => format!("...{}/", &outer[outer.ceil_char_boundary(outer.len() - PATH_BYTES_MAX)..]),
        };
        Self { column: Some(outer + &shortened(name)), ..self.clone() }
    }

    /// The same line, with `name` in place of any column.
    pub fn only(&self, name: &str) -> Self {
        Self { column: Some(shortened(name)), ..self.clone() }
    }

    pub fn file_name(&self) -> &str {
        &self.file
    }

    pub fn column(&self) -> &str {
        self.column.as_deref().unwrap_or_default()
    }

    pub fn problem(&self, message: impl Into<String>) -> Problem {
        Problem { file: self.file.to_string(), line: self.line, column: self.column.clone(), message: message.into() }
    }
}

/// Turns byte offsets into the line numbers that an editor shows.
pub struct Lines<'a> {
    text: &'a [u8],
    line_break: u8,
    /// The line on which each block of the text starts.
    block_lines: Vec<u32>,
}

impl<'a> Lines<'a> {
    const BLOCK_BYTES: usize = 64;

    pub fn new(text: &'a str) -> Self {
        let line_break = if text.contains('\n') { b'\n' } else { b'\r' };
        let mut lines = Self { text: text.as_bytes(), line_break, block_lines: vec![1] };
        let mut line = 1;
        for block in text.as_bytes().chunks(Self::BLOCK_BYTES) {
            line += lines.breaks_in(block);
            lines.block_lines.push(line);
        }
        lines
    }

    pub fn at(&self, offset: usize) -> u32 {
        let offset = offset.min(self.text.len());
        let block = offset / Self::BLOCK_BYTES;
        self.block_lines[block] + self.breaks_in(&self.text[block * Self::BLOCK_BYTES..offset])
    }

    fn breaks_in(&self, bytes: &[u8]) -> u32 {
        bytes.iter().filter(|&&byte| byte == self.line_break).count() as u32
    }
}
