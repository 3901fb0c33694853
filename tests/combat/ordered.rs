//! Rows that a game's code brings, and that no table has.

use glam::IVec2;
use tickwright::data::{Action, BuffId, EffectRow, Who};

use crate::rig::*;

fn fight() -> (Fight, UnitId, UnitId) {
    let fight = Fight::new("id,cost,cooldown_ms\nit,80,60000", "group,do,amount\nit,heal,1", "id");
    let [ada, bob] = fight.ids();
    (fight, ada, bob)
}

fn perform(fight: &mut Fight, by: UnitId, aim: Aim, effect: EffectRow) -> Result<UnitId, CommandError> {
    fight.space().apply(&Command::Perform { by, aim, effect: Box::new(effect) })
}

#[test]
fn a_row_acts_on_a_unit_or_on_an_area() {
    let (mut fight, ada, bob) = fight();
    let knockback = Action::Knockback { speed_cm_per_s: 2000, distance_cm: 500 };
    perform(&mut fight, ada, bob.into(), knockback.into()).unwrap();
    fight.wait(600);
    fight.assert_at(bob, from_ada(10.0, 0.0));

    let area = Some(Area::Circle { radius_cm: 300 });
    let blast = EffectRow { area, who: Who::Enemies, ..Action::Damage { amount: 80.0.into() }.into() };
    for place_cm in [ivec2(5000, 5000), ivec2(5900, 5000)] {
        perform(&mut fight, ada, place_cm.into(), blast.clone()).unwrap();
    }
    fight.wait(200);
    assert_eq!([ada, bob].map(|unit| fight.damage_to(unit)), [vec![], vec![80]]);
}

#[test]
fn a_row_that_no_table_could_hold_is_refused() {
    let (mut fight, ada, bob) = fight();
    let rows = [
        EffectRow { delay_ms: 100, ..Action::Kill.into() },
        Action::Buff { buff: BuffId::new(7) }.into(),
        Action::Knockback { speed_cm_per_s: 0, distance_cm: 100 }.into(),
        Action::Knockback { speed_cm_per_s: 100, distance_cm: u32::MAX }.into(),
    ];
    for row in rows {
        assert!(matches!(perform(&mut fight, ada, bob.into(), row), Err(CommandError::Refused(_))));
    }
    assert!(perform(&mut fight, ada, IVec2::MAX.into(), Action::Kill.into()).is_err());
    assert_eq!(
        perform(&mut fight, UnitId(999), bob.into(), Action::Kill.into()),
        Err(CommandError::NoSuchUnit(UnitId(999)))
    );
}
