//! Borrows the clipboard for one paste and puts back what was on it.

use std::path::PathBuf;

use slopdeck_client::say_aside;

use crate::failure::Failure;

enum Held {
    Files(Vec<PathBuf>),
    Html(String, Option<String>),
    Text(String),
    #[cfg(any(windows, target_os = "macos"))]
    Image(arboard::ImageData<'static>),
    Nothing,
}

/// Stays open once used: under X11, what we put back is served by this process.
#[derive(Default)]
pub struct Clipboard(Option<arboard::Clipboard>);

impl Clipboard {
    pub fn lend(&mut self, text: &str, paste: impl FnOnce() -> Result<(), Failure>) -> Result<(), Failure> {
        let clipboard = match &mut self.0 {
            Some(clipboard) => clipboard,
            closed => closed.insert(arboard::Clipboard::new()?),
        };
        let held = read(clipboard);
        unrecorded(clipboard.set()).text(text)?;
        let pasted = paste();
        let restored = match held {
            Held::Files(files) => clipboard.set().file_list(&files),
            Held::Html(html, text) => unrecorded(clipboard.set()).html(html, text),
            Held::Text(text) => unrecorded(clipboard.set()).text(text),
            #[cfg(any(windows, target_os = "macos"))]
            Held::Image(image) => clipboard.set_image(image),
            Held::Nothing => clipboard.clear(),
        };
        // The text is in the composer by now, and to report a failure would invite pasting it twice.
        if let Err(error) = restored {
            say_aside!("Cannot put the clipboard back: {error}");
        }
        pasted
    }
}

fn read(clipboard: &mut arboard::Clipboard) -> Held {
    if let Some(files) = clipboard.get().file_list().ok().filter(|files| !files.is_empty()) {
        return Held::Files(files);
    }
    let text = clipboard.get_text().ok();
    #[cfg(any(windows, target_os = "macos"))]
    if text.is_none()
        && let Ok(image) = clipboard.get_image()
    {
        return Held::Image(image);
    }
    match (clipboard.get().html(), text) {
        (Ok(html), text) => Held::Html(html, text),
        (_, Some(text)) => Held::Text(text),
        (_, None) => Held::Nothing,
    }
}

/// Keeps a prompt, or a password that we put back, out of the clipboard's history.
fn unrecorded(set: arboard::Set<'_>) -> arboard::Set<'_> {
    #[cfg(target_os = "macos")]
    use arboard::SetExtApple as _;
    #[cfg(target_os = "linux")]
    use arboard::SetExtLinux as _;
    #[cfg(windows)]
    use arboard::SetExtWindows as _;
    set.exclude_from_history()
}
