//! Why a call to the gateway failed, and what to do about it.

use std::{fmt, time::Duration};

use slopdeck_core::wire::Failure;

use slopdeck_client::{Address, visible_line};

/// A failed call. It prints as a sentence that names the gateway.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The gateway.
    pub address: Address,
    /// What went wrong.
    pub kind: ErrorKind,
}

/// What went wrong in a call. Any text in it is safe to print.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// No answer came, for this reason.
    Unreachable(String),
    /// 401: the key was rotated, has expired or was never known.
    Unauthorized,
    /// 429, and how long to wait.
    Limited(Duration),
    /// 503: try again. Never a reason to forget a key.
    Unavailable,
    /// The same, and how long to wait.
    UnavailableFor(Duration),
    /// Any other refusal, with its status and the gateway's words.
    Refused(u16, String),
    /// The gateway's link for stations is of an earlier version than this program's.
    TooOld,
    /// What answered does not speak as a slopdeck gateway does.
    Nonsense,
}

impl ErrorKind {
    pub(crate) fn unreachable(cause: &dyn fmt::Display) -> Self {
        Self::Unreachable(brief(cause.to_string().trim_start_matches("io: ")))
    }

    pub(crate) fn timed_out() -> Self {
        Self::unreachable(&"it took too long")
    }

    /// How long the gateway asked to be left alone.
    pub fn retry_after(&self) -> Option<Duration> {
        if let Self::Limited(wait) | Self::UnavailableFor(wait) = self { Some(*wait) } else { None }
    }

    pub(crate) fn of_refusal<B>(response: &ureq::http::Response<B>, body: &[u8]) -> Self {
        let retry_after = response.headers().get("retry-after").and_then(|value| value.to_str().ok()?.parse().ok());
        let cause = serde_json::from_slice(body).ok().map(|Failure { error }| error);
        Self::of_status(response.status().as_u16(), cause.as_deref(), retry_after)
    }

    /// Only a slopdeck gateway gives a `cause`.
    pub(crate) fn of_status(status: u16, cause: Option<&str>, retry_after: Option<u64>) -> Self {
        let wait = retry_after.map(|seconds| Duration::from_secs(seconds.clamp(1, 3600)));
        match (status, cause) {
            (429, _) => Self::Limited(wait.unwrap_or(Duration::from_mins(1))),
            (503, _) => wait.map_or(Self::Unavailable, Self::UnavailableFor),
            // A login page in front of the gateway also says 401, which is no reason to give up a key.
            (401, Some(_)) => Self::Unauthorized,
            (status, Some(cause)) => Self::Refused(status, brief(cause)),
            (status @ 300..=399, _) => Self::Refused(status, "it redirects elsewhere, so use the final address".into()),
            (status, _) => Self::Refused(status, "the reply is not a slopdeck gateway's".into()),
        }
    }
}

fn brief(text: &str) -> String {
    visible_line(&text.chars().take(400).collect::<String>())
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let address = &self.address;
        match &self.kind {
            ErrorKind::Unreachable(cause) if address.is_loopback() => {
                write!(formatter, "cannot reach the gateway at {address} ({cause}): start it with `slopdeck serve`")
            }
            // macOS refuses such a connection with "No route to host" until the user allows it.
            ErrorKind::Unreachable(cause) if cfg!(target_os = "macos") && address.is_on_local_network() => write!(
                formatter,
                "cannot reach the gateway at {address} ({cause}): check the address, and that your terminal is allowed \
                 under Privacy & Security, Local Network, in System Settings"
            ),
            ErrorKind::Unreachable(cause) => {
                write!(formatter, "cannot reach the gateway at {address} ({cause}): check the address and the network")
            }
            ErrorKind::Unauthorized => write!(
                formatter,
                "the gateway at {address} does not know this key, which expired or was rotated: run `slopdeck install`"
            ),
            ErrorKind::Limited(wait) => {
                write!(formatter, "the gateway at {address} is limiting requests: try again in {} s", wait.as_secs())
            }
            ErrorKind::Unavailable | ErrorKind::UnavailableFor(_) => {
                write!(formatter, "the gateway at {address} is unavailable for now: try again")
            }
            ErrorKind::Refused(status, why) => write!(formatter, "the gateway at {address} answered {status}: {why}"),
            ErrorKind::TooOld => write!(
                formatter,
                "the gateway at {address} is too old for this slopdeck: upgrade the gateway, with `slopdeck deploy` or by \
                 restarting `slopdeck serve`"
            ),
            ErrorKind::Nonsense => {
                write!(formatter, "{address} does not answer as a slopdeck gateway does: check the address")
            }
        }
    }
}

impl std::error::Error for Error {}
