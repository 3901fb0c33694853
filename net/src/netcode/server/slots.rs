//! The connected clients, found by id or by address in constant time.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use super::Address;
use super::connection::Connection;

/// Names one connection. Its slot is reused after it ends, but a stale id never reaches the next client there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ClientId {
    index: u32,
    generation: u32,
}

impl ClientId {
    /// The id of the first client in a slot, for filling an inbox without a transport.
    pub fn first_at(index: u32) -> Self {
        Self { index, generation: 0 }
    }

    /// The slot's number. The lowest free slot is always taken first, so this suits indexing a `Vec`.
    pub fn index(self) -> usize {
        self.index as usize
    }
}

pub struct Slots<A> {
    clients_max: u32,
    slots: Vec<Slot<A>>,
    vacant: BinaryHeap<Reverse<u32>>,
    /// Strangers choose these keys, so the hasher must be one that resists collisions.
    by_address: HashMap<A, ClientId>,
    websocket_count: usize,
}

struct Slot<A> {
    id: ClientId,
    connection: Option<Connection<A>>,
}

impl<A: Address> Slots<A> {
    pub fn new(clients_max: u32) -> Self {
        Self {
            clients_max,
            slots: Vec::new(),
            vacant: BinaryHeap::new(),
            by_address: HashMap::new(),
            websocket_count: 0,
        }
    }

    pub fn clients_max(&self) -> u32 {
        self.clients_max
    }

    pub fn is_full(&self) -> bool {
        self.by_address.len() >= self.clients_max as usize
    }

    /// By UDP, and by WebSocket.
    pub fn counts(&self) -> [usize; 2] {
        [self.by_address.len() - self.websocket_count, self.websocket_count]
    }

    pub fn has(&self, address: A) -> bool {
        self.by_address.contains_key(&address)
    }

    pub fn ids(&self) -> impl Iterator<Item = ClientId> {
        self.slots.iter().filter(|slot| slot.connection.is_some()).map(|slot| slot.id)
    }

    pub fn get(&mut self, id: ClientId) -> Option<&mut Connection<A>> {
        self.slot(id)?.connection.as_mut()
    }

    pub fn at_address(&mut self, address: A) -> Option<(ClientId, &mut Connection<A>)> {
        let id = *self.by_address.get(&address)?;
        Some((id, self.get(id)?))
    }

    /// Gives a client a slot. The caller has checked that there is room, and that the address is free.
    pub fn insert(&mut self, connection: Connection<A>) -> (ClientId, &mut Connection<A>) {
        debug_assert!(!self.is_full() && !self.by_address.contains_key(&connection.address));
        let index = self.vacant.pop().map_or_else(|| self.grow(), |Reverse(index)| index);
        let slot = &mut self.slots[index as usize];
        self.by_address.insert(connection.address, slot.id);
        self.websocket_count += usize::from(connection.address.is_websocket());
        (slot.id, slot.connection.insert(connection))
    }

    pub fn remove(&mut self, id: ClientId) -> Option<Connection<A>> {
        let slot = self.slot(id)?;
        let connection = slot.connection.take()?;
        slot.id.generation = id.generation.wrapping_add(1);
        self.by_address.remove(&connection.address);
        self.websocket_count -= usize::from(connection.address.is_websocket());
        self.vacant.push(Reverse(id.index));
        Some(connection)
    }

    /// Visits every client, and removes those for which `keep` is false.
    pub fn retain(&mut self, mut keep: impl FnMut(ClientId, &mut Connection<A>) -> bool) {
        for index in 0..self.slots.len() {
            if let Slot { id, connection: Some(ref mut connection) } = self.slots[index]
                && !keep(id, connection)
            {
                self.remove(id);
            }
        }
    }

    fn slot(&mut self, id: ClientId) -> Option<&mut Slot<A>> {
        self.slots.get_mut(id.index()).filter(|slot| slot.id == id)
    }

    fn grow(&mut self) -> u32 {
        let index = self.slots.len() as u32;
        self.slots.push(Slot { id: ClientId { index, generation: 0 }, connection: None });
        index
    }
}
