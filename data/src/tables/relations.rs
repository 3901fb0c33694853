//! The `relations` table: which teams are allies, and which leave each other alone.

use serde::{Deserialize, Serialize};

/// What two units are to each other. Where two rows fit equally well, the later variant wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    /// They can harm each other.
    Enemy,
    /// They can help each other.
    Ally,
    /// They cannot harm each other.
    Neutral,
}

/// A row of `relations`. It holds both ways.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RelationRow {
    /// A team's name, [`Relations::PLAYERS`] or [`Relations::ANYONE`].
    pub team: String,
    /// The same.
    pub other: String,
    /// What they are to each other.
    pub relation: Relation,
}

/// The relations between teams. Two teams that no row covers are enemies.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Relations {
    /// Each row with the keys of its two teams, the lesser first. They are in order of those keys.
    rows: Vec<([u64; 2], RelationRow)>,
}

impl Relations {
    /// Stands for every player and their summons, whatever their team.
    pub const PLAYERS: &str = "players";
    /// Stands for every unit.
    pub const ANYONE: &str = "*";

    /// The relations of some rows, each for another pair of teams.
    pub fn new(rows: impl IntoIterator<Item = RelationRow>) -> Self {
        let keyed = |row: RelationRow| (pair(Self::key(&row.team), Self::key(&row.other)), row);
        let mut rows: Vec<_> = rows.into_iter().map(keyed).collect();
        rows.sort_by_key(|(keys, _)| *keys);
        Self { rows }
    }

    /// The number that stands for a team's name. Its top bit is set, which no unit's id has.
    #[inline]
    pub const fn key(team: &str) -> u64 {
        // FNV-1a, which is the same on every machine.
        let mut hash: u64 = 0xcbf2_9ce4_8422_2325;
        let mut rest = team.as_bytes();
        while let [byte, after @ ..] = rest {
            hash = (hash ^ *byte as u64).wrapping_mul(0x100_0000_01b3);
            rest = after;
        }
        hash | 1 << 63
    }

    /// Whether there is no row.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The rows, in no particular order.
    pub fn rows(&self) -> impl Iterator<Item = &RelationRow> {
        self.rows.iter().map(|(_, row)| row)
    }

    /// The relation between units of two different teams. Each is given by its team's key, and whether it is a player's.
    ///
    /// A row that names a team wins over one for `players`, and that wins over one for `*`.
    pub fn between(&self, one: (u64, bool), other: (u64, bool)) -> Relation {
        const ANYONE: u64 = Relations::key(Relations::ANYONE);
        const PLAYERS: u64 = Relations::key(Relations::PLAYERS);
        if self.is_empty() {
            return Relation::Enemy;
        }
        let ranked_keys = |(team, is_player): (u64, bool)| {
            [Some((ANYONE, 0)), is_player.then_some((PLAYERS, 1)), Some((team, 2))].into_iter().flatten()
        };
        let pairs = ranked_keys(one).flat_map(|a| ranked_keys(other).map(move |b| (pair(a.0, b.0), a.1 + b.1)));
        let fitting = pairs.filter_map(|(keys, rank)| {
            let index = self.rows.binary_search_by_key(&keys, |(keys, _)| *keys).ok()?;
            Some((rank, self.rows[index].1.relation))
        });
        fitting.max().map_or(Relation::Enemy, |(_, relation)| relation)
    }
}

fn pair(a: u64, b: u64) -> [u64; 2] {
    [a.min(b), a.max(b)]
}
