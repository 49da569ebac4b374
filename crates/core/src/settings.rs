//! The gateway's `SLOPDECK_*` variables.

use std::ops::RangeInclusive;

use crate::{
    Millis,
    keys::{Key, KeyHash, Lock, WorkspaceKind},
    limits::LONGEST_HOLD,
    wire::{Health, LINK_VERSION, Minting, POLLING, PROTOCOL, STATIONS, Transport, WorkspaceId},
    workspace::Timing,
};

const SHORTEST_TOKEN: usize = 16;
/// A phone that has vanished still takes writes, so only the end of its stream stops it counting.
const LONGEST_STREAM: Millis = 300_000;
const DAY: Millis = 24 * 60 * 60 * 1000;

/// How a gateway is set up.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The standing workspace.
    pub standing: Option<Lock>,
    /// The token whose bearer may mint.
    pub mint_token: Option<KeyHash>,
    /// The token whose bearer may list and remove workspaces.
    pub admin_token: Option<KeyHash>,
    /// Whether anyone may mint.
    pub open_mint: bool,
    /// How decks connect.
    pub transport: Transport,
    /// The workspace's thresholds and time-outs.
    pub timing: Timing,
    /// How long one SSE stream lasts.
    pub stream_lifetime: Millis,
    /// How long an openly minted workspace may go unused.
    pub ephemeral_ttl: Millis,
    /// Open mints a minute, from one address.
    pub mints_per_minute: u64,
    /// Openly minted workspaces at one time.
    pub max_workspaces: u64,
    /// Requests a minute, with each key of an openly minted workspace.
    pub requests_per_minute: u64,
}

/// A variable that is set wrongly. It names the variable, and never quotes a value, which may be a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadSetting(String);

impl Settings {
    /// Reads the settings through `variable`, which is given full names. A blank variable is unset.
    ///
    /// # Errors
    /// At the first variable that is set wrongly.
    pub fn read(variable: impl Fn(&str) -> Option<String>) -> Result<Self, BadSetting> {
        let get =
            |name: &str| Some(variable(&format!("SLOPDECK_{name}"))?.trim().to_owned()).filter(|text| !text.is_empty());
        let number =
            |name: &str, default: u64, range: RangeInclusive<u64>| match get(name) {
                None => Ok(default),
                Some(text) => text.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
                    bad(name, &format!("must be a whole number from {} to {}", range.start(), range.end()))
                }),
            };
        let timeout = |name| get(name).map(|_| number(name, 0, 1..=LONGEST_HOLD)).transpose();
        let [hook, deck, mint_token, admin_token] = tokens(get)?;
        Ok(Self {
            standing: match (hook, deck) {
                (Some(hook), Some(deck)) => Some(Lock { workspace: WorkspaceKind::Standing.id([0; 12]), hook, deck }),
                (None, None) => None,
                (Some(_), None) => return Err(bad("DECK_TOKEN", "must be set along with SLOPDECK_HOOK_TOKEN")),
                (None, Some(_)) => return Err(bad("HOOK_TOKEN", "must be set along with SLOPDECK_DECK_TOKEN")),
            },
            mint_token,
            admin_token,
            open_mint: match get("HOSTED_MINT").as_deref() {
                Some("1" | "true") => true,
                None | Some("0" | "false" | "off") => false,
                Some(_) => return Err(bad("HOSTED_MINT", "must be 1 or 0")),
            },
            transport: match get("TRANSPORT").as_deref() {
                None | Some("sse") => Transport::Sse,
                Some("socket") => Transport::Socket,
                Some(_) => return Err(bad("TRANSPORT", "must be sse or socket")),
            },
            timing: Timing {
                alert_threshold: number("ALERT_THRESHOLD_MS", 10_000, 0..=365 * DAY)?,
                permission_timeout: timeout("PERMISSION_TIMEOUT_MS")?,
                blocking_timeout: number("BLOCKING_TIMEOUT_MS", 90_000, 1..=LONGEST_HOLD)?,
                question_timeout: timeout("QUESTION_TIMEOUT_MS")?,
                routine_gap: 0,
            },
            stream_lifetime: number("STREAM_LIFETIME_MS", LONGEST_STREAM, 3000..=LONGEST_STREAM)?,
            ephemeral_ttl: number("EPHEMERAL_TTL_MS", 7 * DAY, 1000..=3650 * DAY)?,
            mints_per_minute: number("MINTS_PER_MINUTE", 10, 1..=10_000)?,
            max_workspaces: number("MAX_WORKSPACES", 200, 0..=1_000_000)?,
            requests_per_minute: number("REQUESTS_PER_MINUTE", 600, 1..=1_000_000)?,
        })
    }

    /// The timing of one workspace. Where it has a rate limit, its stations' routine updates may use half of that.
    pub fn timing_of(&self, workspace: &WorkspaceId) -> Timing {
        match WorkspaceKind::of(workspace) {
            WorkspaceKind::Open => Timing { routine_gap: 2 * 60_000 / self.requests_per_minute, ..self.timing },
            WorkspaceKind::Kept | WorkspaceKind::Standing => self.timing,
        }
    }

    /// What a client needs to connect.
    pub fn health(&self) -> Health {
        Health {
            name: "slopdeck".into(),
            version: env!("CARGO_PKG_VERSION").into(),
            protocol: PROTOCOL,
            link: LINK_VERSION,
            transport: self.transport,
            mint: match (self.open_mint, &self.mint_token) {
                (true, _) => Minting::Open,
                (false, Some(_)) => Minting::Token,
                (false, None) => Minting::Closed,
            },
            standing: self.standing.is_some(),
            features: vec![STATIONS.into(), POLLING.into()],
        }
    }
}

fn bad(name: &str, fault: &str) -> BadSetting {
    BadSetting(format!("SLOPDECK_{name} {fault}"))
}

fn tokens(get: impl Fn(&str) -> Option<String>) -> Result<[Option<KeyHash>; 4], BadSetting> {
    let tokens = ["HOOK_TOKEN", "DECK_TOKEN", "MINT_TOKEN", "ADMIN_TOKEN"].map(|name| (name, get(name)));
    for (index, (name, token)) in tokens.iter().enumerate() {
        let Some(text) = token else { continue };
        if text.len() < SHORTEST_TOKEN {
            return Err(bad(name, &format!("is too short: use at least {SHORTEST_TOKEN} random characters")));
        }
        if !text.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(bad(name, "must be printable ASCII with no spaces, as it travels in a header"));
        }
        if let Some((twin, _)) = tokens.iter().skip(index + 1).find(|(_, other)| other == token) {
            return Err(bad(name, &format!("and SLOPDECK_{twin} are equal: they must differ")));
        }
    }
    Ok(tokens.map(|(_, token)| token.map(|text| Key::new(&text).hash())))
}
