//! The world's enums, with numbers that do not change.

use std::ffi::c_char;

use tickwright_client::{CastPhase, EffectKind, Refusal, Surprise, data::Controls};

use crate::{TwResult, memory::Out, result::guard};

/// Gives an enum `from_number`, since a number from C may be none of its variants.
macro_rules! checked {
    ($type:ident: $($variant:ident),+) => {
        impl $type {
            pub(crate) fn from_number(number: u32) -> $crate::result::Result<Self> {
                // This fails to compile if the list lacks a variant.
                let is_it = |variant: &Self| match variant { $(Self::$variant)|+ => *variant as u32 == number };
                let found = [$(Self::$variant),+].into_iter().find(is_it);
                found.ok_or_else(|| failure!(BadArgument, "{number} is not a {}", stringify!($type)))
            }
        }
    };
}

/// Converts between two enums whose variants have the same names.
macro_rules! alike {
    ($from:ident => $to:ident: $($variant:ident),+) => {
        impl From<$from> for $to {
            fn from(value: $from) -> Self {
                match value { $($from::$variant => Self::$variant),+ }
            }
        }
    };
}

/// A part of a cast.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TwPhase {
    /// From the press to the release.
    WindUp,
    /// The instant at which it is paid for and takes effect.
    Release,
    /// It is kept up, and takes effect again and again.
    Channel,
    /// It is over, but the caster is still busy.
    Recovery,
    /// It was cancelled, interrupted or refused part of the way through.
    Stopped,
}
alike!(CastPhase => TwPhase: WindUp, Release, Channel, Recovery, Stopped);

/// Why a cast did not happen. `tw_refusal_text` puts it in words.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum TwRefusal {
    NotKnown,
    Dead,
    Disabled,
    Rooted,
    Busy,
    Cooldown,
    Mana,
    NoTarget,
    WrongTeam,
    OutOfRange,
    NoLineOfSight,
    Locked,
    Condition,
    Resource,
}

macro_rules! refusals {
    ($($variant:ident),+) => {
        checked!(TwRefusal: $($variant),+);
        alike!(Refusal => TwRefusal: $($variant),+);
        alike!(TwRefusal => Refusal: $($variant),+);
    };
}
refusals!(
    NotKnown,
    Dead,
    Disabled,
    Rooted,
    Busy,
    Cooldown,
    Mana,
    NoTarget,
    WrongTeam,
    OutOfRange,
    NoLineOfSight,
    Locked,
    Condition,
    Resource
);

/// The `do` column of the `effects` table.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the action of the same name")]
pub enum TwEffectKind {
    Damage,
    Heal,
    Buff,
    Dispel,
    Interrupt,
    Projectile,
    Charge,
    Dash,
    Blink,
    Knockback,
    Pull,
    Wall,
    Summon,
    Possess,
    Mount,
    /// A `do` that the game has added.
    Custom,
    Mana,
    DrainMana,
    Cooldown,
    Threat,
    Taunt,
    Revive,
    Teleport,
    Kill,
    Use,
    Open,
    Close,
    Screen,
    Consume,
    Run,
}
alike!(EffectKind => TwEffectKind:
    Damage, Heal, Buff, Dispel, Interrupt, Projectile, Charge, Dash, Blink, Knockback, Pull, Wall, Summon, Possess, Mount,
    Custom, Mana, DrainMana, Cooldown, Threat, Taunt, Revive, Teleport, Kill, Use, Open, Close, Screen, Consume,
    Run);

/// What a correction is put down to.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TwSurprise {
    /// A body did not go on as it had been going, or was not there to be seen.
    Bodies,
    /// A flight was refused, or did not start or end where it was expected to.
    Flight,
    /// Something that was done to the unit started at its deadline, or a cast that slows it was refused.
    Effect,
    /// The server gave up waiting for inputs.
    LostInputs,
}
alike!(Surprise => TwSurprise: Bodies, Flight, Effect, LostInputs);

/// The `control` column of the `buffs` table, a bit each.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the control of the same name")]
pub enum TwControl {
    Root = 1,
    Stun = 2,
    Silence = 4,
    Fear = 8,
    Stealth = 16,
    Unstoppable = 32,
    Invulnerable = 64,
    Reflect = 128,
    Untargetable = 256,
    Charm = 512,
    Undying = 1024,
}

const _: () = assert!(
    Controls::ROOT.0 == TwControl::Root as u16
        && Controls::STUN.0 == TwControl::Stun as u16
        && Controls::SILENCE.0 == TwControl::Silence as u16
        && Controls::FEAR.0 == TwControl::Fear as u16
        && Controls::STEALTH.0 == TwControl::Stealth as u16
        && Controls::UNSTOPPABLE.0 == TwControl::Unstoppable as u16
        && Controls::INVULNERABLE.0 == TwControl::Invulnerable as u16
        && Controls::REFLECT.0 == TwControl::Reflect as u16
        && Controls::UNTARGETABLE.0 == TwControl::Untargetable as u16
        && Controls::CHARM.0 == TwControl::Charm as u16
        && Controls::UNDYING.0 == TwControl::Undying as u16
);

/// Writes a `TwRefusal` in English, for the player.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_refusal_text(refusal: u32, text: *mut c_char, capacity: u32) -> TwResult {
    guard(|| {
        // SAFETY: the crate's contract for arrays.
        let out = unsafe { Out::new(text, capacity) }?;
        Ok(out.write_text(&Refusal::from(TwRefusal::from_number(refusal)?).to_string()))
    })
}
