//! One tab's client: a game loop on a thread of its own.

use std::{
    convert::Infallible,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use crossbeam_channel::{Receiver, RecvTimeoutError};
use glam::Vec2;
use serde_json::value::to_raw_value;
use tickwright_client::{Client, Destination, Encrypted, Endpoint, Event, Request, Target};
use tickwright_net::{Conditions, netcode::ConnectToken};
use tickwright_tools::SimulatedSocket;

use super::{
    aim, chat::Chat, event::TabEvent, frame::Frame, intent::Intent, mailbox::Mailbox, tooltip::Tooltip,
    visuals::TimedVisuals,
};
use crate::content::live_content::LiveContent;

const FRAMES_PER_S: u32 = 60;
const TOOLTIPS_INTERVAL: Duration = Duration::from_millis(100);

pub(super) struct PlaytestClient {
    client: Encrypted<Client>,
    socket: SimulatedSocket,
    live_content: Arc<LiveContent>,
    mailbox: Arc<Mailbox>,
    visuals: TimedVisuals,
    cursor_m: Option<Vec2>,
    /// Whether the last cast was at a place, and so follows the cursor until its release.
    is_aiming_by_cursor: bool,
    chat: Chat,
    /// The tooltips that were last sent to the tab.
    tooltips: Vec<Tooltip>,
    tooltips_due: Duration,
    /// The events to send with the next frame.
    events: Vec<TabEvent>,
}

impl PlaytestClient {
    pub fn new(
        name: String,
        token: ConnectToken,
        live_content: Arc<LiveContent>,
        mailbox: Arc<Mailbox>,
    ) -> Result<Self> {
        let mut client = Encrypted::new(Client::default(), token, Duration::ZERO);
        // This client runs in the server's process, so it has nothing to reconnect to.
        client.patience = tickwright_net::netcode::TIMEOUT;
        let socket = SimulatedSocket::open(Destination::Udp(client.server_address()), Conditions::default(), 0)
            .context("cannot open a socket")?;
        Ok(Self {
            client,
            socket,
            live_content,
            mailbox,
            visuals: TimedVisuals::default(),
            cursor_m: None,
            is_aiming_by_cursor: false,
            chat: Chat::new(name),
            tooltips: Vec::new(),
            tooltips_due: Duration::ZERO,
            events: Vec::new(),
        })
    }

    /// Runs until the playtest ends. The error says why it ended.
    pub fn run(mut self, intents: &Receiver<Intent>) -> Result<Infallible> {
        let started = Instant::now();
        let frame_interval = Duration::from_secs(1) / FRAMES_PER_S;
        let mut frame_at = Duration::ZERO;
        loop {
            let now = started.elapsed();
            self.socket.listen(now);
            if now >= frame_at {
                frame_at = now.max(frame_at + frame_interval);
                self.run_frame(now)?;
            }
            let wake_ups = [self.socket.flush(now), self.socket.next_listen(now)];
            match intents.recv_deadline(started + wake_ups.into_iter().flatten().fold(frame_at, Duration::min)) {
                Ok(intent) => self.apply(intent),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => bail!("the tab has closed"),
            }
        }
    }

    fn apply(&mut self, intent: Intent) {
        match intent {
            Intent::Walk(direction) => self.client.walk(direction),
            Intent::WalkTo(point_m) => _ = self.client.go_to(point_m),
            Intent::Cursor(at_m) => self.cursor_m = Some(at_m).filter(|at_m| at_m.is_finite()),
            Intent::Cast(slot) => {
                if let Some((skill, target)) = aim::cast(&self.client, slot, self.cursor_m) {
                    self.is_aiming_by_cursor = matches!(target, Target::Point(_));
                    self.client.cast(skill, target);
                }
            }
            Intent::CastAt(slot, at_m) => {
                if let Some((skill, target)) = aim::cast(&self.client, slot, Some(at_m).filter(|at_m| at_m.is_finite()))
                {
                    self.is_aiming_by_cursor = false;
                    self.client.cast(skill, target);
                }
            }
            Intent::Release(slot) => self.client.skills().get(slot).into_iter().for_each(|&it| self.client.release(it)),
            Intent::Cancel if self.client.casting().is_some() => self.client.cancel(),
            Intent::Cancel => self.client.request(&Request::LetGo),
            Intent::Say(text) => self.events.extend(self.chat.send(text, &mut self.client)),
            Intent::Spend(attribute) => self.client.spend_point(&attribute),
            Intent::Link(link) => self.socket.set_conditions(link.into()),
        }
    }

    fn run_frame(&mut self, now: Duration) -> Result<()> {
        let Self { client, socket, visuals, .. } = self;
        socket.receive(now, |datagram| _ = client.receive(now, datagram));
        // Content that is no longer kept is outdated, and the server is about to announce the new version.
        if let Some(content) = client.session().wanted_content().and_then(|hash| self.live_content.content(hash)) {
            client.begin(&content);
        }
        if let Some((cursor_m, own_m)) = self.cursor_m.zip(client.own().map(|own| own.at_m)) {
            client.face((cursor_m - own_m).to_angle());
            if self.is_aiming_by_cursor {
                client.aim(Target::Point(cursor_m));
            }
        }
        client.update(now, |datagram| socket.send(now, datagram))?;
        visuals.update(client);
        self.events.extend(client.events().iter().filter_map(|event| match event {
            Event::Happened(happening) => TabEvent::of(happening, client),
            Event::Notice(notice) => self.chat.receive(notice),
            _ => None,
        }));
        self.renew_tooltips(now);
        let frame = Frame::of(&self.client, &self.visuals, self.cursor_m);
        self.mailbox.post(to_raw_value(&frame)?, self.events.drain(..))
    }

    /// Tooltips change with the tables, the player's attributes and swapped skills. Only changes are sent.
    fn renew_tooltips(&mut self, now: Duration) {
        if now < self.tooltips_due {
            return;
        }
        self.tooltips_due = now + TOOLTIPS_INTERVAL;
        if let Some(tooltips) = Tooltip::all(&self.client).filter(|tooltips| *tooltips != self.tooltips) {
            self.events.push(TabEvent::Tooltips { skills: tooltips.clone() });
            self.tooltips = tooltips;
        }
    }
}

impl Drop for PlaytestClient {
    fn drop(&mut self) {
        self.client.disconnect(|datagram| self.socket.send_at_once(datagram));
    }
}
