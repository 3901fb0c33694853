//! Where a projectile starts and whom it hits, when a buff or another projectile launches it.

use crate::rig::*;

const COLUMNS: &str = "group,do,who,area,amount,buff,speed_mps,distance_m,then\nsting,damage,,,1";

fn fight(aim: &str, effects: &str) -> (Fight, UnitId, UnitId) {
    let skills = format!("id,aim,range_m\nit,{aim},10");
    let fight = Fight::new(&skills, &format!("{COLUMNS}\n{effects}"), "id,duration_ms,on_end\nfuse,300,burst");
    let [ada, bob] = fight.ids();
    (fight, ada, bob)
}

#[test]
fn a_buffs_projectile_flies_from_its_bearer_along_their_facing() {
    for who in ["enemies", ""] {
        let (mut fight, ada, bob) = fight("self", &format!("it,buff,,,,fuse\nburst,projectile,{who},,,,20,,sting"));
        fight.cast(ADA, "it", Target::Own, 1000);
        assert_eq!([ada, bob].map(|unit| fight.damage_to(unit).len()), [0, 1], "{who}");
    }

    // Bob faces east, as everyone does at first.
    let (mut fight, _, bob) = fight("enemy", "it,buff,,,,fuse\nburst,projectile,enemies,,,,20,4,sting");
    let [between, beyond] = [2.0, 8.0].map(|east_m| fight.spawn("man", from_ada(east_m, 0.0)));
    fight.cast(ADA, "it", bob, 1000);
    assert_eq!([between, bob, beyond].map(|unit| fight.damage_to(unit).len()), [0, 0, 1]);
}

#[test]
fn a_buffs_projectile_without_a_who_homes_on_its_bearer() {
    let (mut fight, _, bob) = fight("enemy", "it,buff,,,,fuse\nburst,projectile,,,,,20,,sting");
    fight.cast(ADA, "it", bob, 1000);
    assert_eq!(fight.damage_to(bob), [1]);
}

#[test]
fn a_projectile_in_a_projectiles_then_flies_on_from_the_impact() {
    for aim in ["enemy", "direction"] {
        let (mut fight, _, bob) =
            fight(aim, "it,projectile,,,,,20,,burst\nburst,damage,,,1\nburst,projectile,,,,,20,8,sting");
        let beyond = fight.spawn("man", from_ada(12.0, 0.0));
        fight.cast(ADA, "it", bob, 1500);
        assert_eq!([bob, beyond].map(|unit| fight.damage_to(unit).len()), [1, 1], "{aim}");
    }
}

#[test]
fn with_an_area_it_homes_from_the_impact_on_each_of_the_others() {
    let (mut fight, _, bob) = fight("enemy", "it,projectile,,,,,20,,burst\nburst,projectile,,circle 4,,,20,,sting");
    let [near, far] = [3.0, 6.0].map(|south_m| fight.spawn("man", from_ada(5.0, south_m)));
    fight.cast(ADA, "it", bob, 1500);
    assert_eq!([bob, near, far].map(|unit| fight.damage_to(unit).len()), [0, 1, 0]);
    let bounce = fight.heard::<Effect>(ADA).into_iter().find(|effect| effect.target == Some(near)).unwrap();
    assert_eq!(bounce.place_cm, Some((BOB_M * 100.0).as_ivec2()));
}

#[test]
fn with_once_no_unit_is_homed_on_twice() {
    let effects = "group,do,area,once,from,count,speed_mps,amount,then
        volley,projectile,,yes,,5,20,,sting
        sting,damage,,,,,,1
        echo,projectile,circle 10,yes,caster,,20,,echoed
        echoed,projectile,circle 10,yes,caster,,20,,echoed
        echoed,damage,,,,,,2";
    let mut fight = Fight::new("id,aim,range_m\nvolley,enemy,10\necho,self,10", effects, "id");
    let [_, bob] = fight.ids();
    fight.cast(ADA, "volley", bob, 1000);
    fight.cast(ADA, "echo", Target::Own, 2000);
    assert_eq!(fight.damage_to(bob), [1, 2]);
}
