//! The clock that durations come from. Nobody can set it, it goes on while the machine sleeps, and all processes share
//! it. `std::time::Instant` offers only the first of these.

use slopdeck_core::Millis;

/// Milliseconds since this machine started.
#[cfg(unix)]
pub fn uptime() -> Millis {
    use rustix::time::{ClockId, clock_gettime};

    #[cfg(target_os = "linux")]
    let time = clock_gettime(ClockId::Boottime);
    // On macOS this is the one that goes on during sleep.
    #[cfg(not(target_os = "linux"))]
    let time = clock_gettime(ClockId::Monotonic);
    time.tv_sec.unsigned_abs() * 1000 + time.tv_nsec.unsigned_abs() / 1_000_000
}

/// Milliseconds since this machine started.
#[cfg(windows)]
pub fn uptime() -> Millis {
    winsafe::GetTickCount64()
}
