// Generated from crates/core/src/policy by `UPDATE_TYPES=1 cargo test -p slopdeck-core`.

export const GUARD_MS = 500;
export const HOLD_MS = 500;
export const HIGH_RISK_HOLD_MS = 1500;
export const HURRY_MS = 15000;
export const EXTENSION_MS = {"plenty":120000,"delay":1000,"gap":15000};
export const BARS = {"cut":"Cut short, so it cannot be allowed here","terminalOnly":"Only Claude Code's own dialog can allow this tool"};
export const MODES = {"auto":["Auto mode","Claude Code decides what needs you"],"acceptEdits":["Accept edits","Edits run without asking"],"default":["Manual approval","Edits and commands ask first"]};
export const REASONS = {"answered":"answered on another deck","asked":"sent to the terminal by another deck","terminal":"answered in the terminal","expired":"timed out","paused":"left to the terminal by Pause","away":"its workstation is offline"};
export const HIDDEN = "\\u{0}-\\u{1f}\\u{7f}-\\u{a0}\\u{ad}\\u{34f}\\u{600}-\\u{605}\\u{61c}\\u{6dd}\\u{70f}\\u{890}-\\u{891}\\u{8e2}\\u{115f}-\\u{1160}\\u{1680}\\u{17b4}-\\u{17b5}\\u{180b}-\\u{180f}\\u{2000}-\\u{200f}\\u{2028}-\\u{202f}\\u{205f}-\\u{206f}\\u{2800}\\u{3000}\\u{3164}\\u{e000}-\\u{f8ff}\\u{fe00}-\\u{fe0f}\\u{feff}\\u{ffa0}\\u{fff0}-\\u{fffb}\\u{110bd}\\u{110cd}\\u{13430}-\\u{1343f}\\u{1bca0}-\\u{1bca3}\\u{1d173}-\\u{1d17a}\\u{e0000}-\\u{e0fff}\\u{f0000}-\\u{10ffff}";
export const SPACES = "\\u{a0}\\u{2000}-\\u{200a}\\u{202f}\\u{3000}";
export const SELECTORS = "\\u{180b}-\\u{180f}\\u{fe00}-\\u{fe0f}\\u{e0100}-\\u{e01ef}";
export const JOINERS = "\\u{61c}\\u{200b}-\\u{200f}";
export const KEYCAP = "\\u{fe0f}\\u{20e3}";
export const FLAGS = "\\u{1f3f4}\\u{e0067}\\u{e0062}\\u{e0065}\\u{e006e}\\u{e0067}\\u{e007f}|\\u{1f3f4}\\u{e0067}\\u{e0062}\\u{e0073}\\u{e0063}\\u{e0074}\\u{e007f}|\\u{1f3f4}\\u{e0067}\\u{e0062}\\u{e0077}\\u{e006c}\\u{e0073}\\u{e007f}";
