//! Ticks as tracing spans.

use tracing::{Dispatch, dispatcher::with_default, span::EnteredSpan};

/// Makes spans, if a trace is being taken.
#[derive(Clone, Default)]
pub struct Tracer(Option<Dispatch>);

impl Tracer {
    pub fn new(dispatch: Dispatch) -> Self {
        Self(Some(dispatch))
    }

    #[inline]
    pub fn enter(&self, name: &str) -> Option<Lap> {
        let dispatch = self.0.as_ref()?.clone();
        let span = with_default(&dispatch, || tracing::error_span!("lap", name).entered());
        Some(Lap { span: Some(span), dispatch })
    }

    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }
}

/// A span that is under way.
pub struct Lap {
    span: Option<EnteredSpan>,
    dispatch: Dispatch,
}

impl Drop for Lap {
    fn drop(&mut self) {
        // A registry closes spans through the default subscriber, which is otherwise that of the logs.
        with_default(&self.dispatch, || self.span = None);
    }
}
