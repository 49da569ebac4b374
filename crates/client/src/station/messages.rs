//! What is said on a station's local socket. Each message is a line of JSON.
//!
//! A station learns from the [`Greeting`] that its caller is of a newer release, so that message must never change.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use slopdeck_core::{
    Millis,
    decision::Decision,
    hook::news::{Context, News},
    station::Build,
    wire::{Answer, Asking, CardId, Gauge, Opaque, SessionId, Who},
};

/// Bytes in a line. The longest holds a prompt for a session, in which JSON can spell one byte in six.
pub const LINE_BYTES: usize = 2 * 1024 * 1024;

/// The first line of a connection.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Greeting {
    /// Set by a caller that would start a station if there were none.
    pub starter: Option<Starter>,
    /// A [`Request`].
    pub request: Opaque,
}

/// How a station that a caller started would differ from the one that runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Starter {
    /// Its version and network settings.
    #[serde(flatten)]
    pub build: Build,
    /// Where it would write a trace.
    pub trace: Option<PathBuf>,
}

/// What a caller wants.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request {
    /// Take a hook, whose payload follows the line.
    Hook(Box<HookCall>),
    /// Keep this connection for a session's bridge, which sends [`FromBridge`] and reads [`ToBridge`].
    Bridge,
    /// Keep this connection for another agent's adapter, which sends [`AdapterUpdate`] and reads [`ToAdapter`].
    Adapter(Source),
    /// Make this session of another agent the one that is steered.
    Choose(SessionId),
    /// Stop the turn of this session of another agent.
    Stop(SessionId),
    /// Give what each bridge last posted, and a post for each session of another agent.
    Posts,
    /// Pass a request on to the bridge of this name, and give its reply.
    Steer(String, Opaque),
    /// Give what is remembered of this session, which this process runs.
    Memory(SessionId, Option<u32>),
    /// Note what these files hold, as the call with this id, in this session of another agent, is about to write them.
    Writing(SessionId, String, Vec<PathBuf>),
    /// Give the calls that the gate has refused.
    Refusals,
    /// Give a [`Condition`].
    Condition,
    /// Leave, as slopdeck is being removed.
    Leave,
}

/// What a hook knows besides its payload.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HookCall {
    /// When it started, by [`crate::uptime`].
    pub at: Millis,
    /// The length of its payload.
    pub bytes: usize,
    /// Set if it waits for a decision.
    pub hold: Option<Holding>,
    /// The session's project folder.
    pub project_dir: Option<String>,
    /// Whether nobody can answer the session's prompts but a deck.
    pub unattended: bool,
    /// The process that runs the session.
    pub process: Option<Process>,
    /// The tmux pane that the session runs in.
    pub pane: Option<String>,
    /// Whether our plugin carries it, and not a settings file.
    pub from_plugin: bool,
    /// The name of its agent, unless that is Claude Code. The payload is then [`News`].
    pub agent: Option<String>,
}

impl HookCall {
    /// For news of another agent. It waits for nothing.
    pub fn adapted(at: Millis, source: &Source, context: &Context) -> Self {
        Self {
            at,
            bytes: 0,
            hold: None,
            project_dir: Some(context.folder.clone()),
            unattended: context.unattended,
            process: source.process.clone(),
            pane: source.pane.clone(),
            from_plugin: false,
            agent: Some(source.agent.clone()),
        }
    }
}

/// The part of a hook that waits.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Holding {
    /// The id of its card.
    pub card: CardId,
    /// What an answer to that card must return.
    pub challenge: String,
    /// Whether an earlier station held it.
    pub was_held: bool,
    /// How long its card stays up untouched, if that is not for the workspace to say.
    pub patience: Option<Millis>,
}

impl Holding {
    /// For a new card.
    pub fn fresh() -> Self {
        let card = crate::random_id()[..16].into();
        let challenge = crate::random_id();
        Self { card, challenge, was_held: false, patience: None }
    }
}

/// The agent for which an adapter speaks.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    /// Its name for a person.
    pub agent: String,
    /// The process that runs its sessions.
    pub process: Option<Process>,
    /// The tmux pane that they run in.
    pub pane: Option<String>,
}

