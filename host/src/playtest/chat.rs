//! What a line typed in the playtest's chat box asks for, and the server's answers as lines to show.

use std::collections::VecDeque;

use tickwright_client::{Channel, Client, Notice, Request};

use super::{event::TabEvent, frame::name_of};

const HELP: &str =
    "try /party TEXT, /world TEXT, /whisper NAME TEXT, /invite NAME, /accept NAME, /expel NAME or /leave";

pub(super) struct Chat {
    own_name: String,
    /// The server answers in order, so a refusal belongs to the oldest request here.
    unanswered: VecDeque<(Request, String)>,
}

impl Chat {
    pub fn new(own_name: String) -> Self {
        Self { own_name, unanswered: VecDeque::new() }
    }

    /// Sends what a line asks for, or says why it cannot.
    pub fn send(&mut self, line: String, client: &mut Client) -> Option<TabEvent> {
        if line.trim().eq_ignore_ascii_case("/help") {
            return Some(TabEvent::Line { tone: "", text: HELP.into() });
        }
        match parse(&line, client) {
            Ok(request) => {
                client.request(&request);
                self.unanswered.push_back((request, line));
                None
            }
            Err(why) => Some(TabEvent::Unsent { line, why: why.into() }),
        }
    }

    /// What to show of a notice from the server. A line that was refused goes back to the tab for editing.
    pub fn receive(&mut self, notice: &Notice) -> Option<TabEvent> {
        if let Notice::Refused(why) = notice
            && let Some((_, line)) = self.unanswered.pop_front()
        {
            return Some(TabEvent::Unsent { line, why: why.clone() });
        }
        if let Some(answered) = self.unanswered.iter().position(|(request, _)| self.is_answer_to(notice, request)) {
            self.unanswered.drain(..=answered);
        }
        describe(notice)
    }

    fn is_answer_to(&self, notice: &Notice, request: &Request) -> bool {
        match (notice, request) {
            (Notice::Chat { from, .. }, Request::Say { .. }) => *from == self.own_name,
            (Notice::Chat { channel: Channel::Party, from, .. }, Request::Invite(_)) => from.is_empty(),
            (Notice::Party(_), Request::Accept(_) | Request::Expel(_) | Request::LeaveParty) => true,
            _ => false,
        }
    }
}

/// A name may have spaces only if its player is in view or in the party. Any other name ends at the first space.
fn parse(line: &str, client: &Client) -> Result<Request, &'static str> {
    let say = |channel, text: &str| Request::Say { channel, text: text.into() };
    let Some(command) = line.trim().strip_prefix('/') else { return Ok(say(Channel::Nearby, line)) };
    let (verb, rest) = command.split_once(' ').map_or((command, ""), |(verb, rest)| (verb, rest.trim()));
    Ok(match &*verb.to_lowercase() {
        "party" | "p" => say(Channel::Party, rest),
        "world" => say(Channel::World, rest),
        "whisper" | "w" => {
            let known = client.units().map(name_of).chain(client.party().iter().cloned());
            let longest = known
                .filter(|name| rest.strip_prefix(name).is_some_and(|text| text.starts_with(' ')))
                .max_by_key(String::len);
            let (name, text) = rest.split_at(longest.map(|name| name.len()).or(rest.find(' ')).ok_or(HELP)?);
            say(Channel::Whisper(name.into()), text)
        }
        "invite" => Request::Invite(rest.into()),
        "accept" => Request::Accept(rest.into()),
        "expel" => Request::Expel(rest.into()),
        // The server would not answer.
        "leave" if client.party().is_empty() => return Err("you are in no party"),
        "leave" => Request::LeaveParty,
        _ => return Err(HELP),
    })
}

fn describe(notice: &Notice) -> Option<TabEvent> {
    let (tone, text) = match notice {
        Notice::Chat { channel, from, text } => {
            let (tone, place) = match channel {
                Channel::Nearby => ("ink", String::new()),
                Channel::Party => ("party", "[party] ".into()),
                Channel::World => ("ink", "[world] ".into()),
                Channel::Whisper(to) => ("whisper", format!("[to {to}] ")),
                Channel::Group(group) => ("ink", format!("[{group}] ")),
            };
            // The server and the game's backend speak without a name.
            (tone, if from.is_empty() { format!("{place}{text}") } else { format!("{place}{from}: {text}") })
        }
        Notice::Invited(host) => return Some(TabEvent::Invited { host: host.clone() }),
        Notice::Party(names) if names.is_empty() => ("", "You are in no party".into()),
        Notice::Party(names) => ("good", format!("Your party: {}", names.join(", "))),
        Notice::Refused(why) | Notice::Waiting(why) => ("warn", why.clone()),
        _ => return None,
    };
    Some(TabEvent::Line { tone, text })
}
