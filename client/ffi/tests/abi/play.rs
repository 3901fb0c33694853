//! The built-in game, through the structs.

use std::ptr::null;

use TwEventKind as Kind;
use tickwright_ffi::*;

use crate::rig::*;

const NOWHERE: (f32, f32) = (0.0, 0.0);

fn meet(yard: &Yard) -> [Player; 2] {
    let [ada, bob] = ["ada", "bob"].map(|name| yard.join(name));
    ada.until("bob came into view", || one(|out| tw_unit(ada.0, bob.id(), out)).ok());
    [ada, bob]
}

#[test]
fn units_come_with_their_numbers_and_buffs_the_players_own_first() {
    let yard = Yard::new();
    let [ada, bob] = meet(&yard);
    let [own, other] = ada.list(tw_units)[..] else { panic!("there should be two") };
    assert_eq!((own.id, own.is_own, other.id, other.is_own), (ada.id(), true, bob.id(), false));
    assert_eq!((other.health, other.max_health, other.level, other.stance), (800, 800, 1, TwStance::Standing));
    assert_eq!((other.kind, other.radius_m, other.speed_m_per_s), (ada.find(TwOf::Kind, "mage"), 0.4, 6.0));
    assert_eq!(other.at_m, bob.read(tw_player).confirmed_m);

    let buffs = list(|buffs, capacity| unsafe { tw_buffs(ada.0, other.id, buffs, capacity) });
    let id = ada.find(TwOf::Buff, "warded");
    assert_eq!(buffs, [TwBuff { id, stacks: 1, left_ms: f32::INFINITY, shield: 50, controls: 0 }]);

    drop(bob);
    assert_eq!(unsafe { ada.hear(Kind::Left).data.unit }, other.id);
    assert_eq!(one(|out| tw_unit(ada.0, other.id, out)), Err(ABSENT));
}

#[test]
fn a_frostbolt_is_told_from_its_cast_to_its_freeze() {
    let yard = Yard::new();
    let [ada, bob] = meet(&yard);
    let frostbolt = ada.find(TwOf::Skill, "frostbolt");
    ada.cast("frostbolt", TwTargetKind::Unit, bob.id(), NOWHERE);
    let [cast, effect, hit] = ada.hear_all([Kind::Cast, Kind::Effect, Kind::Hit]);
    let (cast, effect, hit) = unsafe { (cast.cast, effect.effect, hit.hit) };

    let (unit, target) = (ada.id(), bob.id());
    assert_eq!(cast, TwCast { unit, target, skill: frostbolt, phase: TwPhase::WindUp, duration_ms: 100 });
    assert_eq!((effect.kind, effect.caster, effect.target, effect.shot), (TwEffectKind::Projectile, unit, target, -1));
    assert_eq!(ada.text(TwOf::Group, effect.group as u64, "rows.0.client.style").unwrap(), "ice");
    assert_eq!((hit.from, hit.to, hit.skill, hit.amount, hit.absorbed), (unit, target, frostbolt, 0, 1));
}

#[test]
fn a_wall_costs_mana_starts_a_cooldown_and_is_walked_round() {
    let yard = Yard::new();
    let ada = yard.join("ada");
    ok(tw_walk_to(ada.0, 8.0, 8.0));
    ada.until("she was there", || (ada.read(tw_player).confirmed_m == TwVector { x: 8.0, y: 8.0 }).then_some(()));
    ada.cast("ice_wall", TwTargetKind::Point, 0, (8.0, 5.0));
    let effect = unsafe { ada.hear(Kind::Effect).data.effect };
    assert_eq!((effect.area, effect.reach_m, effect.width_m), (TwArea::Line, 2.0, 1.0));
    assert_eq!((effect.has_place, effect.place_m), (true, TwVector { x: 8.0, y: 5.0 }));
    let wall = ada.until("it stood", || ada.list(tw_barriers).pop());
    assert_eq!((wall.from_m.y, wall.to_m.y, wall.radius_m), (5.0, 5.0, 0.5));

    let (player, skills) = (ada.read(tw_player), ada.list(tw_skills));
    assert_eq!((player.mana, player.max_mana), (340, 400));
    assert!(skills[1].id == ada.find(TwOf::Skill, "ice_wall") && skills[1].charges == 0 && skills[1].wait_ms > 500_000);
    assert_eq!(skills.iter().map(|skill| skill.is_unlocked).collect::<Vec<_>>(), [true, true, true, true, false, true]);

    assert_eq!(tw_go_to(ada.0, 8.0, 3.0), 1);
    assert!(matches!(ada.list(tw_route)[..], [_, .., TwVector { x: 8.0, y: 3.0 }]));
}

#[test]
fn an_aimed_shot_is_drawn_in_flight() {
    let yard = Yard::new();
    let ada = yard.join("ada");
    ada.cast("snail", TwTargetKind::Direction, 0, (-1.0, 0.0));
    let shot = ada.until("it moved", || ada.list(tw_projectiles).pop().filter(|it| it.at_m.x < it.effect.place_m.x));
    assert!(shot.effect.has_end && shot.effect.end_m.x < shot.at_m.x);
    ada.until("the server confirmed it", || ada.list(tw_projectiles).pop().filter(|it| it.effect.shot >= 0));
    assert_eq!(shot.effect.direction.x, -1.0);
}

