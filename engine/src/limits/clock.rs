//! The time, on the one target that has none too.

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
pub(crate) use std::time::Instant;
#[cfg(all(target_family = "wasm", target_os = "unknown", not(feature = "web")))]
pub(crate) use still::Instant;
#[cfg(all(target_family = "wasm", target_os = "unknown", feature = "web"))]
pub(crate) use web_time::Instant;

/// On bare WebAssembly the standard clock panics. Asking JavaScript ties a program to
/// `wasm-bindgen`, so without the feature `web` time stands still.
#[cfg(all(target_family = "wasm", target_os = "unknown", not(feature = "web")))]
mod still {
    use std::ops::Sub;
    use std::time::Duration;

    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
    pub struct Instant;

    impl Instant {
        pub fn now() -> Self {
            Self
        }

        pub fn checked_add(&self, _: Duration) -> Option<Self> {
            Some(Self)
        }

        pub fn elapsed(&self) -> Duration {
            Duration::ZERO
        }

        pub fn saturating_duration_since(&self, _: Self) -> Duration {
            Duration::ZERO
        }
    }

    impl Sub for Instant {
        type Output = Duration;

        fn sub(self, _: Self) -> Duration {
            Duration::ZERO
        }
    }
}
