//! The one place that reads the clock.
//!
//! Bare WebAssembly has none, and there the standard library's `Instant::now` panics. In its place
//! stands a clock on which no time passes and every deadline has come, so that a time limit ends a
//! run at once and is never ignored.

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
pub(crate) use std::time::Instant;
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub(crate) use stopped::Instant;

/// Whether time never passes.
pub(crate) const IS_STOPPED: bool = cfg!(all(target_family = "wasm", target_os = "unknown"));

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
mod stopped {
    use std::ops::Sub;
    use std::time::Duration;

    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
    pub(crate) struct Instant;

    impl Instant {
        pub(crate) fn now() -> Self {
            Self
        }

        pub(crate) fn elapsed(&self) -> Duration {
            Duration::ZERO
        }

        /// `Duration::MAX` is never reached, as on a real clock.
        pub(crate) fn checked_add(&self, duration: Duration) -> Option<Self> {
            (duration < Duration::MAX).then_some(Self)
        }
    }

    impl Sub for Instant {
        type Output = Duration;

        fn sub(self, _: Self) -> Duration {
            Duration::ZERO
        }
    }
}
