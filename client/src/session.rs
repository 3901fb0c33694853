//! The conversation with the server, apart from what snapshots show.

use std::{collections::VecDeque, time::Duration};

use tickwright_net::{Content, ContentHash, Mailbox, Pass, wire::*};
use tickwright_sim::{Input, Tick};

use crate::{Error, clock::GameClock, steps::Steps};

/// With no step to send, a client still speaks this often.
const REPEAT_INTERVAL: Duration = Duration::from_millis(50);
/// Over a few seconds' worth. An echo of an older packet says nothing about the link as it is now.
const STAMPS_MAX: usize = 512;

/// One end of a session, as its transport sees it. Time is any steady clock's.
pub trait Endpoint {
    /// Takes in a payload from the server.
    fn receive(&mut self, now: Duration, payload: &[u8]);

    /// Advances to `now`, and hands `send` any payloads that are due. Call it once a frame, after receiving.
    fn update(&mut self, now: Duration, send: impl FnMut(&[u8]));

    /// Supplies the content that [`Session::wanted_content`] names.
    fn begin(&mut self, content: &Content);

    /// Forgets the session, to begin it again on a new connection.
    fn restart(&mut self);

    /// The state of the session.
    fn session(&self) -> &Session;
}

/// A client without a view: it sends inputs on time and confirms snapshots, but reads only their headers.
///
/// That is all that a load test needs. [`Client`](crate::Client) adds the view.
pub struct Session {
    /// What the player wants. It holds until it is changed, except for its order, which is given once.
    pub input: Input,
    protocol: u32,
    welcome: Option<Welcome>,
    /// With its tick rate.
    content: Option<(ContentHash, u32)>,
    /// The newest welcome that began a visit, once its content has come.
    pub(crate) visit: Option<Welcome>,
    pub(crate) mailbox: Mailbox,
    /// Those for the game, which [`Client`](crate::Client) takes.
    pub(crate) notices: Vec<Notice>,
    pub(crate) clock: GameClock,
    /// Present once the content has come.
    pub(crate) steps: Option<Steps>,
    ending: Option<Error>,
    interruption: Option<String>,
    pass: Option<Pass>,
    waiting: Option<String>,
    pub(crate) party: Vec<String>,
    acks: Acks,
    newest_tick: Option<Tick>,
    snapshot_count: u64,
    /// When each recent packet was sent. The last has the stamp before `next_stamp`.
    sent_at: VecDeque<Duration>,
    next_stamp: u16,
    round_trip: Option<Duration>,
    repeat_at: Duration,
    payload: Vec<u8>,
}

impl Default for Session {
    fn default() -> Self {
        Self::speaking(PROTOCOL_VERSION)
    }
}

impl Session {
    /// A session that claims another protocol version, to see how a server refuses it.
    pub fn speaking(protocol: u32) -> Self {
        Self {
            input: Input::default(),
            protocol,
            welcome: None,
            content: None,
            visit: None,
            mailbox: Mailbox::default(),
            notices: Vec::new(),
            clock: GameClock::default(),
            steps: None,
            ending: None,
            interruption: None,
            pass: None,
            waiting: None,
            party: Vec::new(),
            acks: Acks::default(),
            newest_tick: None,
            snapshot_count: 0,
            sent_at: VecDeque::new(),
            next_stamp: FIRST_SEQUENCE as u16,
            round_trip: None,
            repeat_at: Duration::ZERO,
            payload: Vec::new(),
        }
    }

    /// The content to fetch and [`begin`](Endpoint::begin) with: on joining, and after each reload.
    pub fn wanted_content(&self) -> Option<ContentHash> {
        self.welcome
            .map(|welcome| welcome.content)
            .filter(|&wanted| self.content.is_none_or(|(hash, _)| hash != wanted))
    }

    /// Whether the player has a unit, and inputs are moving it.
    pub fn is_playing(&self) -> bool {
        self.ending.is_none() && self.steps.as_ref().is_some_and(|steps| steps.time().is_some())
    }

