//! Parties: groups that players make. Members are allies, and share an instance and the experience of kills.

mod deadlines;
mod invitations;
mod membership;

use bevy_ecs::prelude::*;
use tickwright_net::wire::{Notice, Request};
use tickwright_server::{
    App,
    realm::{Connected, LoggedOut, LogoutCause, Requested, Transferred},
};
use tickwright_sim::Opened;

use {deadlines::Deadlines, invitations::Invitations, membership::Parties};

const CHECK_INTERVAL_MS: u32 = 500;

/// Lets players invite, join, leave and expel, and sends those who leave a party out of its instances.
pub fn parties<D>(app: App<D>) -> App<D> {
    app.realm(|realm| {
        realm
            .resource::<Invitations>()
            .resource::<Deadlines>()
            .on(restore_parties)
            .on(change_party)
            .on(return_to_party)
            .on(keep_party_place)
            .on(check_instance_owner)
            .every(CHECK_INTERVAL_MS, end_party_deadlines)
    })
}

fn change_party(In(Requested { from, request }): In<Requested>, mut parties: Parties) {
    let granted = match request {
        Request::Invite(guest) => parties.invite(&from, &guest),
        Request::Accept(host) => parties.accept(&from, &host),
        Request::Expel(member) => parties.expel(&from, &member),
        Request::LeaveParty => return parties.leave(&from),
        _ => return,
    };
    if let Err(why) = granted {
        parties.orders.notify(&from, Notice::Refused(why.into()));
    }
}

fn return_to_party(In(Connected { name, is_resumed }): In<Connected>, mut parties: Parties) {
    parties.welcome_back(&name, is_resumed);
}

fn keep_party_place(In(LoggedOut { name, cause }): In<LoggedOut>, mut parties: Parties) {
    parties.forget_visit(&name);
    match cause {
        LogoutCause::Kicked => parties.leave(&name),
        LogoutCause::Left => parties.note_absence(&name),
        LogoutCause::Rejoining => parties.start_absence(&name),
    }
}

fn check_instance_owner(In(Transferred { name, .. }): In<Transferred>, mut parties: Parties) {
    parties.review_eviction(&name);
}

fn end_party_deadlines(mut parties: Parties) {
    parties.end_due_deadlines();
}

/// The groups outlive a restart of the realm, but the deadlines do not.
fn restore_parties(_: In<Opened>, mut parties: Parties) {
    parties.restore();
}
