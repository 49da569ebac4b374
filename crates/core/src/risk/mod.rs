//! Grades how much harm a call could do.

use crate::wire::{Risk, Tier};

/// Grades a POSIX shell command.
pub fn grade(_command: &str) -> Risk {
    Risk { tier: Tier::High, reason: "not graded".into() }
}

/// Grades a PowerShell command.
pub fn grade_powershell(command: &str) -> Risk {
    grade(command)
}

/// Grades reading a file, or changing it if `writes`. `None` for an ordinary file.
pub fn grade_file(_path: &str, _writes: bool) -> Option<Risk> {
    None
}
