//! A scene as it is written, and where in its file each part is.

use std::{fmt::Display, ops::Range, path::Path};

use anyhow::{Error, Result, anyhow};
use glam::Vec2;
use serde::Deserialize;
use tickwright_data::{COORDINATE_CM_MAX, GRACE_MS_MAX, Id, Row, Table};
use tickwright_sim::BANK_MS;
use toml::Spanned;

const SECONDS_MAX: u32 = 600;
const MS_MAX: u32 = SECONDS_MAX * 1000;
const LINK_MS_MAX: u32 = 5000;
const COORDINATE_M_MAX: f32 = COORDINATE_CM_MAX as f32 / 100.0;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SceneFile {
    pub seconds: UpTo<SECONDS_MAX>,
    pub game: Option<Spanned<String>>,
    pub map: Option<Spanned<MapEntry>>,
    pub grace_ms: Option<UpTo<GRACE_MS_MAX>>,
    pub pvp: Option<bool>,
    pub actor: Spanned<Vec<Spanned<ActorEntry>>>,
    #[serde(default)]
    pub monster: Vec<Spanned<MonsterEntry>>,
    #[serde(default)]
    pub gate: Vec<Spanned<GateEntry>>,
    #[serde(default)]
    pub reload: Vec<Spanned<ReloadEntry>>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a space's name, or a list of rows such as \"#..#\"")]
pub(super) enum MapEntry {
    Space(String),
    Rows(Vec<String>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ActorEntry {
    pub name: Spanned<String>,
    pub unit: Option<Spanned<String>>,
    pub team: Option<String>,
    pub skills: Option<Vec<Spanned<String>>>,
    pub health: Option<Spanned<u32>>,
    pub at: Spanned<Pair>,
    pub rtt: Option<UpTo<LINK_MS_MAX>>,
    pub jitter: Option<UpTo<LINK_MS_MAX>>,
    pub loss: Option<UpTo<100>>,
    #[serde(default, rename = "do")]
    pub actions: Vec<Spanned<ActionEntry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ActionEntry {
    pub ms: UpTo<MS_MAX>,
    pub walk: Option<Pair>,
    pub go: Option<Pair>,
    pub cast: Option<Spanned<String>>,
    pub release: Option<Spanned<String>>,
    pub target: Option<Spanned<String>>,
    pub point: Option<Pair>,
    pub direction: Option<Pair>,
    #[serde(default)]
    pub cancel: bool,
    pub outage_ms: Option<UpTo<MS_MAX>>,
    pub cheat: Option<CheatEntry>,
}

/// What a hacked client does to its inputs. The default is honest.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(super) struct CheatEntry {
    pub never_confirm: bool,
    pub bank_ms: UpTo<BANK_MS>,
    pub backdate_ms: UpTo<LINK_MS_MAX>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MonsterEntry {
    pub unit: Spanned<String>,
    pub at: Spanned<Pair>,
    pub team: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct GateEntry {
    pub name: Option<String>,
    pub at: Pair,
    pub size: Spanned<Pair>,
    #[serde(default)]
    pub close_ms: UpTo<MS_MAX>,
    pub open_ms: Option<Spanned<UpTo<MS_MAX>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ReloadEntry {
    pub ms: UpTo<MS_MAX>,
    pub game: Spanned<String>,
}

/// A number from zero to `MAX`.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "f64")]
pub(super) struct UpTo<const MAX: u32>(pub f64);

impl<const MAX: u32> UpTo<MAX> {
    pub fn whole(self) -> u32 {
        self.0.round() as u32
    }
}

impl<const MAX: u32> TryFrom<f64> for UpTo<MAX> {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        let is_within = (0.0..=MAX.into()).contains(&number);
        is_within.then_some(Self(number)).ok_or_else(|| format!("{number} is not from 0 to {MAX}"))
    }
}

/// A place, size or direction, in metres.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Vec<f32>")]
pub(super) struct Pair(pub Vec2);

impl Pair {
    pub fn cm(self) -> glam::IVec2 {
        (self.0 * 100.0).round().as_ivec2()
    }
}

impl TryFrom<Vec<f32>> for Pair {
    type Error = String;

    fn try_from(numbers: Vec<f32>) -> Result<Self, String> {
        match numbers[..] {
            [x, y] if x.abs() <= COORDINATE_M_MAX && y.abs() <= COORDINATE_M_MAX => Ok(Self(Vec2::new(x, y))),
            _ => Err(format!("expected [x, y], each within {COORDINATE_M_MAX} of zero")),
        }
    }
}

/// A scene's text, for saying where a problem is.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub path: &'a Path,
    pub text: &'a str,
}

impl Source<'_> {
    pub fn parse(self) -> Result<SceneFile> {
        toml::from_str(self.text).map_err(|error| self.problem(error.span().unwrap_or_default(), error.message()))
    }

    pub fn problem(self, span: Range<usize>, message: impl Display) -> Error {
        let line = self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1;
        anyhow!("{}:{line}: {message}", self.path.display())
    }

    pub fn require(self, is_fine: bool, span: Range<usize>, message: impl Display) -> Result<()> {
        if is_fine { Ok(()) } else { Err(self.problem(span, message)) }
    }

    /// The id of a row that the scene names.
    pub fn find<R: Row>(self, table: &Table<R>, table_name: &str, name: &Spanned<String>) -> Result<Id<R>> {
        let problem = || self.problem(name.span(), format!("the {table_name} table has no `{name}`"));
        table.find(name.as_ref()).ok_or_else(problem)
    }
}
