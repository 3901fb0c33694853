//! Reads `game.toml`.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;
use std::sync::Arc;

use encoding_rs::Encoding;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::folder::{self, Folder};
use super::maps;
use super::names::{Suggester, check_id, hint, quoted};
use super::problem::{Errors, Lines, Place};
use super::sheet::normalised;
use crate::{
    AttributeId, COLLISION_CLASSES_MAX, GRACE_MS_MAX, Game, SETTINGS_BYTES_MAX, TICK_HZ_RANGE, Tables,
    VIEW_CELL_CM_RANGE, VIEW_REACH_CELLS_RANGE, View,
};

pub const FILE_NAME: &str = "game.toml";

const KEYS: [&str; 9] =
    ["tick_hz", "grace_ms", "first_space", "player_unit", "view", "spaces", "points", "encoding", "collision_classes"];

/// Which spaces a game has, compared with the maps in its folder.
#[derive(Clone, Copy, PartialEq)]
pub enum Spaces {
    /// All of them, so any other name is a mistake.
    All,
    /// One that was given in their place, so what is said of them is passed over.
    Given,
}

/// The settings that say how to read the other files.
#[derive(Default)]
pub struct ReadOptions {
    pub encoding: Option<&'static Encoding>,
    pub collision_classes: Vec<String>,
}

/// The file's name and text, if the game has one.
pub fn read_text(folder: Folder<'_>, files: &[PathBuf], errors: &mut Errors) -> Option<(Place, String)> {
    let path = folder::find(files, FILE_NAME)?;
    Some((Place::file(path), errors.check(folder.read_text(path, SETTINGS_BYTES_MAX))?))
}

pub struct SettingsFile<'a> {
    file: &'a Place,
    lines: Lines<'a>,
    root: DeTable<'a>,
}

impl<'a> SettingsFile<'a> {
    pub fn parse(file: &'a Place, text: &'a str, errors: &mut Errors) -> Option<Self> {
        let lines = Lines::new(text);
        let root = DeTable::parse(text)
            .map_err(|error| file.line(lines.at(error.span().unwrap_or_default().start)).problem(error.message()));
        Some(Self { root: errors.check(root)?.into_inner(), file, lines })
    }

    pub fn read_options(&self, errors: &mut Errors) -> ReadOptions {
        let mut reader = Reader { file: self.file, lines: &self.lines, errors };
        ReadOptions {
            encoding: reader.read(&self.root, "encoding", encoding),
            collision_classes: reader.read(&self.root, "collision_classes", collision_classes).unwrap_or_default(),
        }
    }

    /// Replaces the defaults of a game whose units and spaces are in place.
    pub fn apply(&self, game: &mut Game, known: Spaces, errors: &mut Errors) {
        Reader { file: self.file, lines: &self.lines, errors }.game(&self.root, game, known);
    }
}

struct Reader<'a> {
    file: &'a Place,
    lines: &'a Lines<'a>,
    errors: &'a mut Errors,
}

impl Reader<'_> {
    fn game(&mut self, root: &DeTable<'_>, game: &mut Game, known: Spaces) {
        let Game { settings, tables, spaces, .. } = game;
        let unit_ids: Vec<&str> = tables.units.iter().map(|(_, unit)| unit.id.as_str()).collect();
        let space_names: Vec<String> = spaces.iter().map(|space| space.name.clone()).collect();
        let space_names: Vec<&str> = space_names.iter().map(String::as_str).collect();

        self.check_keys(root, "key", &KEYS);
        self.set(&mut settings.tick_hz, root, "tick_hz", |value| whole(value, TICK_HZ_RANGE));
        self.set(&mut settings.grace_ms, root, "grace_ms", |value| whole(value, 0..=GRACE_MS_MAX));
        let running_first_space = (known == Spaces::Given).then(|| settings.first_space.clone());
        self.set(&mut settings.first_space, root, "first_space", |value| {
            one_of(value, "space", &space_names)
                .or_else(|message| running_first_space.filter(|_| value.is_str()).ok_or(message))
        });
        // Without units, the table's own error is enough.
        if !unit_ids.is_empty() {
            self.set(&mut settings.player_unit, root, "player_unit", |value| one_of(value, "unit", &unit_ids));
        }
        self.view(root, &mut settings.view);
        if let Some(points) = self.read(root, "points", table).filter(|_| !unit_ids.is_empty()) {
            Arc::make_mut(tables).point_values = self.point_values(points, tables);
        }

        let overrides = self.read(root, "spaces", table).filter(|_| known == Spaces::All);
        if let Some(overrides) = overrides {
            self.check_keys(overrides, "space", &space_names);
        }
        for space in spaces {
            space.view = settings.view;
            if let Some(own) = overrides.and_then(|all| self.section(all, &space.name, &["view", "instanced", "pvp"])) {
                self.view(own, &mut space.view);
                self.set(&mut space.is_instanced, own, "instanced", truth);
                self.set(&mut space.is_pvp, own, "pvp", truth);
            }
        }
    }

    fn point_values(&mut self, points: &DeTable<'_>, tables: &Tables) -> Vec<(AttributeId, f32)> {
        let attributes = &tables.attributes;
        let mut values: Vec<(AttributeId, f32)> = Vec::new();
        for key in points.keys().map(Spanned::get_ref) {
            let value = self.read(points, key, |value| match attributes.find(&normalised(key)) {
                Some(id) if values.iter().any(|&(other, _)| other == id) => Err("is listed twice".into()),
                Some(id) => Ok((id, point_value(value)?)),
                None => Err(format!(
                    "attributes are the `attr.NAME` columns of `units`, and there is no attribute {}{}",
                    quoted(key),
                    hint(key, attributes.iter().map(|(_, attribute)| attribute.id.as_str()))
                )),
            });
            values.extend(value);
        }
        values.sort_by_key(|&(id, _)| &attributes[id].id);
        values
    }

    fn view(&mut self, parent: &DeTable<'_>, view: &mut View) {
        if let Some(table) = self.section(parent, "view", &["cell_m", "reach_cells"]) {
            self.set(&mut view.cell_cm, table, "cell_m", |value| centimetres(value, VIEW_CELL_CM_RANGE));
            self.set(&mut view.reach_cells, table, "reach_cells", |value| whole(value, VIEW_REACH_CELLS_RANGE));
        }
    }

    fn section<'t, 'i>(&mut self, parent: &'t DeTable<'i>, key: &str, valid_keys: &[&str]) -> Option<&'t DeTable<'i>> {
        let section = self.read(parent, key, table)?;
        self.check_keys(section, "key", valid_keys);
        Some(section)
    }

    fn check_keys(&mut self, table: &DeTable<'_>, kind: &str, valid: &[&str]) {
        let suggester = LazyCell::new(|| Suggester::new(valid.iter()));
        let valid: HashSet<&str> = valid.iter().copied().collect();
        for key in table.keys().filter(|key| !valid.contains(key.get_ref().as_ref())) {
            // A line that is added at the end of the file falls into its last section.
            let message = if kind == "key" && KEYS.contains(&key.get_ref().as_ref()) {
                "unknown key in this section; move it to the top of the file, above the first [section]".into()
            } else {
                format!("unknown {kind}{}", suggester.hint(key.get_ref()))
            };
            self.errors.push(self.place(key.span()).part(key.get_ref()).problem(message));
        }
    }

    fn set<T>(
        &mut self,
        setting: &mut T,
        table: &DeTable<'_>,
        key: &str,
        parse: impl FnOnce(&DeValue<'_>) -> Result<T, String>,
    ) {
        if let Some(value) = self.read(table, key, parse) {
            *setting = value;
        }
    }

    fn read<'t, 'i, T>(
        &mut self,
        table: &'t DeTable<'i>,
        key: &str,
        parse: impl FnOnce(&'t DeValue<'i>) -> Result<T, String>,
    ) -> Option<T> {
        let value: &Spanned<_> = table.get(key)?;
        let place = self.place(value.span()).part(key);
        self.errors.check(parse(value.get_ref()).map_err(|message| place.problem(message)))
    }

    fn place(&self, span: Range<usize>) -> Place {
        self.file.line(self.lines.at(span.start))
    }
}

