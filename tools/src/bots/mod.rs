//! Many real clients on one thread, for load tests and to populate a game.

mod bot;
mod controller;
mod logins;
mod report;
mod wanderer;

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashMap;
use tickwright_client::{Content, Endpoint, Error, Lobby, Transport};
use tickwright_net::{Conditions, ContentHash, netcode::ConnectToken};

pub(crate) use wanderer::Wanderer;

pub use controller::Behaviour;
pub use report::{CauseReport, Report};
use {
    bot::{Bot, Samples},
    controller::BotController,
    logins::Logins,
};

/// At least this many bots are full clients, and at least one in this many.
const FULL_BOTS_MIN: usize = 60;
const BOTS_PER_FULL_BOT_MAX: usize = 50;
/// At most this many are between logging in and playing, so that none of them waits long enough to time out.
const JOINING_MAX: usize = 512;
/// An overloaded server lets nobody in, for as long as that lasts.
const JOINING_TIME_MAX: Duration = Duration::from_secs(20);
/// Bots that fall due within this of each other are woken together.
const SLEEP_MIN: Duration = Duration::from_millis(1);

/// The bots of one run.
pub struct BotPool {
    lobby: Lobby,
    transport: Transport,
    conditions: Conditions,
    behaviour: Behaviour,
    count: usize,
    logins: Logins,
    content: Option<Content>,
    missing: Option<ContentHash>,
    /// By number.
    members: FxHashMap<usize, Member>,
    /// Full clients jump the queue. Their timing is measured, and must not include a wait behind thousands of others.
    full_wake_ups: WakeUps,
    blind_wake_ups: WakeUps,
    random: Pcg64Mcg,
    started: Instant,
    measured_from: Duration,
    /// Present while measuring, so that bots that run for days do not fill memory.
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
    began_at: Duration,
    has_joined: bool,
    has_ended: bool,
    snapshots_before: u64,
}

impl BotPool {
    /// Begins to log the bots in, by their numbers from 0, on other threads.
    pub fn new(
        lobby: Lobby,
        count: usize,
        (behaviour, transport, conditions): (Behaviour, Transport, Conditions),
        log_in: impl Fn(usize) -> Result<ConnectToken, Error> + Clone + Send + 'static,
    ) -> Self {
        let mut pool = Self {
            logins: Logins::start(&lobby, log_in),
            lobby,
            transport,
            conditions,
            behaviour,
            count: 0,
            content: None,
            missing: None,
            members: FxHashMap::default(),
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
        };
        pool.resize(count);
        pool
    }

    /// How many bots are wanted.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Removes the bots numbered `count` and above. Below that, missing and disconnected bots log in again.
    pub fn resize(&mut self, count: usize) {
        self.count = count;
        for (_, mut member) in self.members.extract_if(|&number, member| number >= count || member.has_ended) {
            member.bot.leave();
            self.joining -= usize::from(!member.has_joined && !member.has_ended);
        }
        for wake_ups in [&mut self.full_wake_ups, &mut self.blind_wake_ups] {
            wake_ups.retain(|&Reverse((_, number))| number < count);
        }
        for number in (0..count).filter(|number| !self.members.contains_key(number)) {
            self.logins.request(number, None);
        }
    }

    /// How many bots have either joined or failed to.
    pub fn settled_count(&self) -> usize {
        self.connected + self.never_joined
    }

    /// Whether any bot is still playing or joining.
    pub fn is_anyone_left(&self) -> bool {
        self.never_joined + self.dropped < self.count
    }

    /// Runs the bots that are due, and then sleeps briefly.
    pub fn poll(&mut self) -> Result<()> {
        let turn_began = self.started.elapsed();
        self.take_logins(turn_began)?;
        while let Some((number, token)) = self.logins.take_resumption() {
            if let (Some(member), Some(token)) = (self.members.get_mut(&number), token) {
                let server = self.lobby.destination(self.transport, token.server_address());
                member.bot.resume(token, server, turn_began);
            }
        }
        while let Some(number) = pop_due(&mut self.blind_wake_ups, turn_began) {
            self.wake(number)?;
            // Only one full client for each blind one, or the full clients could starve the rest.
            pop_due(&mut self.full_wake_ups, self.started.elapsed()).map(|number| self.wake(number)).transpose()?;
        }
        while let Some(number) = pop_due(&mut self.full_wake_ups, turn_began) {
            self.wake(number)?;
        }
        thread::sleep(SLEEP_MIN.saturating_sub(self.started.elapsed() - turn_began));
        Ok(())
    }

    fn take_logins(&mut self, now: Duration) -> Result<()> {
        while self.joining < JOINING_MAX
            && let Some((number, login)) = self.logins.take_login()
        {
            if number >= self.count {
                continue;
            }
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
            let controller = BotController::new(is_full, self.behaviour);
            let server = self.lobby.destination(self.transport, token.server_address());
            let bot = Bot::new(controller, token, server, self.conditions, number as u64, now)
                .with_context(|| format!("cannot open a socket for bot {number}; each needs a file and a port"))?;
            let wake_ups = if is_full { &mut self.full_wake_ups } else { &mut self.blind_wake_ups };
            wake_ups.push(Reverse((now, number)));
            self.members.insert(
                number,
                Member { bot, began_at: now, has_joined: false, has_ended: false, snapshots_before: 0 },
            );
            self.joining += 1;
        }
        Ok(())
    }

    fn wake(&mut self, number: usize) -> Result<()> {
        let Member { bot, began_at, has_joined, has_ended, .. } =
            self.members.get_mut(&number).expect("only members are due");
        if !self.logins.is_awaiting(number)
            && let Some(pass) = bot.client.take_pass(self.started.elapsed())
        {
            self.logins.request(number, Some(pass));
        }
        if let Some(hash) = bot.client.session().wanted_content() {
            // All bots share one download. Refused content is outdated, and a new version is about to be announced.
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
        let now = self.started.elapsed();
        let outcome = if !*has_joined && now > *began_at + JOINING_TIME_MAX {
            bot.leave();
            Err(format!("it was not let in within {} s; the server may be overloaded", JOINING_TIME_MAX.as_secs()))
        } else {
            bot.wake(now, &mut self.random, self.samples.as_mut()).map_err(|error| error.to_string())
        };
        match outcome {
            Ok(next) => {
                let wake_ups =
                    if bot.client.full().is_some() { &mut self.full_wake_ups } else { &mut self.blind_wake_ups };
                wake_ups.push(Reverse((next, number)));
                if !*has_joined && bot.client.session().is_playing() {
                    *has_joined = true;
                    self.joining -= 1;
                    self.connected += 1;
                }
            }
            Err(cause) => {
                *self.failures.entry(cause).or_default() += 1;
                *has_ended = true;
                if *has_joined {
                    self.dropped += 1;
                } else {
                    self.joining -= 1;
                    self.never_joined += 1;
                }
            }
        }
        Ok(())
    }
}

fn pop_due(wake_ups: &mut WakeUps, now: Duration) -> Option<usize> {
    wake_ups.peek().filter(|Reverse((due, _))| *due <= now)?;
    wake_ups.pop().map(|Reverse((_, number))| number)
}

impl Drop for BotPool {
    fn drop(&mut self) {
        self.members.values_mut().for_each(|member| member.bot.leave());
    }
}
