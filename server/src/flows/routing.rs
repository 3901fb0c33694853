//! Which zone a character belongs in.

use glam::IVec2;
use tickwright_data::SpaceDef;
use tickwright_net::Ticket;

use crate::{
    address::{Address, Place, ZoneId},
    directory::{InstanceChange, Owner},
    server::Server,
    storage::Document,
};

/// A character's document holds the name, so it has to stay small.
const INSTANCE_NAME_BYTES_MAX: usize = 256;

/// The zone at an address, if it is open. If not, it will be soon.
pub(super) fn need_zone(server: &mut Server, address: &Address) -> Option<ZoneId> {
    let parameters = server.directory.instances().opened().get(address).map(|opened| &opened.parameters);
    server.zones.need(address, parameters, &mut server.seeds)
}

/// Where a login is to play: where the character was, or was sent from, unless its ticket says otherwise.
pub(super) fn for_login(server: &mut Server, ticket: &Ticket, document: &Document) -> Result<Address, String> {
    let is_wished = |address: &Address| match &ticket.space {
        _ if ticket.resumes.is_some() => true,
        Some(space) => **space == *address.space,
        None => ticket.instance.is_none() || ticket.instance == address.instance,
    };
    let was_sent = document.return_to.is_some();
    let last = document.place().map(|place| place.address()).filter(|last| may_return(server, last, ticket, was_sent));
    let before = document.return_to.as_ref().map(Place::address).filter(|it| may_return(server, it, ticket, false));
    [last, before].into_iter().flatten().find(is_wished).map_or_else(|| first_address(server, ticket), Ok)
}

/// Where `send_back` leads.
pub(super) fn back(server: &mut Server, ticket: &Ticket, return_to: Option<&Place>) -> Result<Address, String> {
    let before = return_to.map(Place::address).filter(|before| may_return(server, before, ticket, false));
    before.map_or_else(|| first_address(server, ticket), Ok)
}

/// Where a new character with this ticket starts.
fn first_address(server: &mut Server, ticket: &Ticket) -> Result<Address, String> {
    let game = server.content.game.clone();
    address_in(server, ticket.space.as_ref().unwrap_or(&game.settings.first_space), ticket)
}

/// The copy of a space that is for this character.
pub(super) fn address_in(server: &mut Server, space: &str, ticket: &Ticket) -> Result<Address, String> {
    let game = server.content.game.clone();
    let instance = game.space(space).map(|space| (ticket_instance(server, space, ticket), space.is_instanced));
    let address = match instance {
        Some((None, true)) => private_instance(server, space, &ticket.name),
        instance => Address::new(space, instance.and_then(|(instance, _)| instance)),
    };
    check_enterable(server, &address).map(|()| address)
}

pub(super) fn check_enterable(server: &Server, address: &Address) -> Result<(), String> {
    let space = &address.space;
    if server.content.game.space(space).is_none() {
        Err(format!("the game has no space `{space}`"))
    } else if address.instance.as_ref().is_some_and(|name| name.len() > INSTANCE_NAME_BYTES_MAX) {
        Err(format!("an instance's name can have {INSTANCE_NAME_BYTES_MAX} bytes"))
    } else if server.zones.failures.is_shut(address, server.now) {
        Err(format!("`{space}` is closed for now"))
    } else if server.directory.instances().is_over(address) {
        Err(format!("that instance of `{space}` has closed"))
    } else {
        Ok(())
    }
}

/// A place's position, if it is in this zone. In a fresh copy of a dungeon, it would be past the guards.
pub(super) fn position_in(server: &Server, zone: ZoneId, place: Option<&Place>) -> Option<IVec2> {
    let zone = &server.zones[zone];
    let is_instanced = server.content.game.space(&zone.address.space).is_some_and(|space| space.is_instanced);
    place.filter(|it| it.address() == zone.address && (!is_instanced || it.copy == Some(zone.copy)))?.at_cm
}

/// Whether a character may come back to an address. One that an order has sent there needs no ticket for it.
fn may_return(server: &Server, address: &Address, ticket: &Ticket, was_sent: bool) -> bool {
    let Some(space) = server.content.game.space(&address.space) else { return false };
    let named = ticket_instance(server, space, ticket);
    let is_allowed = if was_sent || (named.is_none() && space.is_instanced) {
        let directory = &server.directory;
        server.zones.is_open_or_opening(address)
            && !directory.instances().is_foreign(address, &ticket.name, directory.groups())
    } else {
        address.instance.as_deref() == named
    };
    is_allowed && check_enterable(server, address).is_ok()
}

/// A ticket's instance applies to the ticket's own space, and to instanced ones.
fn ticket_instance<'a>(server: &Server, space: &SpaceDef, ticket: &'a Ticket) -> Option<&'a str> {
    let own_space = ticket.space.as_ref().unwrap_or(&server.content.game.settings.first_space);
    ticket.instance.as_deref().filter(|_| space.is_instanced || space.name == *own_space)
}

/// The instance that a character or its party owns. It gets a new one if it has none.
fn private_instance(server: &mut Server, space: &str, name: &str) -> Address {
    let owner = Owner::of(name, server.directory.groups());
    if let Some(address) = owned_instance(server, space, &owner) {
        return address.clone();
    }
    let mut address = Address::new(space, Some(&owner.to_string()));
    if server.directory.instances().owner(&address).is_some() || server.zones.is_open_or_opening(&address) {
        address.instance = Some(format!("{owner}/{:x}", server.seeds.draw()));
    }
    server.directory.change_instance(InstanceChange::Own(address.clone(), owner));
    address
}

/// Those who join a party bring their instances, so it may have several. One that a member is in comes first.
fn owned_instance<'a>(server: &'a Server, space: &str, owner: &Owner) -> Option<&'a Address> {
    let directory = &server.directory;
    let owned = || directory.instances().of(owner).filter(|address| *address.space == *space);
    let Owner::Party(party) = owner else { return owned().next() };
    let mut occupied = directory.groups().members(party).filter_map(|member| Some(&directory.player(member)?.address));
    occupied.find(|&inside| owned().any(|own| own == inside)).or_else(|| owned().next())
}
