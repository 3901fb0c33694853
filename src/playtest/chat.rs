//! What a line typed in the playtest's chat box asks for, and the server's notices as lines to show.

use tickwright_client::{Channel, Client, Notice, Request};

const HELP: &str =
    "try /party TEXT, /world TEXT, /whisper NAME TEXT, /invite NAME, /accept NAME, /expel NAME or /leave";

/// A name with spaces is found among the units in view and the party; any other ends at the first space.
pub(super) fn parse(line: &str, client: &Client) -> Result<Request, String> {
    let say = |channel, text: &str| Request::Say { channel, text: text.into() };
    let Some(command) = line.trim().strip_prefix('/') else { return Ok(say(Channel::Nearby, line)) };
    let (verb, rest) = command.split_once(' ').map_or((command, ""), |(verb, rest)| (verb, rest.trim()));
    Ok(match &*verb.to_lowercase() {
        "party" | "p" => say(Channel::Party, rest),
        "world" => say(Channel::World, rest),
        "whisper" | "w" => {
            let known = client.units().map(super::frame::name_of).chain(client.party().iter().cloned());
            let longest = known
                .filter(|name| rest.strip_prefix(name).is_some_and(|text| text.starts_with(' ')))
                .max_by_key(String::len);
            let (name, text) = rest.split_at(longest.map(|name| name.len()).or(rest.find(' ')).ok_or(HELP)?);
            say(Channel::Whisper(name.into()), text)
        }
        "invite" => Request::Invite(rest.into()),
        "accept" => Request::Accept(rest.into()),
        "expel" => Request::Expel(rest.into()),
        "leave" => Request::LeaveParty,
        _ => return Err(HELP.into()),
    })
}

/// The tone and the text.
pub(super) fn describe(notice: &Notice) -> Option<(&'static str, String)> {
    Some(match notice {
        Notice::Chat { channel, from, text } => {
            let place = match channel {
                Channel::Nearby => String::new(),
                Channel::Party => "[party] ".into(),
                Channel::World => "[world] ".into(),
                Channel::Whisper(to) => format!("[to {to}] "),
                Channel::Group(group) => format!("[{group}] "),
            };
            ("ink", format!("{place}{from}: {text}"))
        }
        Notice::Invited(host) => ("good", format!("{host} invites you to a party: /accept {host}")),
        Notice::Party(names) if names.is_empty() => ("", "You are in no party".into()),
        Notice::Party(names) => ("good", format!("Your party: {}", names.join(", "))),
        Notice::Refused(why) | Notice::Waiting(why) => ("warn", why.clone()),
        _ => return None,
    })
}
