//! What waits for a tab: the newest frame, and every notice since it last took one. Posting never waits for the tab.

use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::value::RawValue;
use tokio::sync::Notify;

use super::notice::Notice;

/// Many seconds of a large battle. A tab that is further behind is dropped, since no notice may be lost.
const NOTICES_MAX: usize = 16_384;

#[derive(Default)]
pub(super) struct Mailbox {
    waiting: Mutex<Option<Delivery>>,
    bell: Notify,
}

#[derive(Serialize)]
pub(super) struct Delivery {
    frame: Box<RawValue>,
    notices: Vec<Notice>,
}

impl Mailbox {
    /// Replaces the waiting frame, and adds to the waiting notices.
    pub fn post(&self, frame: Box<RawValue>, new_notices: impl IntoIterator<Item = Notice>) -> Result<()> {
        let mut waiting = self.waiting();
        let mut notices = waiting.take().map(|delivery| delivery.notices).unwrap_or_default();
        notices.extend(new_notices);
        ensure!(notices.len() <= NOTICES_MAX, "the tab fell over {NOTICES_MAX} events behind");
        *waiting = Some(Delivery { frame, notices });
        self.bell.notify_one();
        Ok(())
    }

    /// Loses nothing if it is cancelled.
    pub async fn take(&self) -> Delivery {
        loop {
            if let Some(delivery) = self.waiting().take() {
                return delivery;
            }
            self.bell.notified().await;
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
        mailbox.post(to_raw_value(&frame)?, [Notice::Refused { skill: frame.to_string(), why: String::new() }])
    }

    #[tokio::test]
    async fn a_slow_reader_gets_the_newest_frame_and_every_notice_up_to_the_limit() {
        let mailbox = Mailbox::default();
        (0..3).try_for_each(|frame| post(&mailbox, frame)).unwrap();
        let Delivery { frame, notices } = mailbox.take().await;
        assert_eq!((frame.get(), notices.len()), ("2", 3));
        assert_eq!((0..).position(|frame| post(&mailbox, frame).is_err()), Some(NOTICES_MAX));
    }
}