    /// Why the session is over, if it is.
    pub fn ending(&self) -> Option<&Error> {
        self.ending.as_ref()
    }

    /// Why the server has ended the session for now, if it has said that the cause may pass.
    pub fn interruption(&self) -> Option<&str> {
        self.interruption.as_deref()
    }

    /// Why the player has not been let in yet, if the server has said.
    pub fn waiting(&self) -> Option<&str> {
        self.waiting.as_deref().filter(|_| !self.is_playing())
    }

    /// The means to resume the session, once the server has given them.
    pub fn pass(&self) -> Option<&Pass> {
        self.pass.as_ref()
    }

    /// The tick of the newest snapshot.
    pub fn tick(&self) -> Option<Tick> {
        self.newest_tick
    }

    /// The number of the newest step taken, which is the tick that it is meant for.
    pub fn newest_step(&self) -> Tick {
        self.steps.as_ref().map_or(0, Steps::newest)
    }

    /// For how many ticks a snapshot has come.
    pub fn snapshot_count(&self) -> u64 {
        self.snapshot_count
    }

    /// The smoothed round trip, without the time that the server held each packet.
    pub fn round_trip(&self) -> Option<Duration> {
        self.round_trip
    }

    /// For each step that the last datagram answered, the time from taking it to that answer.
    pub fn feedback(&self) -> &[Duration] {
        self.steps.as_ref().map_or(&[], |steps| &steps.feedback)
    }

    /// How fast the game is running: 1, unless the console has slowed or paused it.
    pub fn pace(&self) -> f32 {
        self.clock.pace()
    }

    pub(crate) fn end(&mut self, why: Error) {
        self.ending.get_or_insert(why);
    }

    /// Handles a payload. A snapshot is confirmed, and its header returned, only if `apply` accepts the rest of it.
    pub(crate) fn receive_with(
        &mut self,
        now: Duration,
        payload: &[u8],
        apply: impl FnOnce(&SnapshotHeader, &mut BitReader) -> Result<(), Malformed>,
    ) -> Option<SnapshotHeader> {
        self.steps.iter_mut().for_each(|steps| steps.feedback.clear());
        match ServerControl::read(payload).ok()? {
            Some(ServerControl::Farewell { reason }) => self.end(Error::Refused(reason)),
            Some(ServerControl::Interrupted { reason }) => self.interruption = Some(reason),
            Some(ServerControl::Reliable(packet)) => {
                self.mailbox
                    .receive(now, packet)
                    .filter_map(|it| it.open().ok())
                    .for_each(|it| self.take_notice(now, it));
            }
            None => {
                let welcome = self.visit?;
                let near_tick = self.newest_tick.unwrap_or_default().max(welcome.tick);
                let reader = &mut BitReader::new(payload);
                let header = SnapshotHeader::read(reader, near_tick, self.acks.newest).ok()?;
                let is_news = Some(header.tick) >= self.newest_tick && !self.acks.contains(header.sequence);
                if header.visit == welcome.visit && is_news && apply(&header, reader).is_ok() {
                    self.confirm(self.clock.time(now), &header);
                    return Some(header);
                }
            }
        }
        None
    }

    fn take_notice(&mut self, now: Duration, notice: Notice) {
        match notice {
            Notice::Welcome(welcome) => {
                if self.welcome.replace(welcome).is_some_and(|earlier| earlier.visit != welcome.visit) {
                    (self.visit, self.acks) = (None, Acks::default());
                    self.steps.iter_mut().for_each(Steps::change_space);
                    self.input = self.input.in_another_space();
                }
                self.begin_visit();
            }
            Notice::Pace(pace) => self.clock.set_pace(now, pace),
            Notice::Stepped(time) => self.clock.skip(time),
            Notice::Pass(pass) => self.pass = Some(pass),
            notice => {
                match &notice {
                    Notice::Waiting(reason) => self.waiting = Some(reason.clone()),
                    Notice::Party(names) => self.party.clone_from(names),
                    _ => {}
                }
                self.notices.push(notice);
            }
        }
    }

