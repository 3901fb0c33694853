//! Commits, which pass value between owners, and the deliveries that they make.

use serde::{Deserialize, Serialize};

use crate::{Operation, VALUE_BYTES_MAX};

/// The most parcels in one commit.
pub const PARCELS_MAX: usize = 256;
/// The longest JSON of one parcel's goods.
pub const GOODS_BYTES_MAX: usize = 4 * VALUE_BYTES_MAX;

/// A character's ids, each of 32 hexadecimal digits. They never change, even if its name does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    /// The character's own.
    pub character: String,
    /// That of the account which it belongs to.
    pub account: String,
}

/// A value of one of a game's types, on its way between two owners.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Goods {
    /// The name that the type is registered under.
    pub kind: String,
    /// The value.
    pub json: String,
}

/// Goods that have been sent to a character.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Delivery {
    /// Counts the receiver's deliveries from 1, without gaps.
    pub number: u64,
    /// What it brings.
    pub goods: Goods,
}

/// One movement of goods within a commit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parcel {
    /// The character that has given the goods up. Without one, the game makes them.
    pub from: Option<String>,
    /// The character that gets them. Without one, the game takes them.
    pub to: Option<String>,
    /// What moves.
    pub goods: Goods,
}

/// Parcels and changes to records, which happen together or not at all.
///
/// If it fails, each parcel is delivered back to its giver.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Commit {
    /// As for a transaction: it applies once, and a repeat gets the first outcome again.
    pub id: u128,
    /// What moves.
    pub parcels: Vec<Parcel>,
    /// What it does to records.
    pub operations: Vec<Operation>,
}
