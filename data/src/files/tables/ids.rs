//! Gives the names of one table their ids, and resolves references to them.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};

use crate::files::names::{Suggester, quoted};
use crate::files::problem::Errors;
use crate::files::sheet::{Cell, OpenTable};
use crate::{Id, Row, TABLE_ROWS_MAX, Table};

pub struct Ids<'a, R> {
    /// What messages call a row.
    kind: &'static str,
    previous: &'a Table<R>,
    /// Absent if a problem hides the names. No reference can then be called wrong.
    by_name: Option<HashMap<String, Id<R>>>,
    count: usize,
    /// The rows that a cell has named so far.
    referenced: RefCell<HashSet<Id<R>>>,
    suggester: OnceCell<Suggester>,
}

impl<'a, R: Row + Clone> Ids<'a, R> {
    /// A name that `previous` has ever held keeps its id. The others follow, in order of name.
    pub fn new(kind: &'static str, names: Option<Vec<String>>, previous: &'a Table<R>) -> Self {
        let old: HashMap<&str, u32> = previous.all().iter().map(Row::name).zip(0..).collect();
        let mut count = previous.all().len();
        let mut with_id = |name: String| {
            let index = old.get(name.as_str()).copied().unwrap_or_else(|| {
                count += 1;
                count as u32 - 1
            });
            (name, Id::new(index))
        };
        let by_name = names.map(|mut names| {
            names.sort_unstable();
            names.dedup();
            names.into_iter().map(&mut with_id).collect()
        });
        Self { kind, previous, by_name, count, referenced: RefCell::default(), suggester: OnceCell::new() }
    }

    pub fn of_keys(kind: &'static str, table: &OpenTable, previous: &'a Table<R>, errors: &mut Errors) -> Self {
        let ids = Self::new(kind, table.keys(), previous);
        if let Err(message) = ids.check_count(TABLE_ROWS_MAX) {
            table.report_key(message, errors);
        }
        ids
    }

    /// How many ids there are, those of retired rows included.
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn check_count(&self, count_max: usize) -> Result<(), String> {
        let kind = self.kind;
        if self.names().count() > count_max {
            Err(format!("is over the limit of {count_max} {kind}s"))
        } else if self.count > count_max {
            Err(format!("is over the limit of {count_max} {kind}s, since deleted ones count until a restart"))
        } else {
            Ok(())
        }
    }

    /// In no particular order.
    pub fn names(&self) -> impl Iterator<Item = &String> + Clone {
        self.by_name.iter().flat_map(HashMap::keys)
    }

    pub fn get(&self, name: &str) -> Option<Id<R>> {
        self.by_name.as_ref()?.get(name).copied()
    }

    /// The id of a name, or a message with the nearest valid one.
    pub fn resolve(&self, name: &str) -> Result<Id<R>, String> {
        if self.by_name.is_none() {
            // This placeholder is never used, because the error that hides the names stops the game from loading.
            return Ok(Id::new(u32::MAX));
        }
        let id =
            self.get(name).ok_or_else(|| format!("there is no {} {}{}", self.kind, quoted(name), self.hint(name)))?;
        self.referenced.borrow_mut().insert(id);
        Ok(id)
    }

    pub fn is_referenced(&self, name: &str) -> bool {
        self.get(name).is_some_and(|id| self.referenced.borrow().contains(&id))
    }

    fn hint(&self, name: &str) -> String {
        if self.names().next().is_none() {
            return format!("; the game has no {}s at all", self.kind);
        }
        self.suggester.get_or_init(|| Suggester::new(self.names())).hint(name)
    }

    /// The id that a cell names.
    pub fn read(&self, cell: Cell<'_>) -> Result<Id<R>, String> {
        self.resolve(&cell.id()?)
    }

    /// The ids that a cell lists.
    pub fn read_list(&self, cell: Cell<'_>, count_max: usize) -> Result<Vec<Id<R>>, String> {
        let items = cell.list(|item| Ok((item.text()?, self.read(item)?)))?;
        if items.len() > count_max {
            return Err(format!("is over the limit of {count_max} {}s", self.kind));
        }
        check_distinct(items.iter().map(|(name, _)| name))?;
        Ok(items.into_iter().map(|(_, id)| id).collect())
    }

    /// The previous table, revised with a row for each name.
    pub fn table(&self, rows: impl IntoIterator<Item = R>) -> Table<R> {
        self.previous.revised(rows.into_iter().filter_map(|row| Some((self.get(row.name())?.0, row))).collect())
    }
}

pub fn check_distinct<'a>(mut names: impl Iterator<Item = &'a String>) -> Result<(), String> {
    let mut seen = HashSet::new();
    names.find(|&name| !seen.insert(name)).map_or(Ok(()), |name| Err(format!("lists {} twice", quoted(name))))
}
