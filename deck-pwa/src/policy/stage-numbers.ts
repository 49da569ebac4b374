// Generated from crates/core/src/shown by `UPDATE_TYPES=1 cargo test -p slopdeck-core`.

export const DWELL_MS = 6000;
export const SPOTLIGHT_MS = 5000;
export const LINGER_MS = 60000;
export const VISIT_MS = 15000;
export const SAME_END_MS = 1000;
export const FINISHES_QUEUED = 4;
