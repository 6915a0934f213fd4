//! The hub's only source of the time.

use std::sync::Arc;

use jiff::Timestamp;

/// Tells the hub the time.
#[derive(Clone)]
pub struct Clock(Arc<dyn Fn() -> Timestamp + Send + Sync>);

impl Clock {
    /// The system's clock.
    pub fn system() -> Self {
        Self::new(Timestamp::now)
    }

    /// A clock that asks `now`.
    pub fn new(now: impl Fn() -> Timestamp + Send + Sync + 'static) -> Self {
        Self(Arc::new(now))
    }

    /// The time to the millisecond, which is how it is stored.
    pub(crate) fn now(&self) -> Timestamp {
        let now = self.0();
        Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now)
    }
}
