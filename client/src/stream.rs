//! The client's end of the stream that carries private data, answers to calls, and events from the realm.

use std::{collections::BTreeMap, sync::Arc};

use tickwright_net::{
    Happening, PrivateValues, Schema,
    wire::{Malformed, Packed, STREAM_ITEM_BYTES_MAX, StreamItem, patch},
};
use tickwright_sim::Tick;

#[derive(Default)]
pub(crate) struct Stream {
    /// The fragments of the item that is arriving.
    partial: Vec<u8>,
    private: Vec<Option<Arc<[u8]>>>,
    last_call: u32,
    /// Each call's number, with the kind of event that will answer it.
    unanswered: BTreeMap<u32, u16>,
}

/// What a fragment has completed.
pub(crate) enum Completed {
    Nothing,
    Private,
    Event(Happening),
}

impl Stream {
    /// The number for the next call. It counts from 1, and fits the C library's result.
    pub fn next_call(&self) -> u32 {
        self.last_call % i32::MAX as u32 + 1
    }

    /// Notes that the next call has been sent.
    pub fn await_answer(&mut self, kind: u16) {
        self.last_call = self.next_call();
        self.unanswered.insert(self.last_call, kind);
    }

    pub fn private_values(&self) -> PrivateValues {
        self.private.as_slice().into()
    }

    pub fn receive(
        &mut self,
        bytes: &[u8],
        is_last: bool,
        schema: &Arc<Schema>,
        tick: Tick,
    ) -> Result<Completed, Malformed> {
        self.partial.extend(bytes);
        if self.partial.len() > STREAM_ITEM_BYTES_MAX {
            return Err(Malformed);
        }
        if !is_last {
            return Ok(Completed::Nothing);
        }
        match StreamItem::read(&std::mem::take(&mut self.partial))? {
            StreamItem::Private(index, change) => {
                self.private.resize(schema.private.len(), None);
                let value = self.private.get_mut(usize::from(index)).ok_or(Malformed)?;
                let changed = change.map(|change| patch::apply(value.as_deref().unwrap_or_default(), &change));
                *value = changed.transpose()?.map(Arc::from);
                Ok(Completed::Private)
            }
            StreamItem::Event(kind, bytes) => {
                let event = Happening::from_bytes(schema.clone(), kind, &bytes, tick)?;
                if schema.answer_kind(event.name()).is_some() {
                    self.unanswered.remove(&u32::read(&mut event.packed().1)?);
                }
                Ok(Completed::Event(event))
            }
        }
    }

    /// Starts again for a new connection, and gives an answer to each call that will now get none.
    pub fn restart(&mut self, schema: &Arc<Schema>, tick: Tick) -> Vec<Happening> {
        const WHY: &str = "the connection was lost, so the call may or may not have been carried out";
        let ended = std::mem::replace(self, Self { last_call: self.last_call, ..Self::default() });
        let refuse = |(call, kind)| match StreamItem::answer(kind, call, Err(WHY)) {
            StreamItem::Event(kind, bytes) => Happening::from_bytes(schema.clone(), kind, &bytes, tick).ok(),
            StreamItem::Private(..) => None,
        };
        ended.unanswered.into_iter().filter_map(refuse).collect()
    }
}
