//! Many real clients on one thread, for load tests and for company.

mod bot;
mod brain;
mod report;
mod wanderer;

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use crossbeam_channel::{Receiver, Sender, bounded, unbounded};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use tickwright_client::{Content, Endpoint, Error, Lobby, Transport};
use tickwright_net::{Conditions, ContentHash, Pass, netcode::ConnectToken};

pub(crate) use wanderer::Wanderer;

pub(crate) use brain::Behaviour;
pub(crate) use report::{CauseReport, Report};
use {
    bot::{Bot, Samples},
    brain::Brain,
};

/// At least this many bots are full clients, and at least one in this many.
const FULL_BOTS_MIN: usize = 60;
const BOTS_PER_FULL_BOT_MAX: usize = 50;
/// A login waits for the database, which commits many at once.
const LOGIN_THREADS: usize = 32;
/// At most this many are between logging in and playing, so that none of them waits long enough to time out.
const JOINING_MAX: usize = 512;
/// Bots that fall due within this of each other are woken together.
const SLEEP_MIN: Duration = Duration::from_millis(1);

/// The bots of one run.
pub(crate) struct Swarm {
    lobby: Lobby,
    transport: Transport,
    conditions: Conditions,
    behaviour: Behaviour,
    count: usize,
    logins: Receiver<(usize, Result<ConnectToken, Error>)>,
    /// By member: passes on their way to the threads that log in, and the tokens that come back.
    passes: Sender<(usize, Pass)>,
    resumptions: Receiver<(usize, Option<ConnectToken>)>,
    content: Option<Content>,
    missing: Option<ContentHash>,
    members: Vec<Member>,
    /// Full clients jump the queue. Their timing is measured, and must not include a wait behind thousands of others.
    full_wake_ups: WakeUps,
    blind_wake_ups: WakeUps,
    random: Pcg64Mcg,
    started: Instant,
    measured_from: Duration,
    /// Present while measuring, so that bots who only keep company do not fill memory.
    samples: Option<Samples>,
    joining: usize,
    connected: usize,
    dropped: usize,
    never_joined: usize,
    failures: BTreeMap<String, usize>,
}

/// When each member is due, the earliest first.
type WakeUps = BinaryHeap<Reverse<(Duration, usize)>>;

struct Member {
    bot: Bot,
    has_joined: bool,
    has_ended: bool,
    is_asking: bool,
    snapshots_before: u64,
}

impl Swarm {
    /// Begins to log the bots in, by their numbers from 0, on other threads.
    pub fn new(
        lobby: Lobby,
        count: usize,
        (behaviour, transport, conditions): (Behaviour, Transport, Conditions),
        log_in: impl Fn(usize) -> Result<ConnectToken, Error> + Clone + Send + 'static,
    ) -> Self {
        let (sender, logins) = bounded(LOGIN_THREADS * 2);
        // Each member has one place in these at most.
        let ((passes, shown), (answer, resumptions)) = (unbounded::<(usize, Pass)>(), unbounded());
        for first in 0..LOGIN_THREADS {
            let (sender, log_in, lobby, shown, answer) =
                (sender.clone(), log_in.clone(), lobby.clone(), shown.clone(), answer.clone());
            let mut numbers = (first..count).step_by(LOGIN_THREADS);
            thread::spawn(move || {
                numbers.all(|number| sender.send((number, log_in(number))).is_ok())
                    && shown.iter().all(|(member, pass)| answer.send((member, lobby.resume_token(&pass).ok())).is_ok())
            });
        }
        Self {
            lobby,
            transport,
            conditions,
            behaviour,
            count,
            logins,
            passes,
            resumptions,
            content: None,
            missing: None,
            members: Vec::new(),
            full_wake_ups: WakeUps::new(),
            blind_wake_ups: WakeUps::new(),
            random: Pcg64Mcg::seed_from_u64(count as u64),
            started: Instant::now(),
            measured_from: Duration::ZERO,
            samples: None,
            joining: 0,
            connected: 0,
            dropped: 0,
            never_joined: 0,
            failures: BTreeMap::new(),
        }
    }

    /// How many bots have either joined or failed to.
    pub fn settled_count(&self) -> usize {
        self.connected + self.never_joined
    }

    pub fn is_anyone_left(&self) -> bool {
        self.never_joined + self.dropped < self.count
    }

