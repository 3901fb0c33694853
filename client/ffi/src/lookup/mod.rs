//! Everything that has no struct: names, the tables, and a game's own components, events and messages.
//!
//! A subject, an id and a path lead to a [`Node`], which is then read as a number, as text or as JSON.

mod documents;
mod json;
mod node;

use std::{borrow::Cow, ffi::c_char, mem::MaybeUninit};

use serde_json::json;
use tickwright_client::{
    Client, Content, Event, Name,
    data::{Id, Row},
};

pub(crate) use documents::Documents;
use node::Node;

use crate::{
    TwClient, TwResult, TwRow,
    handles::{ClientEntry, with_client, with_entry},
    map::space,
    memory::{Out, put, read_text, row_of},
    result::{Failure, Result},
    units::in_view,
};

/// What an id is the id of.
///
/// A path is names and places in lists, joined by dots. The empty path is all of it, which `tw_json` shows.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TwOf {
    /// A unit in view. A path begins with a component, as in "Stamina.points" or "Team".
    Unit,
    /// An event, by its `index`. A path begins with its type, as in "Scored.team" or "Chat.text".
    Event,
    /// A row of the `units` table, with paths such as "client.model".
    Kind,
    /// A row of the `skills` table, with paths such as "range_cm", "animation" and "client.icon".
    Skill,
    /// A row of the `buffs` table.
    Buff,
    /// A group of the `effects` table, with paths such as "rows.0.client.style".
    Group,
    /// The NAME of a column `attr.NAME`.
    Attribute,
    /// A member of the player's party, by place, the leader being 0. It has only a name.
    Member,
    /// With the id 0, the player's space, which has "shapes", "starts", "camps", "portals", "gates" and "marks".
    Space,
    /// With the id 0, the game, which has "settings", "levels", "point_values", "schema", and its own
    /// tables as "tables.TABLE.KEY.COLUMN".
    Game,
    /// A row of the `resources` table.
    Resource,
}
checked!(TwOf: Unit, Event, Kind, Skill, Buff, Group, Attribute, Member, Space, Game, Resource);

/// Evaluates an expression with the table that a [`TwOf`] stands for, whose type differs from one to the next.
macro_rules! with_table {
    ($client:expr, $of:expr, |$table:ident| $body:expr) => {
        with_table!($client, $of, $table, $body, Kind units Skill skills Buff buffs Group groups Attribute attributes Resource resources)
    };
    ($client:expr, $of:expr, $table:ident, $body:expr, $($variant:ident $field:ident)+) => {
        match $of {
            $(TwOf::$variant => {
                let $table = &content($client)?.game.tables.$field;
                $body
            })+
            other => return Err(failure!(BadArgument, "{other:?} is not a table")),
        }
    };
}

/// Gives the id of the row that has this name in the table of a `TwOf`, or `TW_ERROR_ABSENT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_find(client: TwClient, of: u32, name: *const c_char) -> TwResult {
    with_client(client, |client| {
        // SAFETY: the crate's contract for text.
        let (of, name) = (TwOf::from_number(of)?, unsafe { read_text(name, "name") }?);
        let found = with_table!(client, of, |table| table.find(name).map(|id| id.0 as usize));
        found.ok_or_else(|| failure!(Absent, "no {of:?} is called `{name}`"))
    })
}

/// Lists the rows in the table of a `TwOf`, in order of name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_rows(client: TwClient, of: u32, rows: *mut TwRow, capacity: u32) -> TwResult {
    with_client(client, |client| {
        // SAFETY: the crate's contract for arrays.
        let (of, out) = (TwOf::from_number(of)?, unsafe { Out::new(rows, capacity) }?);
        Ok(with_table!(client, of, |table| out.write_all(table.iter().map(|(id, _)| row_of(id)))))
    })
}

/// Writes the name of a unit, a row, a member or the space; or the type of an event that has paths.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_name(client: TwClient, of: u32, id: u64, text: *mut c_char, capacity: u32) -> TwResult {
    with_client(client, |client| {
        // SAFETY: the crate's contract for arrays.
        let (of, out) = (TwOf::from_number(of)?, unsafe { Out::new(text, capacity) }?);
        let length = match of {
            TwOf::Unit => in_view(client, id)?.get().map(|Name(name)| out.write_text(&name)),
            TwOf::Event => match event(client, id)? {
                Event::Happened(happening) => Some(out.write_text(happening.name())),
                Event::Notice(notice) => {
                    json!(notice).as_object().and_then(|it| Some(out.write_text(it.keys().next()?)))
                }
                _ => None,
            },
            TwOf::Member => nth(client.party(), id).map(|name| out.write_text(name)),
            TwOf::Space => Some(out.write_text(&space(client)?.name)),
            TwOf::Game => None,
            _ => with_table!(client, of, |table| table.get(row_id(id)).map(|row| out.write_text(row.name()))),
        };
        length.ok_or_else(|| failure!(Absent, "{of:?} {id} is not there, or has no name"))
    })
}

/// Reads the number at a path. True is 1, a list is its length, and a type with one field is that field.
///
/// It is `TW_ERROR_ABSENT` if a unit lacks that component, an event is of another type, or a value or cell is empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_number(
    client: TwClient,
    of: u32,
    id: u64,
    path: *const c_char,
    number: Option<&mut MaybeUninit<f64>>,
) -> TwResult {
    with_entry(client, |entry| {
        // SAFETY: the crate's contract for text.
        let path = unsafe { read_text(path, "path") }?;
        put(number, || follow(entry, of, id, path, |node| node.number(path)))
    })
}

