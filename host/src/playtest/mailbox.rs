//! The output that waits for a tab: the newest frame, and all unsent events. Posting never waits for the tab.

use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::value::RawValue;
use tokio::sync::Notify;

use super::event::TabEvent;

/// Many seconds of a large battle. A tab that is further behind is dropped, since no event may be lost.
const EVENTS_MAX: usize = 16_384;

#[derive(Default)]
pub(super) struct Mailbox {
    waiting: Mutex<Option<Delivery>>,
    has_mail: Notify,
}

#[derive(Serialize)]
pub(super) struct Delivery {
    frame: Box<RawValue>,
    #[serde(rename = "notices")]
    events: Vec<TabEvent>,
}

impl Mailbox {
    /// Replaces the waiting frame, and adds to the waiting events.
    pub fn post(&self, frame: Box<RawValue>, new_events: impl IntoIterator<Item = TabEvent>) -> Result<()> {
        let mut waiting = self.waiting();
        let mut events = waiting.take().map(|delivery| delivery.events).unwrap_or_default();
        events.extend(new_events);
        ensure!(events.len() <= EVENTS_MAX, "the tab fell over {EVENTS_MAX} events behind");
        *waiting = Some(Delivery { frame, events });
        self.has_mail.notify_one();
        Ok(())
    }

    /// Loses nothing if it is cancelled.
    pub async fn take(&self) -> Delivery {
        loop {
            if let Some(delivery) = self.waiting().take() {
                return delivery;
            }
            self.has_mail.notified().await;
        }
    }

    fn waiting(&self) -> MutexGuard<'_, Option<Delivery>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::value::to_raw_value;

    use super::*;

    fn post(mailbox: &Mailbox, frame: usize) -> Result<()> {
        mailbox.post(to_raw_value(&frame)?, [TabEvent::Refused { skill: frame.to_string(), why: String::new() }])
    }

    #[tokio::test]
    async fn a_slow_reader_gets_the_newest_frame_and_every_event_up_to_the_limit() {
        let mailbox = Mailbox::default();
        (0..3).try_for_each(|frame| post(&mailbox, frame)).unwrap();
        let Delivery { frame, events } = mailbox.take().await;
        assert_eq!((frame.get(), events.len()), ("2", 3));
        assert_eq!((0..).position(|frame| post(&mailbox, frame).is_err()), Some(EVENTS_MAX));
    }
}
