//! A character as the store holds it. docs/storage.md describes the format, which every later release has to open.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use tickwright_sim::Character;

use crate::address::Place;

const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Document {
    version: u32,
    /// Where it was. A character that has never played has no space.
    pub space: Option<String>,
    pub instance: Option<String>,
    /// Which copy of an instanced space that was. Its place counts in no other.
    pub copy: Option<u64>,
    /// Its last login, unless it was kicked, and until when that may be resumed, in Unix seconds.
    pub login: Option<u64>,
    #[serde(default)]
    pub resumable_until_s: u64,
    /// In Unix time.
    #[serde(default)]
    pub saved_at_ms: u64,
    /// Where it was before it was sent into an instance.
    pub return_to: Option<Place>,
    pub character: Character,
}

impl Document {
    pub fn new(character: Character) -> Self {
        Self {
            version: VERSION,
            space: None,
            instance: None,
            copy: None,
            login: None,
            resumable_until_s: 0,
            saved_at_ms: 0,
            return_to: None,
            character,
        }
    }

    pub fn read(document: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let Versioned { version } = serde_json::from_str(document)?;
        ensure!(version <= VERSION, "it is of version {version}, and this server knows up to {VERSION}");
        Ok(serde_json::from_str(document)?)
    }

    /// Where it was, unless it has never played.
    pub fn place(&self) -> Option<Place> {
        let (instance, at_cm) = (self.instance.clone(), self.character.at_cm);
        Some(Place { space: self.space.clone()?, instance, copy: self.copy, at_cm })
    }

    /// The character at a Unix time. Of all its timers, only the wait for a respawn runs down while it is away.
    pub fn character_at(&self, now: Duration) -> Character {
        let away_ms = (now.as_millis() as u64).saturating_sub(self.saved_at_ms);
        let respawn_in_ms = self.character.respawn_in_ms.and_then(|wait_ms| wait_ms.checked_sub(away_ms));
        Character { respawn_in_ms, ..self.character.clone() }
    }

    pub fn write(&self) -> String {
        serde_json::to_string(self).expect("its keys are text")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VERSION_1: &str = concat!(
        r#"{"version":1,"space":"dungeon","instance":"party/7","login":9,"resumable_until_s":1798761600,"character":{"#,
        r#""unit":"mage","at_cm":[1250,-300],"health":640,"mana":55,"experience":1200,"points":{"power":3},"#,
        r#""cooldowns_ms":{"blink":4100},"buffs":[{"id":"poisoned","stacks":2,"left_ms":2500,"since_pulse_ms":400,"#,
        r#""shield":null,"is_hostile":true,"caster":{"attr.power":50.0}}],"components":{"gold":{"coins":12}}}}"#,
    );

    #[test]
    fn version_1_opens_whole_and_a_later_one_is_refused() {
        let written = Document::read(VERSION_1).unwrap().write();
        let added = [
            r#""copy":null,"#,
            r#","resources":{}"#,
            r#""saved_at_ms":0,"return_to":null,"#,
            r#","respawn_in_ms":null,"pets":[],"modifiers":{},"last_delivery":0,"unread_goods":[]"#,
        ];
        assert_eq!(added.iter().fold(written, |text, field| text.replace(field, "")), VERSION_1);
        let later = Document::read(&VERSION_1.replace(r#""version":1"#, r#""version":2"#)).unwrap_err();
        assert!(later.to_string().contains("version 2"));
    }
}
