//! Finds slopdeck's optional programs, which are run as children so that nothing else has to link them.

use std::{env, io, path::PathBuf};

/// The path of a program such as `slopdeck-voice`: beside the running one, or else on `PATH`.
///
/// # Errors
/// If it is in neither place. The message says how to get it.
pub fn find(name: &str) -> io::Result<PathBuf> {
    let own = env::current_exe()?;
    // macOS reports the symlink that was run, not its target.
    let own = dunce::canonicalize(&own).unwrap_or(own);
    which::which(own.with_file_name(name)).or_else(|_| which::which_global(name)).map_err(|_| {
        let message = format!("{name} is not beside {} or on PATH. {}", own.display(), advice(name));
        io::Error::new(io::ErrorKind::NotFound, message)
    })
}

/// How to get a program that is missing.
pub fn advice(name: &str) -> String {
    let part = name.trim_start_matches("slopdeck-");
    format!(
        "Unpack slopdeck's release archive for this system into a folder on PATH, or run `npm run build -- {part}` in \
         a checkout, which leaves it in target/release"
    )
}
