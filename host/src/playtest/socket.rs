//! One tab's WebSocket, on the HTTP thread.
//!
//! The tab confirms each frame, and only a few may be unconfirmed. So one that stalls fills no buffer on the way, and
//! sees the present as soon as it wakes.

use std::{convert::Infallible, sync::Arc, thread, time::Duration};

use anyhow::{Context, Result, anyhow, bail, ensure};
use axum::{
    extract::{
        WebSocketUpgrade,
        ws::{Message, WebSocket},
    },
    routing::{MethodRouter, get},
};
use crossbeam_channel::bounded;
use serde::Serialize;
use serde_json::json;
use tokio::{
    sync::oneshot,
    time::{Instant, sleep_until, timeout},
};

use super::{
    client::PlaytestClient,
    intent::TabMessage,
    mailbox::Mailbox,
    state::{PLAYTESTS_MAX, Playtests},
};
use crate::login::access::Access;

/// Enough for 60 a second to a browser that is a quarter of a second away.
const UNSEEN_FRAMES_MAX: u32 = 16;
/// A tab has this long to join, to confirm a frame, or to read a message.
const STALL_TIME_MAX: Duration = Duration::from_secs(10);
/// A tab sends two or three for each frame.
const MESSAGES_PER_S_MAX: usize = 1000;
/// The longest message from a tab holds a few names.
const MESSAGE_BYTES_MAX: usize = 2 << 10;
const STALLED: &str = "the tab stopped answering";

/// Whoever reaches this route can play as anyone, so it must be behind the console's guard.
pub(crate) fn route<S: Clone + Send + Sync + 'static>(playtests: Playtests) -> MethodRouter<S> {
    get(async move |upgrade: WebSocketUpgrade| {
        let upgrade = upgrade.max_message_size(MESSAGE_BYTES_MAX).max_frame_size(MESSAGE_BYTES_MAX);
        upgrade.read_buffer_size(MESSAGE_BYTES_MAX).on_upgrade(|socket| serve(socket, playtests))
    })
}

async fn serve(socket: WebSocket, playtests: Playtests) {
    let mut tab = Tab { socket, second_began: Instant::now(), messages_this_second: 0 };
    let Err(why) = play(&mut tab, &playtests).await;
    tracing::debug!("a playtest has ended: {:?}", format!("{why:#}"));
    // The tab may be gone.
    if tab.send(&json!({ "ended": format!("{why:#}") })).await.is_ok() {
        drop(timeout(STALL_TIME_MAX, tab.close()).await);
    }
}

/// Runs until the playtest ends. The error says why it ended.
async fn play(tab: &mut Tab, playtests: &Playtests) -> Result<Infallible> {
    let _permit = (playtests.permits.try_acquire().ok())
        .with_context(|| format!("{PLAYTESTS_MAX} playtests are open, which is the limit"))?;
    let TabMessage::Join(join) = timeout(STALL_TIME_MAX, tab.receive()).await.ok().context(STALLED)?? else {
        bail!("the first message must be `join`");
    };
    let name = join.name.clone();
    let token = playtests.tokens.issue(&join.into(), playtests.server).map_err(|error| anyhow!(error.reason))?;
    // A guest could otherwise log in as this character.
    if playtests.tokens.access != Access::ThisMachine {
        playtests.tokens.names.reserve(&name).await.map_err(|error| anyhow!(error.reason))?;
    }
    let mailbox = Arc::new(Mailbox::default());
    let client = PlaytestClient::new(name, token, playtests.live_content.clone(), mailbox.clone())?;
    let (intents, intent_receiver) = bounded(MESSAGES_PER_S_MAX);
    let (end, mut ended) = oneshot::channel();
    // The client leaves the game when `intents` is dropped.
    thread::Builder::new().name("playtest".into()).spawn(move || drop(end.send(client.run(&intent_receiver))))?;

    let mut unseen_frames = 0;
    let mut sent_at = Instant::now();
    loop {
        tokio::select! {
            request = tab.receive() => match request? {
                TabMessage::Join(_) => bail!("the tab has joined already"),
                TabMessage::Seen => unseen_frames = u32::saturating_sub(unseen_frames, 1),
                // A closed channel is no error here, because `ended` is about to give the reason.
                TabMessage::Play(intent) => {
                    ensure!(!intents.try_send(intent).is_err_and(|it| it.is_full()), "the client has fallen behind");
                }
            },
            delivery = mailbox.take(), if unseen_frames < UNSEEN_FRAMES_MAX => {
                tab.send(&delivery).await?;
                unseen_frames += 1;
                sent_at = Instant::now();
            }
            () = sleep_until(sent_at + STALL_TIME_MAX), if unseen_frames == UNSEEN_FRAMES_MAX => bail!(STALLED),
            outcome = &mut ended => return outcome.context("the client panicked")?,
        }
    }
}

struct Tab {
    socket: WebSocket,
    second_began: Instant,
    messages_this_second: usize,
}

impl Tab {
    async fn receive(&mut self) -> Result<TabMessage> {
        loop {
            let message = self.socket.recv().await.context("the tab has closed")?.map_err(|it| anyhow!("{it}"))?;
            if self.second_began.elapsed() >= Duration::from_secs(1) {
                self.second_began = Instant::now();
                self.messages_this_second = 0;
            }
            self.messages_this_second += 1;
            ensure!(
                self.messages_this_second <= MESSAGES_PER_S_MAX,
                "the tab sent over {MESSAGES_PER_S_MAX} messages in a second"
            );
            if let Message::Text(text) = message {
                return serde_json::from_str(&text).context("the tab's message makes no sense");
            }
        }
    }

    async fn send(&mut self, message: &impl Serialize) -> Result<()> {
        let sending = self.socket.send(Message::text(serde_json::to_string(message)?));
        Ok(timeout(STALL_TIME_MAX, sending).await.ok().context(STALLED)??)
    }

    /// Closing with messages unread would reset the connection, and the tab might never read why it has ended.
    async fn close(mut self) {
        drop(self.socket.send(Message::Close(None)).await);
        for _ in 0..MESSAGES_PER_S_MAX {
            let Some(Ok(_)) = self.socket.recv().await else { break };
        }
    }
}
