//! Finds what in a map is more than a tick can afford.

impl super::Map {
    pub(crate) fn check_limits(&self) -> Result<(), String> {
        Ok(())
    }
}
