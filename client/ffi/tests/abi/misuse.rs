//! A caller's mistakes.

use std::{
    mem::MaybeUninit,
    ptr::{null, null_mut},
    sync::atomic::{AtomicU32, Ordering::Relaxed},
    thread,
};

use tickwright_ffi::*;

use crate::rig::*;

/// Calls every function that takes a handle but `tw_leave`, with nulls for its pointers.
fn call_everything(client: TwClient) -> Vec<TwResult> {
    unsafe {
        vec![
            tw_update(client),
            tw_set_patience(client, 30_000),
            tw_link(client, None),
            tw_walk(client, 0.0, 0.0),
            tw_walk_to(client, 8.0, 8.0),
            tw_go_to(client, 8.0, 8.0),
            tw_route(client, null_mut(), 1),
            tw_face(client, 0.0),
            tw_cast(client, 0, None),
            tw_aim(client, None),
            tw_cancel(client),
            tw_say(client, 0, null(), null()),
            tw_request(client, 0, null()),
            tw_send(client, null(), null()),
            tw_units(client, null_mut(), 1),
            tw_unit(client, 1, None),
            tw_buffs(client, 1, null_mut(), 1),
            tw_projectiles(client, null_mut(), 1),
            tw_barriers(client, null_mut(), 1),
            tw_events(client, null_mut(), 1),
            tw_player(client, None),
            tw_skills(client, null_mut(), 1),
            tw_map(client, None),
            tw_walls(client, null_mut(), 1),
            tw_tiles(client, null_mut(), 1),
            tw_find(client, 2, null()),
            tw_rows(client, 2, null_mut(), 1),
            tw_name(client, 0, 1, null_mut(), 1),
            tw_number(client, 0, 1, null(), None),
            tw_text(client, 0, 1, null(), null_mut(), 1),
            tw_json(client, 0, 1, null(), null_mut(), 1),
        ]
    }
}

#[test]
fn a_null_made_up_stale_or_twice_freed_handle_is_an_error() {
    let yard = Yard::new();
    let stale = yard.join("ada").0;
    let later = yard.join("bob");
    for handle in [0, -1, TwClient::MAX, stale] {
        assert!(call_everything(handle).iter().all(|result| *result == BAD_HANDLE));
        assert_eq!(tw_leave(handle), BAD_HANDLE);
        assert_eq!(message(), format!("{handle} is not an open client: it never was one, or it has left"));
    }
    later.reach(TwState::Playing);
}

#[test]
fn every_null_pointer_is_refused() {
    let yard = Yard::new();
    let ada = yard.join("ada");
    let results = call_everything(ada.0);
    let without_pointers = 7;
    assert_eq!(results.iter().filter(|result| **result == BAD_ARGUMENT).count(), results.len() - without_pointers);
    assert_eq!(unsafe { [tw_join(None), tw_join(Some(&TwLogin::default()))] }, [BAD_ARGUMENT; 2]);
    assert_eq!(message(), "`server` is null");
}

#[test]
fn bad_text_and_numbers_are_refused_by_name() {
    let yard = Yard::new();
    let ada = yard.join("ada");
    let refuses = |result, words: &str| assert!(result == BAD_ARGUMENT && message().contains(words), "{}", message());
    refuses(unsafe { tw_say(ada.0, 0, null(), c"\xff".as_ptr()) }, "`text` is not UTF-8");
    refuses(unsafe { tw_say(ada.0, 5, null(), c"hello".as_ptr()) }, "5 is not a TwChannel");
    refuses(tw_walk(ada.0, f32::NAN, 0.0), "(NaN, 0) is not finite");
    refuses(tw_face(ada.0, f32::INFINITY), "inf is not an angle");
    refuses(tw_cast(ada.0, TW_NO_ROW, Some(&TwTarget::default())), "no skill has the id -1");
    refuses(tw_aim(ada.0, Some(&TwTarget { kind: 4, ..TwTarget::default() })), "4 is not a TwTargetKind");
    refuses(ada.find(TwOf::Unit, "ada"), "Unit is not a table");
    let mut units = [MaybeUninit::<TwUnit>::uninit(); 2];
    refuses(unsafe { tw_units(ada.0, units.as_mut_ptr().cast(), u32::MAX) }, "too large for a capacity");
    refuses(unsafe { tw_units(ada.0, units.as_mut_ptr().byte_add(1).cast(), 1) }, "not aligned");
}

#[test]
fn the_largest_finite_numbers_do_no_harm() {
    let yard = Yard::new();
    let ada = yard.join("ada");
    for far in [f32::MAX, f32::MIN] {
        for input in [tw_walk, tw_walk_to, tw_go_to] {
            ok(input(ada.0, far, far));
            ok(tw_face(ada.0, far));
            ok(tw_update(ada.0));
        }
        ada.cast("meteor", TwTargetKind::Point, 0, (far, -far));
        ada.hear(TwEventKind::CastRefused);
    }
    ada.cast("snail", TwTargetKind::Point, 0, (f32::MAX, f32::MIN));
    ada.hear(TwEventKind::Effect);
}

#[test]
fn nothing_is_written_past_the_capacity_or_to_half_a_character() {
    let yard = Yard::new();
    let ada = yard.join("ada");
    let mut rows = [-7; 3];
    assert_eq!(unsafe { tw_rows(ada.0, TwOf::Skill as u32, rows.as_mut_ptr(), 2) }, 6);
    assert_eq!(rows, [ada.find(TwOf::Skill, "bow"), ada.find(TwOf::Skill, "frostbolt"), -7]);

    let mage = ada.find(TwOf::Kind, "mage") as u64;
    for (capacity, expected) in [(1, &b"\0#####"[..]), (3, b"M\0####"), (4, b"M\xc3\xa4\0##"), (6, b"M\xc3\xa4ge\0")] {
        let (mut bytes, path) = ([b'#'; 6], c"client.name".as_ptr());
        let length = unsafe { tw_text(ada.0, TwOf::Kind as u32, mage, path, bytes.as_mut_ptr().cast(), capacity) };
        assert_eq!((length, &bytes[..]), (5, expected));
    }
}

#[test]
fn a_client_can_leave_while_other_threads_use_it() {
    let yard = Yard::new();
    let (client, calls) = (yard.join("ada"), AtomicU32::new(0));
    thread::scope(|threads| {
        for _ in 0..4 {
            threads.spawn(|| {
                while tw_cancel(client.0) != BAD_HANDLE {
                    assert!(!call_everything(client.0).contains(&(TwError::Internal as TwResult)));
                    calls.fetch_add(1, Relaxed);
                }
            });
        }
        eventually("the threads were busy", || (calls.load(Relaxed) > 100).then_some(()));
        let leavers = [(); 2].map(|()| threads.spawn(|| tw_leave(client.0)));
        assert_eq!(leavers.map(|leaver| leaver.join().unwrap()).iter().sum::<TwResult>(), BAD_HANDLE);
    });
}
