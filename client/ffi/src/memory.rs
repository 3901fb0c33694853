//! The caller's memory, and the small types that are written to it. Only `hosted` also follows raw pointers.

use std::{
    ffi::{CStr, c_char},
    mem::MaybeUninit,
    slice,
};

use glam::{IVec2, Vec2};
use tickwright_client::data::Id;

use crate::result::Result;

/// A row of one of the game's tables. Its id stays the same through the server's reloads.
pub type TwRow = i32;

/// In place of a row.
pub const TW_NO_ROW: TwRow = -1;

/// A place or a direction.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TwVector {
    /// To the right.
    pub x: f32,
    /// Downwards.
    pub y: f32,
}

impl From<Vec2> for TwVector {
    fn from(vector: Vec2) -> Self {
        Self { x: vector.x, y: vector.y }
    }
}

impl TwVector {
    pub(crate) fn from_cm(at_cm: IVec2) -> Self {
        (at_cm.as_vec2() / 100.0).into()
    }
}

pub(crate) fn row_of<R>(id: impl Into<Option<Id<R>>>) -> TwRow {
    id.into().and_then(|id| id.0.try_into().ok()).unwrap_or(TW_NO_ROW)
}

/// Reads the argument of this name.
///
/// # Safety
///
/// `text` is null, or ends with a zero byte and is left alone for `'a`.
pub(crate) unsafe fn read_text<'a>(text: *const c_char, name: &str) -> Result<&'a str> {
    if text.is_null() {
        return Err(failure!(BadArgument, "`{name}` is null"));
    }
    // SAFETY: it is not null, and the caller vouches for the rest.
    unsafe { CStr::from_ptr(text) }.to_str().map_err(|error| failure!(BadArgument, "`{name}` is not UTF-8: {error}"))
}

/// Writes a single answer. To C, `out` is a plain pointer.
pub(crate) fn put<T>(out: Option<&mut MaybeUninit<T>>, answer: impl FnOnce() -> Result<T>) -> Result {
    out.ok_or_else(|| failure!(BadArgument, "the place for the answer is null"))?.write(answer()?);
    Ok(0)
}

/// The caller's array.
pub(crate) struct Out<'a, T>(&'a mut [MaybeUninit<T>]);

impl<T> Out<'_, T> {
    /// # Safety
    ///
    /// `items` is null, or has room for `capacity` items that nothing else touches while the result lives.
    pub unsafe fn new(items: *mut T, capacity: u32) -> Result<Self> {
        match capacity {
            0 => Ok(Self(&mut [])),
            _ if items.is_null() => Err(failure!(BadArgument, "the array is null, but has a capacity of {capacity}")),
            _ if !items.is_aligned() => Err(failure!(BadArgument, "the array is not aligned for its type")),
            // It is what a negative number turns into.
            _ if capacity > i32::MAX as u32 => Err(failure!(BadArgument, "{capacity} is too large for a capacity")),
            // SAFETY: it is aligned and not null, and the caller vouches for the rest.
            _ => Ok(Self(unsafe { slice::from_raw_parts_mut(items.cast(), capacity as usize) })),
        }
    }

    /// Writes the items that fit, and counts them all.
    pub fn write_all(self, items: impl IntoIterator<Item = T>) -> usize {
        let mut items = items.into_iter().fuse();
        let written = self.0.iter_mut().zip(&mut items).map(|(slot, item)| _ = slot.write(item)).count();
        written + items.count()
    }
}

impl Out<'_, c_char> {
    /// Writes the whole characters that fit and a zero byte, and gives the length of all of it.
    pub fn write_text(self, text: &str) -> usize {
        if let Some(room) = self.0.len().checked_sub(1) {
            let kept = &text[..text.floor_char_boundary(room)];
            self.write_all(kept.bytes().chain([0]).map(|byte| byte as c_char));
        }
        text.len()
    }
}
