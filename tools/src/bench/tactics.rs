//! How a benchmark's player picks a cast. It looks into the world, which is not timed, so as to waste few.

use bevy_ecs::world::EntityRef;
use glam::IVec2;
use rand::{Rng, seq::IndexedRandom};
use tickwright_data::{AimKind, SkillId};
use tickwright_sim::{Actor, Aim, Editions, Health, Hidden, Kind, Mana, Position, Side, Space, Team, UnitId};

/// Any skill that is ready and has a use, and its aim: at the nearest enemy, or at the caster.
pub(super) fn choose_cast(space: &Space, unit: UnitId, random: &mut impl Rng) -> Option<(SkillId, Aim)> {
    let mut units = space.world().try_query::<(&UnitId, &Position, &Health, EntityRef)>()?;
    let own = space.world().entity(space.entity(unit).ok()?);
    let (side, own_cm) = (Side::of_entity(own)?, own.get::<Position>()?.cm());
    let away_cm = |at_cm: IVec2| at_cm.as_vec2().distance(own_cm.as_vec2()) as u32;
    let near =
        units.iter(space.world()).filter(|(_, position, ..)| (position.cm() - own_cm).abs().max_element() < 3000);
    let enemies = near.filter(|(id, _, health, other)| {
        health.0 > 0 && !other.contains::<Hidden>() && Side::of(**id, other.get::<Team>(), None) != side
    });
    let enemy = enemies.map(|(&id, position, ..)| (id, position.cm())).min_by_key(|&(id, at_cm)| (away_cm(at_cm), id));

    let tables = space.world().resource::<Editions>().tables();
    let usable = |&skill: &SkillId| {
        let row = &tables.skills[skill];
        let (target, at_cm) = match row.aim {
            AimKind::Caster | AimKind::Ally => (unit, own_cm),
            AimKind::Direction => enemy?,
            _ => enemy.filter(|&(_, at_cm)| away_cm(at_cm) < row.range_cm)?,
        };
        let is_ready = own.get::<Actor>()?.readiness(skill, row, space.clock()).wait_steps == 0;
        (is_ready && row.level == 1 && row.cost <= own.get::<Mana>()?.0).then_some((skill, Aim::Unit(target, at_cm)))
    };
    tables.units[own.get::<Kind>()?.0].skills.iter().filter_map(usable).collect::<Vec<_>>().choose(random).copied()
}