    /// Runs whoever is due, and then sleeps a moment.
    pub fn turn(&mut self) -> Result<()> {
        let turn_began = self.started.elapsed();
        self.take_logins(turn_began)?;
        for (index, token) in self.resumptions.try_iter() {
            self.members[index].is_asking = false;
            if let Some(token) = token {
                let server = self.lobby.destination(self.transport, token.server_address());
                self.members[index].bot.resume(token, server, turn_began);
            }
        }
        while let Some(index) = pop_due(&mut self.blind_wake_ups, turn_began) {
            self.wake(index)?;
            // No more than one, or a crowd's full clients could starve the rest.
            pop_due(&mut self.full_wake_ups, self.started.elapsed()).map(|index| self.wake(index)).transpose()?;
        }
        while let Some(index) = pop_due(&mut self.full_wake_ups, turn_began) {
            self.wake(index)?;
        }
        thread::sleep(SLEEP_MIN.saturating_sub(self.started.elapsed() - turn_began));
        Ok(())
    }

    fn take_logins(&mut self, now: Duration) -> Result<()> {
        while self.joining < JOINING_MAX
            && let Ok((number, login)) = self.logins.try_recv()
        {
            let token = match login {
                Ok(token) => token,
                // The first login says whether there is a server at all.
                Err(error) if self.members.is_empty() && !matches!(error, Error::Refused(_)) => {
                    return Err(error.into());
                }
                Err(error) => {
                    self.never_joined += 1;
                    *self.failures.entry(error.to_string()).or_default() += 1;
                    continue;
                }
            };
            let is_full = number % (self.count / FULL_BOTS_MIN).clamp(1, BOTS_PER_FULL_BOT_MAX) == 0;
            let brain = Brain::new(is_full, self.behaviour);
            let server = self.lobby.destination(self.transport, token.server_address());
            let bot = Bot::new(brain, token, server, self.conditions, number as u64, now)
                .with_context(|| format!("cannot open a socket for bot {number}; each needs a file and a port"))?;
            let wake_ups = if is_full { &mut self.full_wake_ups } else { &mut self.blind_wake_ups };
            wake_ups.push(Reverse((now, self.members.len())));
            self.members.push(Member {
                bot,
                has_joined: false,
                has_ended: false,
                is_asking: false,
                snapshots_before: 0,
            });
            self.joining += 1;
        }
        Ok(())
    }

    fn wake(&mut self, index: usize) -> Result<()> {
        let Member { bot, has_joined, has_ended, is_asking, .. } = &mut self.members[index];
        if let Some(pass) = (!*is_asking).then(|| bot.client.take_pass(self.started.elapsed())).flatten() {
            *is_asking = self.passes.send((index, pass)).is_ok();
        }
        if let Some(hash) = bot.client.session().wanted_content() {
            // They share one download. One that fails has been outdated, and the bot is about to hear so.
            if self.content.as_ref().is_none_or(|content| content.hash != hash) && self.missing != Some(hash) {
                match self.lobby.content(hash) {
                    Ok(content) => self.content = Some(content),
                    Err(Error::Refused(_)) => self.missing = Some(hash),
                    // The server may be on its way back up.
                    Err(Error::Unreachable(_)) if *has_joined => {}
                    Err(error) => return Err(error.into()),
                }
            }
            self.content.iter().for_each(|content| bot.begin(content, self.random.random()));
        }
        match bot.wake(self.started.elapsed(), &mut self.random, self.samples.as_mut()) {
            Ok(next) => {
                let wake_ups =
                    if bot.client.full().is_some() { &mut self.full_wake_ups } else { &mut self.blind_wake_ups };
                wake_ups.push(Reverse((next, index)));
                if !*has_joined && bot.client.session().is_playing() {
                    (*has_joined, self.joining, self.connected) = (true, self.joining - 1, self.connected + 1);
                }
            }
            Err(error) => {
                *self.failures.entry(error.to_string()).or_default() += 1;
                *has_ended = true;
                if *has_joined {
                    self.dropped += 1;
                } else {
                    (self.joining, self.never_joined) = (self.joining - 1, self.never_joined + 1);
                }
            }
        }
        Ok(())
    }
}

fn pop_due(wake_ups: &mut WakeUps, now: Duration) -> Option<usize> {
    wake_ups.peek().filter(|Reverse((due, _))| *due <= now)?;
    wake_ups.pop().map(|Reverse((_, index))| index)
}

impl Drop for Swarm {
    fn drop(&mut self) {
        self.members.iter_mut().for_each(|member| member.bot.leave());
    }
}
