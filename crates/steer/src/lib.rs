//! Stops, prompts and switches the live Claude Code sessions of this workstation.
//!
//! Hooks cannot do that, but a mod can. Ours ([`plugin`]) starts one [`bridge`] for each session, which posts the
//! session's state to the station and takes actions from it. [`Steer`] is the other end.

pub mod bridge;
mod channel;
mod error;
pub mod plugin;
mod session;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use slopdeck_client::station::Place;

use self::channel::{Post, Request};
pub use self::{
    error::Error,
    session::{Limit, Session, Usage},
};

/// The models that a dial offers. Claude Code takes more names than these.
pub const MODELS: &[&str] = &["haiku", "sonnet", "opus", "fable"];
/// The effort levels, lowest first. `auto` is also taken.
pub const EFFORTS: &[&str] = &["low", "medium", "high", "xhigh", "max"];
/// The most bytes of text in one action.
pub const TEXT_BYTES: usize = 256 * 1024;

/// Something to do to a session.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    /// Stops the running turn.
    Stop,
    /// Sends a prompt, or runs a `/command`. A busy session takes it when its turn ends.
    Send(String),
    /// Adds text to the composer, unsent.
    Draft(String),
    /// Sends what the composer holds.
    Submit,
    /// Switches the model, by a name such as `sonnet` or a full id.
    Model(String),
    /// Sets the effort level.
    Effort(String),
}

impl Action {
    /// Checks what can be checked without a session.
    ///
    /// # Errors
    /// If its text is empty or too long, or its effort level is unknown.
    pub fn check(&self) -> Result<(), Error> {
        let why = match self {
            Self::Send(text) | Self::Draft(text) | Self::Model(text) if text.trim().is_empty() => {
                "there is no text to send".into()
            }
            Self::Send(text) | Self::Draft(text) | Self::Model(text) if text.len() > TEXT_BYTES => {
                format!("the text is over {} KiB: save it in a file and name that instead", TEXT_BYTES / 1024)
            }
            Self::Effort(level) if level != "auto" && !EFFORTS.contains(&level.as_str()) => {
                format!("that is no effort level: use {} or auto", EFFORTS.join(", "))
            }
            _ => return Ok(()),
        };
        Err(Error::Invalid(why))
    }
}

/// Finds sessions and acts on them. Every call blocks: a read briefly, an action for up to half a minute.
#[derive(Clone, Debug)]
pub struct Steer {
    data: PathBuf,
}

impl Steer {
    /// Takes slopdeck's data folder.
    pub fn new(data: &Path) -> Self {
        Self { data: data.into() }
    }

    /// The sessions that can be steered, oldest first.
    pub fn sessions(&self) -> Vec<Session> {
        self.posts().into_iter().map(|post| post.session).collect()
    }

    /// The session that the user last prompted or dialled, or the only one.
    ///
    /// # Errors
    /// If there is no session, or several and none has been chosen.
    pub fn target(&self) -> Result<Session, Error> {
        self.target_post().map(|post| post.session)
    }

    /// Makes a session the target.
    ///
    /// # Errors
    /// If it has ended.
    pub fn dial(&self, id: &str) -> Result<Session, Error> {
        self.ask(&self.post(id)?, &Request::Dial)
    }

    /// Acts on the target, and returns it as it then is.
    ///
    /// # Errors
    /// If there is no target, or the action did nothing.
    pub fn act(&self, action: Action) -> Result<Session, Error> {
        action.check()?;
        self.ask(&self.target_post().map_err(|error| self.explain(error))?, &Request::Act(action))
    }

    /// Acts on a session, and returns it as it then is.
    ///
    /// # Errors
    /// If it has ended, or the action did nothing.
    pub fn act_on(&self, id: &str, action: Action) -> Result<Session, Error> {
        action.check()?;
        self.ask(&self.post(id)?, &Request::Act(action))
    }

    /// Gives the cause behind [`Error::NoSession`] if that is a station which cannot start, and any other error as it is.
    ///
    /// It tries out a socket, so the reads that a deck repeats all day do not call it.
    pub fn explain(&self, error: Error) -> Error {
        let fault = if error == Error::NoSession { Place::here(&self.data).rehearse().err() } else { None };
        fault.map_or(error, |why| Error::NoStation(why.to_string()))
    }

    fn ask(&self, post: &Post, request: &Request) -> Result<Session, Error> {
        let session = match post.session.agent {
            None => channel::ask(&self.data, &post.bridge, request)?,
            Some(_) => channel::ask_adapter(&self.data, post, request)?,
        };
        let target = self.target_post().is_ok_and(|target| target.bridge == post.bridge);
        Ok(Session { target, name: post.session.name.clone(), ..session })
    }

    fn posts(&self) -> Vec<Post> {
        // A session keeps its bridge for a moment after the mod is removed.
        let mut posts = channel::posts(&self.data);
        let has_mod = plugin::is_installed(&self.data);
        posts.retain(|post| has_mod || post.session.agent.is_some());
        posts.sort_by_key(|post| post.started);
        let is_alone = posts.len() == 1;
        let last = posts.iter_mut().filter(|post| is_alone || post.chosen.is_some()).max_by_key(|post| post.chosen);
        if let Some(post) = last {
            post.session.target = true;
        }
        posts
    }

    fn some_posts(&self) -> Result<Vec<Post>, Error> {
        match self.posts() {
            posts if !posts.is_empty() => Ok(posts),
            _ if plugin::is_installed(&self.data) => Err(Error::NoSession),
            _ => Err(Error::NoMod),
        }
    }

    fn target_post(&self) -> Result<Post, Error> {
        self.some_posts()?.into_iter().find(|post| post.session.target).ok_or(Error::Ambiguous)
    }

    /// A conversation resumed in two terminals has one id, and then the one that was used last is meant.
    fn post(&self, id: &str) -> Result<Post, Error> {
        let posts = self.some_posts()?.into_iter();
        posts.filter(|post| post.session.id == id).max_by_key(|post| post.chosen).ok_or(Error::Gone)
    }
}
