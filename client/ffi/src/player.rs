//! What only the player is shown: their bars, their skills and their growth.

use std::mem::MaybeUninit;

use tickwright_client::{MaxMana, Pool, Progress};

use crate::{
    TwClient, TwPhase, TwResult, TwRow, TwVector,
    handles::with_client,
    memory::{Out, put, row_of},
};

/// The player's own state. Mana and the cast are predicted.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TwPlayer {
    /// The unit that inputs move.
    pub unit: u64,
    /// The total so far.
    pub experience: u64,
    /// Where the newest step has put the unit, without the smoothing that it is drawn with.
    pub predicted_m: TwVector,
    /// Where the newest snapshot has it, which is about a round trip behind.
    pub confirmed_m: TwVector,
    /// What is left.
    pub mana: u32,
    /// What there is when rested.
    pub max_mana: u32,
    /// The points that are yet to be spent.
    pub free_points: u32,
    /// The skill that is being cast, or `TW_NO_ROW`.
    pub cast_skill: TwRow,
    /// A wind-up, a channel or a recovery. Without a cast, it is stopped.
    pub cast_phase: TwPhase,
    /// How much of the phase has passed, from 0 to 1.
    pub cast_progress: f32,
    /// How many are in the party, or 0 without one. `tw_name` gives each `TW_OF_MEMBER`.
    pub party_size: u32,
}

/// One place on the skill bar.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TwSkill {
    /// The row of the `skills` table to give to `tw_cast`.
    pub id: TwRow,
    /// The one that pressing it would cast, which a buff may have swapped.
    pub swapped: TwRow,
    /// The casts that are stored up.
    pub charges: u32,
    /// Until it has a charge and the global cooldown allows it.
    pub wait_ms: u32,
    /// Whether the player's level is enough for it.
    pub is_unlocked: bool,
}

/// One of the player's resources besides mana, such as rage.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TwPool {
    /// Its row of the `resources` table.
    pub resource: TwRow,
    /// What is left, as predicted.
    pub points: u32,
    /// The most that the player can have.
    pub max_points: u32,
}

/// Lists the player's resources besides mana.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_pools(client: TwClient, pools: *mut TwPool, capacity: u32) -> TwResult {
    with_client(client, |client| {
        // SAFETY: the crate's contract for arrays.
        let out = unsafe { Out::new(pools, capacity) }?;
        let converted =
            |&Pool { resource, points, max_points }| TwPool { resource: row_of(resource), points, max_points };
        Ok(out.write_all(client.pools().iter().map(converted)))
    })
}

/// Reads the player's own state. It is `TW_ERROR_ABSENT` while they have no unit.
#[unsafe(no_mangle)]
pub extern "C" fn tw_player(client: TwClient, player: Option<&mut MaybeUninit<TwPlayer>>) -> TwResult {
    with_client(client, |client| {
        put(player, || {
            let own = client.own().ok_or_else(|| failure!(Absent, "the player has no unit yet"))?;
            let casting = client.casting();
            Ok(TwPlayer {
                unit: own.id().0,
                experience: own.get().map_or(0, |Progress { experience, .. }| experience),
                predicted_m: client.predicted_m().unwrap_or(own.at_m).into(),
                confirmed_m: client.confirmed_m().unwrap_or(own.at_m).into(),
                mana: client.mana(),
                max_mana: own.get().map_or(0, |MaxMana(points)| points),
                free_points: client.free_points(),
                cast_skill: row_of(casting.map(|cast| cast.skill)),
                cast_phase: casting.map_or(TwPhase::Stopped, |cast| cast.phase.into()),
                cast_progress: casting.map_or(0.0, |cast| cast.progress),
                party_size: client.party().len() as u32,
            })
        })
    })
}

/// Lists the player's skills in the designer's order, with their predicted cooldowns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_skills(client: TwClient, skills: *mut TwSkill, capacity: u32) -> TwResult {
    with_client(client, |client| {
        // SAFETY: the crate's contract for arrays.
        let out = unsafe { Out::new(skills, capacity) }?;
        Ok(out.write_all(client.skills().into_iter().map(|skill| {
            let cooldown = client.cooldown(skill);
            TwSkill {
                id: row_of(skill),
                swapped: row_of(cooldown.map_or(skill, |it| it.skill)),
                charges: cooldown.map_or(0, |it| it.charges),
                wait_ms: cooldown.map_or(0, |it| it.wait.as_millis() as u32),
                is_unlocked: cooldown.is_some(),
            }
        })))
    })
}