/// Writes the text at a path, which is followed as by `tw_number`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_text(
    client: TwClient,
    of: u32,
    id: u64,
    path: *const c_char,
    text: *mut c_char,
    capacity: u32,
) -> TwResult {
    // SAFETY: the crate's contract for text and for arrays.
    unsafe { write_found(client, of, id, path, (text, capacity), |node, path| node.text(path)) }
}

/// Writes whatever is at a path as JSON. Unlike `tw_number`, it is exact for whole numbers past 2^53.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_json(
    client: TwClient,
    of: u32,
    id: u64,
    path: *const c_char,
    text: *mut c_char,
    capacity: u32,
) -> TwResult {
    // SAFETY: the crate's contract for text and for arrays.
    unsafe { write_found(client, of, id, path, (text, capacity), |node, _| Ok(node.json()?.to_string().into())) }
}

/// Sends one of the game's own messages, by the name of its type and its fields as a JSON object.
///
/// It arrives once, and in order. One that is too long or too soon comes back as `TW_EVENT_KIND_REFUSED`.
///
/// If the message is a call, the result is its number, and otherwise 0. A call gets one event of the same name,
/// with the paths "NAME.call", and "NAME.answer" or "NAME.error".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_send(client: TwClient, name: *const c_char, json: *const c_char) -> TwResult {
    with_client(client, |client| {
        // SAFETY: the crate's contract for text.
        let (name, json) = unsafe { (read_text(name, "name")?, read_text(json, "json")?) };
        let layout = content(client)?.schema.messages.iter().find(|layout| layout.name == name);
        let layout = layout.ok_or_else(|| failure!(BadArgument, "the game has no message `{name}`"))?;
        let json = serde_json::from_str(json).map_err(|error| failure!(BadArgument, "`json` is not JSON: {error}"))?;
        let value = json::from_json(&json, &layout.shape, name)?;
        client.call_value(name, &value).map(|call| call as usize).map_err(|why| failure!(BadArgument, "{why}"))
    })
}

pub(crate) fn content(client: &Client) -> Result<&Content> {
    client.content().ok_or_else(|| failure!(Absent, "the game's tables have not come yet"))
}

/// Writes the text that `show` makes of what a path leads to.
///
/// # Safety
///
/// `path` and `text` keep the crate's contract.
unsafe fn write_found(
    client: TwClient,
    of: u32,
    id: u64,
    path: *const c_char,
    (text, capacity): (*mut c_char, u32),
    show: impl for<'a> FnOnce(Node<'a>, &str) -> Result<Cow<'a, str>>,
) -> TwResult {
    with_entry(client, |entry| {
        // SAFETY: the caller vouches for both.
        let (path, out) = unsafe { (read_text(path, "path")?, Out::new(text, capacity)?) };
        follow(entry, of, id, path, |node| Ok(out.write_text(&show(node, path)?)))
    })
}

/// Hands `read` what a path leads to.
fn follow<T>(entry: &mut ClientEntry, of: u32, id: u64, path: &str, read: impl FnOnce(Node) -> Result<T>) -> Result<T> {
    let (client, of): (&Client, _) = (&entry.driver, TwOf::from_number(of)?);
    let (unit, notice);
    let root = match of {
        TwOf::Unit => {
            unit = in_view(client, id)?;
            Node::Unit(&unit, &content(client)?.schema)
        }
        TwOf::Event => match event(client, id)? {
            Event::Happened(happening) => Node::Event(happening.name(), happening.packed()),
            Event::Notice(told) => {
                notice = json!(told);
                Node::Json(&notice)
            }
            _ => return Err(failure!(Absent, "event {id} has no paths")),
        },
        _ => {
            let document = entry.documents.get(of, id, || document(client, of, id))?;
            let explain = |absence| match documents::misspelt_step(document, path) {
                Some(step) => failure!(BadArgument, "a {of:?} has no `{step}`, as in `{path}`"),
                None => absence,
            };
            return read(Node::Json(document).follow(path).map_err(explain)?);
        }
    };
    read(root.follow(path)?)
}

fn document(client: &Client, of: TwOf, id: u64) -> Result<serde_json::Value> {
    let document = match of {
        TwOf::Space | TwOf::Game if id != 0 => None,
        TwOf::Space => Some(documents::of_space(space(client)?)),
        TwOf::Game => Some(documents::of_game(content(client)?)),
        _ => with_table!(client, of, |table| table.get(row_id(id)).map(|row| json!(row))),
    };
    document.ok_or_else(|| no_such(of, id))
}

fn event(client: &Client, id: u64) -> Result<&Event> {
    nth(client.events(), id).ok_or_else(|| no_such(TwOf::Event, id))
}

fn nth<T>(items: &[T], place: u64) -> Option<&T> {
    items.get(usize::try_from(place).ok()?)
}

fn row_id<R>(id: u64) -> Id<R> {
    Id::new(id.try_into().unwrap_or(u32::MAX))
}

fn no_such(of: TwOf, id: u64) -> Failure {
    failure!(Absent, "there is no {of:?} {id}")
}
