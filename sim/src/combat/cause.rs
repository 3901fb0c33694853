//! Who an effect is from, and whom and where it is for.

use glam::IVec2;
use serde::{Deserialize, Serialize};
use tickwright_data::{AimKind, SkillId, Tables};

use super::{Combat, UnitRef, hit_lists::HitList};
use crate::{Aim, Allegiance, Cast, Heading, Summoner, UnitId, actor::leap_of};

/// The origin shared by all effects of one cast or birth buff. It stays valid after the caster leaves.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Source {
    pub edition: u32,
    pub skill: Option<SkillId>,
    pub caster: UnitId,
    pub credit: UnitId,
    pub allegiance: Allegiance,
    /// The effect comes from a command, or from the trigger of a unit that no player owns. It reaches neutral units, and
    /// a monster does not evade it just because it cannot fight back.
    pub is_ordered: bool,
}

/// Where a group's projectiles start.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum ShotOrigin {
    Caster,
    /// In a buff's own group: at this unit, unless they home.
    Bearer(UnitId),
    /// After another projectile: at the place, and never at the unit that was hit there.
    Impact(Option<UnitId>),
}

/// The caster, target and place with which a group runs.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Cause {
    pub source: Source,
    pub target: Option<UnitId>,
    pub place_cm: IVec2,
    /// Where the caster is, for cones, lines and projectiles.
    pub origin_cm: IVec2,
    pub heading: Heading,
    pub shot_origin: ShotOrigin,
    /// The skill's kind of aim. A buff's groups have none.
    pub aim: Option<AimKind>,
    pub range_cm: u32,
    /// The row that the caster's own step has already carried out.
    pub leapt_row: Option<u8>,
    pub dealt: u32,
    pub stacks: u8,
    /// The group comes from an `on_hit` or `on_hurt`, so its damage does not trigger those again.
    pub is_reaction: bool,
    /// How far behind the caster's view of others was.
    pub rewind_quarters: u16,
    pub held_ms: u32,
    pub hit_list: Option<HitList>,
    /// It follows from a reflected projectile, so its projectiles are not reflected again.
    pub is_reflected: bool,
    /// It follows from a flight that a wall has cut short.
    pub has_hit_wall: bool,
}

impl Cause {
    /// A cause without a target, with everything at one place.
    pub fn at(source: Source, place_cm: IVec2, heading: Heading) -> Self {
        Self {
            source,
            target: None,
            place_cm,
            origin_cm: place_cm,
            heading,
            shot_origin: ShotOrigin::Caster,
            aim: None,
            range_cm: 0,
            leapt_row: None,
            dealt: 0,
            stacks: 1,
            is_reaction: false,
            rewind_quarters: 0,
            held_ms: 0,
            hit_list: None,
            is_reflected: false,
            has_hit_wall: false,
        }
    }
}

/// Who gets the credit for what a unit does: its summoner, or itself.
pub(super) fn credit_of(combat: &Combat, unit: UnitRef) -> UnitId {
    combat.world.get::<Summoner>(unit.entity).map_or(unit.id, |summoner| summoner.0)
}

pub(super) fn source(combat: &Combat, caster: UnitRef, edition: u32, skill: Option<SkillId>) -> Source {
    let credit = credit_of(combat, caster);
    Source { edition, skill, caster: caster.id, credit, allegiance: combat.allegiance(caster), is_ordered: false }
}

/// The cause of a cast's group. `None` if the target has left since the aim was checked, earlier in this tick.
pub(super) fn of_cast(
    combat: &Combat,
    caster: UnitRef,
    cast: &Cast,
    tables: &Tables,
    from_cm: IVec2,
    rewind_quarters: u16,
) -> Option<Cause> {
    let row = &tables.skills[cast.skill];
    let leapt_row = leap_of(tables, row).map(|(index, _)| index as u8);
    let heading = cast.aim.heading(from_cm, combat.facing(caster));
    let (target, place_cm) = match cast.aim {
        Aim::Nothing => (Some(caster.id), from_cm),
        // The position that the caster claims is validated only for a leap, so only a leap may fall back on it.
        Aim::Unit(unit, seen_cm) => {
            (Some(unit), combat.present(unit).map(|target| target.at_cm).or(leapt_row.and(Some(seen_cm)))?)
        }
        Aim::Point(at_cm) => (None, at_cm),
        Aim::Direction(heading) => (None, heading.ahead(from_cm, row.range_cm.into())),
    };
    Some(Cause {
        target,
        place_cm,
        aim: Some(row.aim),
        range_cm: row.range_cm,
        leapt_row,
        rewind_quarters,
        held_ms: cast.held_ms(row, combat.clock),
        ..Cause::at(source(combat, caster, cast.edition, Some(cast.skill)), from_cm, heading)
    })
}

/// The cause of a buff's group: on a unit, and pointing at it from the caster.
pub(super) fn on_unit(combat: &Combat, source: Source, target: UnitRef) -> Cause {
    let origin_cm = combat.present(source.caster).map_or(target.at_cm, |caster| caster.at_cm);
    let heading = Heading::between(origin_cm, target.at_cm).unwrap_or(combat.facing(target).into());
    Cause { target: Some(target.id), place_cm: target.at_cm, ..Cause::at(source, origin_cm, heading) }
}

/// The cause of a `then` group: at the impact, without rewinding, and from the caster's current position.
pub(super) fn follow_up(combat: &Combat, cause: Cause, target: Option<UnitId>, place_cm: IVec2) -> Cause {
    let origin_cm = combat.present(cause.source.caster).map_or(cause.origin_cm, |caster| caster.at_cm);
    let shot_origin = match cause.shot_origin {
        ShotOrigin::Impact(_) => ShotOrigin::Impact(target),
        ShotOrigin::Caster | ShotOrigin::Bearer(_) => ShotOrigin::Caster,
    };
    Cause { target, place_cm, origin_cm, shot_origin, leapt_row: None, rewind_quarters: 0, ..cause }
}
