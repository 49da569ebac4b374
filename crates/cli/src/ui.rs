//! Talks to the person at the terminal, and in plain lines to a script.

use std::{
    env,
    fmt::Display,
    io::{self, IsTerminal, stderr, stdin},
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use qrcode::{EcLevel, QrCode, render::unicode::Dense1x2};
use slopdeck_client::{Address, say, say_aside};

/// Whether there is someone to ask.
pub fn attended() -> bool {
    stdin().is_terminal() && stderr().is_terminal()
}

/// Asks a yes-or-no question, or takes the default if nobody is there.
pub fn confirm(question: &str, default: bool) -> Result<bool> {
    if attended() { Ok(cliclack::confirm(question).initial_value(default).interact()?) } else { Ok(default) }
}

/// Fails unless a person agrees to something that cannot be undone, at the terminal or with `--yes`.
pub fn consent(question: &str, default: bool, yes: bool) -> Result<()> {
    if yes {
        return Ok(());
    }
    ensure!(attended(), "there is no terminal to ask in, so nothing was changed: pass --yes to go ahead");
    ensure!(confirm(question, default).unwrap_or(false), "nothing was changed");
    Ok(())
}

/// Asks for a secret without showing it.
pub fn secret(question: &str) -> Result<String> {
    Ok(cliclack::password(question).mask('▪').interact()?.trim().to_owned())
}

/// Asks for a web address. Enter alone takes the `earlier` one.
pub fn address(question: &str, earlier: Option<&Address>) -> Result<Address> {
    let input = cliclack::input(question).validate(|text: &String| Address::for_deck(text).map(drop));
    let mut input = match earlier {
        Some(earlier) => input.default_input(&earlier.to_string()),
        None => input.placeholder("https://"),
    };
    Ok(input.interact()?)
}

/// Whether an error is only a question that was left with Esc or Ctrl+C.
pub fn is_left(error: &anyhow::Error) -> bool {
    error.downcast_ref().is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::Interrupted)
}

/// Reports a step that is done.
pub fn done(text: impl Display) {
    say!("{}  {text}", console::style("✓").green());
}

/// Tells something worth knowing.
pub fn note(text: impl Display) {
    say!("{}  {text}", console::style("·").dim());
}

/// Tells something that may need action.
pub fn warn(text: impl Display) {
    say_aside!("{}  {text}", console::style("!").yellow().for_stderr());
}

/// Prints a link as a QR code and as text.
pub fn show_code(link: &str) {
    say!();
    // A link too long for a QR code still works as text.
    if let Ok(code) = QrCode::with_error_correction_level(link, EcLevel::L) {
        // White on black is set outright: a scanner needs dark modules on light, whatever the terminal's theme.
        let picture = code.render().dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build();
        for line in picture.lines() {
            say!("  {}", console::style(line).color256(231).on_color256(16));
        }
    }
    say!("\n  {link}\n");
}

/// A command line that runs this program as printed, whether or not it is on the PATH.
pub fn command(arguments: &str) -> String {
    match env::current_exe().ok().filter(|program| !is_on_path(program)) {
        Some(program) => format!("{}{} {arguments}", if cfg!(windows) { "& " } else { "" }, quoted(&program)),
        None => format!("slopdeck {arguments}"),
    }
}

fn is_on_path(program: &Path) -> bool {
    let real = |path: PathBuf| path.canonicalize().ok();
    // npm and npx put their own folders on the PATH, which the user's shell does not have.
    let is_lasting = |path: &PathBuf| path.parent().is_some_and(|folder| !folder.ends_with("node_modules/.bin"));
    let Some(found) = which::which_all("slopdeck").into_iter().flatten().filter(is_lasting).find_map(real) else {
        return false;
    };
    let is_shim = |package: PathBuf| found.starts_with(&package) && program.starts_with(&package);
    real(program.to_owned()).as_ref() == Some(&found)
        || env::var_os(crate::package::FOLDER_VARIABLE).and_then(|folder| real(folder.into())).is_some_and(is_shim)
}

/// A path as one word for the user's shell, which on Windows is taken to be PowerShell.
pub fn quoted(path: &Path) -> String {
    let path = path.to_string_lossy();
    if path.chars().all(|character| character.is_alphanumeric() || "/_-.:".contains(character)) {
        return path.into_owned();
    }
    format!("'{}'", path.replace('\'', if cfg!(windows) { "''" } else { r"'\''" }))
}
