//! What went wrong, in a sentence for a person and a word for the key.

#[derive(Clone, Debug)]
pub struct Failure {
    /// At most nine characters, to fit a key.
    pub brief: String,
    pub message: String,
}

impl Failure {
    pub fn new(brief: &str, message: impl Into<String>) -> Self {
        Self { brief: brief.to_owned(), message: message.into() }
    }

    /// For `map_err`: the file system refused to `verb` this file.
    pub fn on_file(verb: &'static str, file: &std::path::Path) -> impl Fn(std::io::Error) -> Self {
        move |error| Self::new("DISK", format!("Cannot {verb} {}: {error}", file.display()))
    }
}