    fn begin_visit(&mut self) {
        if let (None, Some(welcome), Some((hash, tick_hz))) = (self.visit, self.welcome, self.content)
            && welcome.content == hash
        {
            self.visit = Some(welcome);
            self.steps.get_or_insert_with(|| Steps::new(tick_hz));
            self.repeat_at = Duration::ZERO;
        }
    }

    fn confirm(&mut self, now: Duration, header: &SnapshotHeader) {
        let Some(steps) = &mut self.steps else { return };
        self.acks.insert(header.sequence);
        steps.answer(now, header);
        if self.newest_tick.replace(header.tick) == Some(header.tick) {
            return;
        }
        self.snapshot_count += 1;
        if let Some(Echo { stamp, held }) = header.echo
            && let Some(index) = self.sent_at.len().checked_sub(self.next_stamp.wrapping_sub(stamp).into())
            && let Some(sent_at) = self.sent_at.drain(..self.sent_at.len().min(index + 1)).nth(index)
        {
            steps.measure(sent_at, header.tick, held);
            if self.clock.pace() > 0.0 {
                let sample = now.saturating_sub(sent_at + held).div_f32(self.clock.pace());
                self.round_trip = Some(self.round_trip.map_or(sample, |smoothed| (smoothed * 7 + sample) / 8));
            }
        }
    }
}

impl Endpoint for Session {
    fn receive(&mut self, now: Duration, payload: &[u8]) {
        self.receive_with(now, payload, |_, _| Ok(()));
        self.notices.clear();
    }

    fn update(&mut self, now: Duration, mut send: impl FnMut(&[u8])) {
        if self.ending.is_some() {
            return;
        }
        if let Some(packet) = self.mailbox.take_packet(now) {
            self.payload.clear();
            ClientControl::Reliable(packet).write(&mut self.payload);
            send(&self.payload);
        }
        let has_stepped = self.steps.as_mut().is_some_and(|steps| {
            let newest = steps.newest();
            steps.take(self.clock.time(now), &mut self.input);
            steps.newest() > newest
        });
        if !has_stepped && now < self.repeat_at {
            return;
        }
        self.payload.clear();
        match (self.welcome, &self.steps) {
            (None, _) => ClientControl::Hello { protocol: self.protocol }.write(&mut self.payload),
            (Some(_), None) => return,
            (Some(Welcome { visit, .. }), Some(steps)) => {
                let round_trip = self.round_trip.unwrap_or_default().div_duration_f32(InputHeader::ROUND_TRIP_UNIT);
                let (round_trip, first_step) = (round_trip.round() as u16, steps.last_received() + 1);
                let header = InputHeader { visit, stamp: self.next_stamp, round_trip, acks: self.acks, first_step };
                header.write(steps.after(steps.last_received()), &mut self.payload);
                self.next_stamp = self.next_stamp.wrapping_add(1);
                if self.sent_at.len() == STAMPS_MAX {
                    self.sent_at.pop_front();
                }
                self.sent_at.push_back(self.clock.time(now));
            }
        }
        self.repeat_at = now + REPEAT_INTERVAL;
        send(&self.payload);
    }

    fn begin(&mut self, content: &Content) {
        self.content = Some((content.hash, content.game.settings.tick_hz));
        self.begin_visit();
    }

    fn restart(&mut self) {
        let (input, pass) = (self.input.in_another_space(), self.pass.take());
        let Self { content, snapshot_count, protocol, .. } = *self;
        let mut notices = std::mem::take(&mut self.notices);
        // Sending them again could do twice what the server has done already.
        if self.mailbox.backlog_bytes() > 0 {
            notices.push(Notice::Refused("the connection was lost, so what you last sent may not have arrived".into()));
        }
        *self = Self { input, pass, content, snapshot_count, notices, ..Self::speaking(protocol) };
    }

    fn session(&self) -> &Session {
        self
    }
}
