//! Tells an object whose class is misspelt or forgotten from one that is another program's.

use super::marker::{Class, labelled_place};
use crate::files::maps::tiled::document::Object;
use crate::files::names::{is_typo, quoted};
use crate::files::problem::Problem;

/// The properties that only one class reads.
const OWN_PROPERTIES: &[(Class, &[&str])] = &[
    (Class::Camp, &["unit", "count", "patrol"]),
    (Class::Portal, &["to", "at"]),
    (Class::Gate, &["open", "open_ms", "closed_ms", "trigger", "guards"]),
];

/// The properties that together show which class an object without one was meant to have.
const IDENTIFYING_PROPERTIES: &[(Class, &[&str])] =
    &[(Class::Camp, &["unit", "count"]), (Class::Portal, &["to"]), (Class::Gate, &["guards"])];

/// Each is one typo away from one of our classes, but a `grate` may really be `open`, and a `lamp` have a `count`.
const ORDINARY_WORDS: &[&str] = &[
    "agate", "amp", "cam", "came", "camo", "cap", "carp", "champ", "clamp", "comp", "cramp", "damp", "date", "fate",
    "gale", "game", "gape", "gave", "gaze", "grate", "hate", "lamp", "late", "mate", "mortal", "postal", "ramp",
    "rate", "scamp", "smart", "star", "stare", "stark", "stars", "stat", "tart", "vamp",
];

/// Fails for an object that was plainly meant to have one of our classes, and lacks it.
pub fn check_class(object: &Object, class_name: &str) -> Result<(), Problem> {
    let message = match Class::of(class_name) {
        Class::None => forgotten_class(object).map(|(class, properties)| {
            let properties = properties.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(" and ");
            format!("has {properties} but no class; give it the class `{}`, or one of your own", class.word())
        }),
        Class::Other => misspelt(object, class_name)
            .map(|class| format!("unknown class {}; did you mean `{}`?", quoted(class_name), class.word())),
        _ => None,
    };
    message.map_or(Ok(()), |message| Err(labelled_place(object, "object").problem(message)))
}

fn forgotten_class(object: &Object) -> Option<(Class, &'static [&'static str])> {
    IDENTIFYING_PROPERTIES.iter().copied().find(|(_, names)| names.iter().all(|name| has(object, name)))
}

fn misspelt(object: &Object, class_name: &str) -> Option<Class> {
    let is_near = |class: Class| {
        is_typo(class_name, class.word()) && !ORDINARY_WORDS.iter().any(|word| word.eq_ignore_ascii_case(class_name))
    };
    if is_near(Class::Start) {
        // A start needs no property. But letters that are only swapped, dropped or doubled seldom make another word.
        let has_its_letters = class_name.chars().all(|c| Class::Start.word().contains(c.to_ascii_lowercase()));
        return (has_its_letters || has(object, "team")).then_some(Class::Start);
    }
    let &(class, names) = OWN_PROPERTIES.iter().find(|&&(class, _)| is_near(class))?;
    names.iter().any(|name| has(object, name)).then_some(class)
}

fn has(object: &Object, property: &str) -> bool {
    object.properties.filled(property).next().is_some()
}
