//! How callers reach bridges: through the station, to which each bridge keeps a connection.
//!
//! The station remembers what each bridge last said. So a slow or suspended session is still listed, and a prompt that
//! is meant for it never goes to another session.

use std::{io, path::Path, time::Duration};

use serde::{Deserialize, Serialize};
use slopdeck_client::station::{self, Adapted, Place};
use slopdeck_core::{Millis, naming::Known, wire::Opaque};

use crate::{Action, Error, Session};

const LISTING: Duration = Duration::from_secs(5);
/// Longer than a bridge waits for its session, so that the bridge's own verdict arrives.
const PATIENCE: Duration = Duration::from_secs(25);

/// What a bridge says of its session. Times are by [`slopdeck_client::uptime`].
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Post {
    pub bridge: String,
    pub started: Millis,
    /// When the user last prompted or dialled it.
    pub chosen: Option<Millis>,
    pub session: Session,
    /// Set for a session of another agent: whether its turn can be stopped.
    #[serde(skip)]
    pub stoppable: Option<bool>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request {
    Dial,
    Act(Action),
}

pub type Reply = Result<Session, Error>;

/// The posts of all living bridges.
pub fn posts(data: &Path) -> Vec<Post> {
    match ask_station(data, &station::Request::Posts, LISTING) {
        Ok(station::Reply::Posts(posts)) => named(&posts),
        _ => Vec::new(),
    }
}

fn named(posts: &[station::Post]) -> Vec<Post> {
    let read: Vec<(Post, _)> = posts.iter().filter_map(|post| Some((read(post)?, post.who.as_ref()))).collect();
    let known: Vec<_> = read
        .iter()
        .map(|(post, who)| Known { id: &post.session.id, project: &post.session.project, who: *who })
        .collect();
    let name = |((post, _), its): (&(Post, _), &Known<'_>)| {
        let mut post = post.clone();
        post.session.name = its.name(&known).into_parts();
        post
    };
    read.iter().zip(&known).map(name).collect()
}

fn read(post: &station::Post) -> Option<Post> {
    let Some(Adapted { started, chosen, busy, stoppable }) = post.adapted else {
        let mut details: Post = post.details.parse().ok()?;
        details.session.id = post.session.to_string();
        details.session.waiting = post.waits;
        return Some(details);
    };
    let session = Session {
        id: post.session.to_string(),
        agent: Some(post.who.as_ref()?.agent.clone()?),
        project: post.folder.file_name().unwrap_or_default().to_string_lossy().into(),
        folder: post.folder.clone(),
        busy,
        waiting: post.waits,
        ..Session::default()
    };
    Some(Post { bridge: post.bridge.clone(), started, chosen: Some(chosen), session, stoppable: Some(stoppable) })
}

/// Does what can be done with another agent's session, which has no bridge.
pub fn ask_adapter(data: &Path, Post { session, stoppable, .. }: &Post, request: &Request) -> Reply {
    let id = session.id.as_str().into();
    let agent = session.agent.clone().unwrap_or_default();
    let request = match request {
        Request::Dial => station::Request::Choose(id),
        Request::Act(Action::Stop) if !session.busy => return Err(Error::Idle),
        Request::Act(Action::Stop) if *stoppable == Some(true) => station::Request::Stop(id),
        Request::Act(Action::Stop) => {
            return Err(Error::Invalid(format!(
                "{agent} offers no way to stop this session: press Esc in its terminal"
            )));
        }
        Request::Act(_) => return Err(Error::OtherAgent(agent)),
    };
    ask_station(data, &request, LISTING).map(|_| session.clone()).map_err(|_| Error::Gone)
}

/// Sends a bridge one request.
pub fn ask(data: &Path, bridge: &str, request: &Request) -> Reply {
    let request = station::Request::Steer(bridge.into(), Opaque::new(&(slopdeck_client::now(), request)));
    match ask_station(data, &request, PATIENCE) {
        Ok(station::Reply::Steered(Some(reply))) => reply.parse().unwrap_or(Err(Error::Gone)),
        Err(error) if error.kind() == io::ErrorKind::TimedOut => Err(Error::NoAnswer),
        _ => Err(Error::Gone),
    }
}

/// A keypad's host may run in a sandbox that looks like another machine. Only the real one's socket answers there.
fn ask_station(data: &Path, request: &station::Request, patience: Duration) -> io::Result<station::Reply> {
    let mut replies = Place::all(data).into_iter().map(|place| station::ask(&place, request, patience));
    replies.find(|reply| !reply.as_ref().is_err_and(is_absent)).unwrap_or_else(|| Err(io::ErrorKind::NotFound.into()))
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused)
}