#[test]
fn a_kill_gives_a_level_whose_points_can_be_spent_and_whose_skill_can_be_cancelled() {
    let yard = Yard::new();
    let ada = yard.join("ada");
    ada.cast("meteor", TwTargetKind::Own, 0, NOWHERE);
    let TwCastRefused { why, .. } = unsafe { ada.hear(Kind::CastRefused).data.cast_refused };
    let words = text(|text, capacity| unsafe { tw_refusal_text(why as u32, text, capacity) });
    assert_eq!((why, words.unwrap().as_str()), (TwRefusal::Locked, "your level is too low for that"));

    let spawn = serde_json::json!({ "space_id": yard.space_id(), "unit": "dummy", "at": [3, 3] });
    let dummy = yard.post("/api/spawn", spawn)["units"][0].as_u64().unwrap();
    ada.until("it came into view", || one(|out| tw_unit(ada.0, dummy, out)).ok());
    ada.cast("smite", TwTargetKind::Unit, dummy, NOWHERE);
    let [died, grew] = ada.hear_all([Kind::Died, Kind::LevelledUp]);
    assert_eq!(unsafe { died.death }, TwDeath { unit: dummy, killer: ada.id(), skill: ada.find(TwOf::Skill, "smite") });
    assert_eq!(unsafe { grew.level_up }, TwLevelUp { unit: ada.id(), level: 2 });

    ada.request(TwRequest::SpendPoint, "power");
    ada.until("one was left", || Some(ada.read(tw_player)).filter(|it| (it.free_points, it.experience) == (1, 100)));
    assert_eq!(ada.list(tw_units)[0].level, 2);
    ada.cast("meteor", TwTargetKind::Point, 0, (3.0, 3.0));
    let casting = ada.until("it began", || Some(ada.read(tw_player)).filter(|it| it.cast_progress > 0.0));
    assert_eq!((casting.cast_skill, casting.cast_phase), (ada.find(TwOf::Skill, "meteor"), TwPhase::WindUp));
    ok(tw_cancel(ada.0));
    ada.until("it ended", || (ada.read(tw_player).cast_skill == TW_NO_ROW).then_some(()));
}

#[test]
fn a_held_skill_is_released_and_paid_in_its_resource() {
    let yard = Yard::new();
    let ada = yard.join("ada");
    let resource = ada.find(TwOf::Resource, "focus");
    ada.cast("bow", TwTargetKind::Own, 0, NOWHERE);
    ada.until("it began", || Some(ada.read(tw_player)).filter(|it| it.cast_progress > 0.0));
    assert_eq!(ada.list(tw_pools), [TwPool { resource, points: 30, max_points: 30 }]);
    ok(tw_release(ada.0, ada.find(TwOf::Skill, "bow")));
    ada.until("it was paid", || ada.list(tw_pools).pop().filter(|it| it.points == 20));
}

#[test]
fn a_party_forms_and_chats() {
    let yard = Yard::new();
    let [ada, bob] = meet(&yard);
    let both_until = |listener: &Player, other: &Player, kind| {
        listener.until("it came", || {
            ok(tw_update(other.0));
            listener.list(tw_events).into_iter().find(|event| event.kind == kind)
        })
    };
    ada.request(TwRequest::Invite, "bob");
    let invited = both_until(&bob, &ada, Kind::Invited);
    assert_eq!(bob.text(TwOf::Event, invited.index.into(), "Invited").unwrap(), "ada");
    bob.request(TwRequest::Accept, "ada");
    both_until(&ada, &bob, Kind::Party);
    assert_eq!(ada.read(tw_player).party_size, 2);
    assert_eq!([0, 1, 2].map(|place| ada.name(TwOf::Member, place)), [Ok("ada".into()), Ok("bob".into()), Err(ABSENT)]);

    ok(unsafe { tw_say(ada.0, TwChannel::Party as u32, null(), c"\"hej\" på dig".as_ptr()) });
    let chat = both_until(&bob, &ada, Kind::Chat);
    assert_eq!(unsafe { chat.data.channel }, TwChannel::Party);
    let [from, line] = ["Chat.from", "Chat.text"].map(|path| bob.text(TwOf::Event, chat.index.into(), path).unwrap());
    assert_eq!((&*from, &*line), ("ada", "\"hej\" på dig"));
    assert_eq!(bob.name(TwOf::Event, chat.index.into()).unwrap(), "Chat");
}

#[test]
fn the_map_follows_the_player_through_a_portal() {
    let yard = Yard::new();
    let ada = yard.join("ada");
    let (min_m, max_m) = (TwVector::default(), TwVector { x: 16.0, y: 12.0 });
    assert_eq!(ada.read(tw_map), TwMap { min_m, max_m, columns: 16, rows: 12 });
    assert_eq!(ada.list(tw_tiles), (0..16 * 12).map(|tile| tile < 16).collect::<Vec<_>>());
    assert!(ada.list(tw_walls).iter().any(|wall| (wall.from_m.y, wall.to_m.y) == (1.0, 1.0)));

    let corner_m =
        |axis| ada.number(TwOf::Space, 0, &format!("portals.0.bounds.min_cm.{axis}")).unwrap() as f32 / 100.0;
    assert_eq!(tw_go_to(ada.0, corner_m(0) + 1.0, corner_m(1) + 1.0), 1);
    ada.hear(Kind::ChangedSpace);
    assert_eq!(ada.name(TwOf::Space, 0).unwrap(), "cellar");
    assert_eq!((ada.read(tw_map).columns, ada.number(TwOf::Space, 0, "portals")), (3, Ok(0.0)));
}
