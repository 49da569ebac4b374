//! Finds slopdeck's optional programs, which are run as children so that nothing else has to link them.

use std::{env, io, path::Path, path::PathBuf};

/// The path of a program such as `slopdeck-voice`: beside the running one, or else on `PATH`.
///
/// # Errors
/// If it is in neither place. The message says how to get it.
pub fn find(name: &str) -> io::Result<PathBuf> {
    let file = format!("{name}{}", env::consts::EXE_SUFFIX);
    let own = env::current_exe()?;
    // macOS reports the symlink that was run, not its target.
    let own = own.canonicalize().unwrap_or(own);
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = own.parent().map(Path::to_owned).into_iter().chain(env::split_paths(&path));
    let mut candidates = folders.filter(|folder| folder.is_absolute()).map(|folder| folder.join(&file));
    candidates.find(|program| program.is_file()).ok_or_else(|| {
        let message = format!(
            "{file} is not beside {} or on PATH. Unpack slopdeck's release archive for this system into a folder on \
             PATH, or run `npm run build` in a checkout, which leaves it in target/release",
            own.display()
        );
        io::Error::new(io::ErrorKind::NotFound, message)
    })
}
