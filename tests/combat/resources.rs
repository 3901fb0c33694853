//! Resources besides mana, as the tables change.

use crate::rig::*;

fn points(fight: &mut Fight) -> Vec<(u32, u32)> {
    fight.client(ADA).pools().iter().map(|pool| (pool.points, pool.max_points)).collect()
}

#[test]
fn a_resource_can_be_added_resized_and_removed_in_a_running_game() {
    let tables = [
        ("units", "id,health,#x\nman,1000,50"),
        ("skills", "id,cost,#y\nit,20,energy"),
        ("effects", "group,do,amount\nit,heal,1"),
    ];
    let mut fight = Fight::of_tables(30, &tables);
    fight.edit(&[("units", "#x", "resource.energy"), ("skills", "#y", "resource")]);
    fight.wait(500);
    (0..3).for_each(|_| fight.cast(ADA, "it", Target::Own, 200));
    assert_eq!((points(&mut fight), fight.refusals(ADA)), (vec![(10, 50)], vec![Refusal::Resource]));

    fight.edit(&[("units", ",50", ",8")]);
    fight.wait(500);
    assert_eq!(points(&mut fight), [(8, 8)]);
    fight.edit(&[("units", "resource.energy", "#x"), ("skills", "resource", "#y")]);
    fight.wait(500);
    assert_eq!(points(&mut fight), []);
}