fn table<'t, 'i>(value: &'t DeValue<'i>) -> Result<&'t DeTable<'i>, String> {
    value.as_table().ok_or("must be a [section]".into())
}

fn number(value: &DeValue<'_>) -> Option<f64> {
    match value {
        DeValue::Integer(integer) => i32::from_str_radix(integer.as_str(), integer.radix()).ok().map(f64::from),
        DeValue::Float(float) => float.as_str().parse().ok(),
        _ => None,
    }
}

fn truth(value: &DeValue<'_>) -> Result<bool, String> {
    value.as_bool().ok_or("must be true or false, without quotes".into())
}

fn encoding(value: &DeValue<'_>) -> Result<&'static Encoding, String> {
    let encoding = value.as_str().and_then(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    encoding.ok_or(r#"must name an encoding, such as "gbk", "big5", "shift_jis", "euc-kr" or "windows-1251""#.into())
}

fn collision_classes(value: &DeValue<'_>) -> Result<Vec<String>, String> {
    let wrong = || format!("must be a list of up to {COLLISION_CLASSES_MAX} names, such as [\"CollisionBox\"]");
    let items = value.as_array().filter(|items| items.len() <= COLLISION_CLASSES_MAX).ok_or_else(wrong)?;
    let class = |item: &Spanned<DeValue<'_>>| {
        let name = item.get_ref().as_str().map(str::trim).filter(|name| !name.is_empty()).ok_or_else(wrong)?;
        if maps::Class::of(name).has_meaning() {
            return Err(format!("objects of the class {} mark places, and cannot be walls", quoted(name)));
        }
        check_id(name).map(str::to_owned)
    };
    items.iter().map(class).collect()
}

fn point_value(value: &DeValue<'_>) -> Result<f32, String> {
    let real = number(value).map(|number| number as f32).filter(|real| real.is_finite() && *real != 0.0);
    real.ok_or("must be a number other than 0: what one point adds".into())
}

fn whole<T>(value: &DeValue<'_>, range: RangeInclusive<T>) -> Result<T, String>
where
    T: TryFrom<i64> + PartialOrd + std::fmt::Display,
{
    number(value)
        .filter(|number| number.fract() == 0.0)
        .and_then(|number| T::try_from(number as i64).ok())
        .filter(|number| range.contains(number))
        .ok_or_else(|| format!("must be a whole number from {} to {}", range.start(), range.end()))
}

fn centimetres(value: &DeValue<'_>, range_cm: RangeInclusive<i32>) -> Result<i32, String> {
    number(value)
        .map(|metres| (metres * 100.0).round() as i32)
        .filter(|cm| range_cm.contains(cm))
        .ok_or_else(|| format!("must be a number from {} to {}", range_cm.start() / 100, range_cm.end() / 100))
}

fn one_of(value: &DeValue<'_>, kind: &str, valid: &[&str]) -> Result<String, String> {
    match value.as_str() {
        Some(name) if valid.contains(&name) => Ok(name.to_owned()),
        Some(name) => Err(format!("there is no {kind} {}{}", quoted(name), hint(name, valid.iter().copied()))),
        None => Err(format!("must be the name of a {kind}, in quotes")),
    }
}
