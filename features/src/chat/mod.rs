//! Chat: nearby, to a party, to a group, to one player or to everyone, within limits on length and rate.

use std::{collections::BTreeMap, time::Duration};

use bevy_ecs::{prelude::*, system::SystemParam};
use serde::{Deserialize, Serialize};
use tickwright_net::wire::{Channel, Notice, Request};
use tickwright_server::{
    App, Rate, RateLimiter,
    realm::{Groups, Players, RealmOrders, Requested, To},
    text::chat_line,
};
use tickwright_sim::Clock;

const NEARBY_CM: u32 = 2500;
const LINES: Rate = Rate { interval: Duration::from_secs(1), burst: 5 };
/// For everyone together, since each line costs a datagram to every player.
const WORLD_LINES: Rate = Rate { interval: Duration::from_millis(200), burst: 10 };
const FORGETTING_INTERVAL_MS: u32 = 10_000;

/// Passes on what players say.
pub fn chat<D>(app: App<D>) -> App<D> {
    app.realm(|realm| realm.resource::<Limiters>().on(say).every(FORGETTING_INTERVAL_MS, forget_quiet_speakers))
}

#[derive(Resource, Default, Serialize, Deserialize)]
struct Limiters {
    by_speaker: BTreeMap<String, RateLimiter>,
    world: RateLimiter,
}

#[derive(SystemParam)]
struct Chat<'w> {
    limiters: ResMut<'w, Limiters>,
    players: Res<'w, Players>,
    groups: Res<'w, Groups>,
    clock: Res<'w, Clock>,
}

fn say(In(Requested { from, request }): In<Requested>, mut chat: Chat, mut orders: RealmOrders) {
    let Request::Say { channel, text } = request else { return };
    match chat.accept(&from, &channel, &text) {
        Ok((listeners, text)) => {
            let line = Notice::Chat { channel, from, text };
            listeners.into_iter().for_each(|to| orders.notify(to, line.clone()));
        }
        Err(why) => orders.notify(&from, Notice::Refused(why)),
    }
}

impl Chat<'_> {
    /// Gives who hears a line, and the line as they see it.
    fn accept(&mut self, from: &str, channel: &Channel, text: &str) -> Result<(Vec<To>, String), String> {
        let (text, now) = (chat_line(text)?, self.clock.time());
        if !self.limiters.by_speaker.entry(from.into()).or_default().spend(LINES, now) {
            return Err("you are talking too fast".into());
        }
        if *channel == Channel::World && !self.limiters.world.spend(WORLD_LINES, now) {
            return Err("too many are talking to the world".into());
        }
        Ok((self.listeners(from, channel)?, text))
    }

    fn listeners(&self, from: &str, channel: &Channel) -> Result<Vec<To>, &'static str> {
        Ok(match channel {
            Channel::Nearby => vec![To::Near { name: from.into(), reach_cm: NEARBY_CM }],
            Channel::Party => vec![To::Group(self.groups.party_of(from).ok_or("you are in no party")?.into())],
            Channel::World => vec![To::Everyone],
            Channel::Whisper(to) if to == from => vec![from.into()],
            Channel::Whisper(to) if self.players.is_connected(to) => vec![from.into(), to.into()],
            Channel::Whisper(_) => return Err("nobody of that name is playing"),
            Channel::Group(group) if self.groups.of(from).any(|own| own == group) => vec![To::Group(group.clone())],
            Channel::Group(_) => return Err("you are not in that group"),
        })
    }
}

fn forget_quiet_speakers(mut limiters: ResMut<Limiters>, clock: Res<Clock>) {
    limiters.by_speaker.retain(|_, limiter| !limiter.is_rested(clock.time()));
}