/// What an adapter sends.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AdapterUpdate {
    /// When it happened, by [`crate::uptime`].
    pub at: Millis,
    /// What happened.
    pub news: News,
    /// Set if the adapter waits for an answer.
    pub hold: Option<Holding>,
    /// Whether the adapter can stop this session's turn.
    pub stoppable: bool,
}

/// What an adapter is sent.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ToAdapter {
    /// This card has left the decks, with a person's answer or with none.
    Settled(CardId, Option<Answer>),
    /// A person stops this session's turn.
    Stop(SessionId),
}

/// The process that runs a session.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Process {
    /// Its id.
    pub pid: u32,
    /// Where it tells what it is doing. Each session has its own, as they may belong to different accounts.
    pub status_file: Option<PathBuf>,
}

/// What a station says.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Reply {
    /// The request has been carried out.
    Done,
    /// The station has taken the hook, the bridge or the adapter. A hook that waits gets a [`Self::Decided`] next.
    Ready,
    /// The hook is held no longer.
    Decided(Decision),
    /// The station is giving way to another: ask that one.
    Again,
    /// The station has no room for another bridge or adapter.
    Full,
    /// What each bridge last posted.
    Posts(Vec<Post>),
    /// A bridge's reply, or `None` if that bridge has gone.
    Steered(Option<Opaque>),
    /// Each call that the gate has refused with nobody to ask, with its project. Times are by [`crate::uptime`].
    Refusals(Vec<(String, Asking)>),
    /// What is remembered of a session.
    Memory(crate::Memory),
    /// How the station is.
    Condition(Condition),
}

/// How a station is.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Condition {
    /// Its process id.
    pub pid: u32,
    /// Its version.
    pub version: String,
    /// How many sessions are open.
    pub sessions: usize,
    /// How many cards wait for an answer.
    pub held: usize,
    /// How it reaches the gateway.
    pub link: LinkState,
    /// Where it writes a trace.
    pub trace: Option<PathBuf>,
}

/// How a station reaches its gateway.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum LinkState {
    /// It has had nothing to tell yet, or is connecting for the first time.
    Unused,
    /// By a WebSocket.
    Socket,
    /// By plain requests, as something in between declines sockets.
    Requests,
    /// It does not, for this reason.
    Down(String),
}

/// What a bridge says of its session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Post {
    /// The bridge's name, which it keeps for life.
    pub bridge: String,
    /// The session.
    pub session: SessionId,
    /// The process that runs it, where a bridge can tell.
    pub pid: Option<u32>,
    /// Whether it waits for a person. The station adds it.
    #[serde(default)]
    pub waits: bool,
    /// Its project folder.
    pub folder: PathBuf,
    /// Its model and context use, once a person has used it.
    pub gauge: Option<Gauge>,
    /// All else, for those who steer it.
    pub details: Opaque,
    /// What tells the session from others. The station adds it.
    pub who: Option<Who>,
    /// Set for a session of another agent, which has no bridge and no details.
    pub adapted: Option<Adapted>,
}

/// What a station knows of another agent's session. Times are by [`crate::uptime`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Adapted {
    /// When it was first heard of.
    pub started: Millis,
    /// When it was last prompted or chosen.
    pub chosen: Millis,
    /// Whether a turn is under way.
    pub busy: bool,
    /// Whether its turn can be stopped.
    pub stoppable: bool,
}

/// What a bridge sends.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[expect(clippy::large_enum_variant, reason = "most messages are the largest kind")]
pub enum FromBridge {
    /// Its session has changed.
    Post(Post),
    /// The payload of a hook that the mod has heard in the relay's place.
    Hook(Opaque),
    /// The reply to the request of this number.
    Reply(u64, Opaque),
}

/// What a bridge is sent.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ToBridge {
    /// A caller's request, with a number for its reply.
    Request(u64, Opaque),
    /// A deck stops the turn. It gives up at this time, by [`crate::uptime`].
    Stop(Millis),
    /// How many of the session's prompts wait on a deck while its terminal shows nothing.
    Unseen(usize),
}
