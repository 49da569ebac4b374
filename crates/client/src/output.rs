//! Prints lines. `println!` panics once the reader has gone, as after `| head -1`, which would leave a change half made.

use std::{
    fmt,
    io::{ErrorKind, Write},
};

/// Prints a line to standard output, if anyone still reads it.
#[macro_export]
macro_rules! say {
    () => { $crate::say!("") };
    ($($format:tt)+) => { $crate::output::line(std::io::stdout(), format_args!($($format)+)) };
}

/// Prints a line to standard error, if anyone still reads it.
#[macro_export]
macro_rules! say_aside {
    ($($format:tt)+) => { $crate::output::line(std::io::stderr(), format_args!($($format)+)) };
}

/// Writes a line, and goes on if its reader has gone.
///
/// # Panics
/// If it cannot be written for another reason, such as a full disk.
pub fn line(mut stream: impl Write, text: fmt::Arguments<'_>) {
    if let Err(error) = writeln!(stream, "{text}") {
        assert!(error.kind() == ErrorKind::BrokenPipe, "cannot print: {error}");
    }
}
