//! Tickwright's client: prediction, interpolation and clock.
