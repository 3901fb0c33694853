//! What is wrong with a game's files, and where.

use std::any::Any;
use std::fmt::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use super::names::shortened;
use crate::PROBLEMS_MAX;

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

    /// The error of a load that ended in this panic.
    pub fn of_panic(payload: &(dyn Any + Send)) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        let message = format!("a bug in the program stopped the load: {}", text.unwrap_or("it panicked"));
        Place::file(Path::new("game")).problem(message).into()
    }

    pub(super) fn new() -> Self {
        Self { problems: Vec::new(), unlisted: 0, warnings: Vec::new() }
    }

    pub(super) fn count(&self) -> usize {
        self.problems.len() + self.unlisted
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
        } else {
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
            write!(f, "\nand {} more", self.unlisted)?;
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
pub fn catch_panic<T>(load: impl FnOnce() -> Result<T, Errors>) -> Result<T, Errors> {
    panic::catch_unwind(AssertUnwindSafe(load)).unwrap_or_else(|payload| Err(Errors::of_panic(&*payload)))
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
        let outer = self.column.as_ref().map(|outer| format!("{outer}/")).unwrap_or_default();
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
pub struct Lines {
    break_offsets: Vec<usize>,
}

impl Lines {
    pub fn new(text: &str) -> Self {
        let line_break = if text.contains('\n') { '\n' } else { '\r' };
        Self { break_offsets: text.match_indices(line_break).map(|(offset, _)| offset).collect() }
    }

    pub fn at(&self, offset: usize) -> u32 {
        self.break_offsets.partition_point(|&line_break| line_break < offset) as u32 + 1
    }
}
