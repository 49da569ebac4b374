//! Why an action did nothing, in a sentence for the log and a word for the key.

use serde::Serialize;

pub const SEE_PROBE: &str = " `slopdeck desktop probe` prints what it does show.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    NoApp,
    NotFound,
    Refused,
    Failed,
}

#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    pub error: Kind,
    /// At most nine characters, to fit a key.
    pub brief: &'static str,
    pub message: String,
}

impl Failure {
    pub fn no_app(message: String) -> Self {
        Self { error: Kind::NoApp, brief: "NO APP", message }
    }

    pub fn not_found(sought: &str) -> Self {
        let message = format!("Claude Desktop shows no {sought}.{SEE_PROBE}");
        Self { error: Kind::NotFound, brief: "NOT FOUND", message }
    }

    pub fn refused(brief: &'static str, message: impl Into<String>) -> Self {
        Self { error: Kind::Refused, brief, message: message.into() }
    }

    pub fn failed(brief: &'static str, message: impl Into<String>) -> Self {
        Self { error: Kind::Failed, brief, message: message.into() }
    }
}

impl From<xa11y::Error> for Failure {
    fn from(error: xa11y::Error) -> Self {
        Self::failed("FAILED", format!("The accessibility service reported: {error}"))
    }
}

impl From<arboard::Error> for Failure {
    fn from(error: arboard::Error) -> Self {
        Self::failed("CLIPBOARD", format!("Cannot paste through the clipboard: {error}"))
    }
}
