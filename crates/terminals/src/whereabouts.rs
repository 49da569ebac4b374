//! Where a session is, for a person who must go there by hand.

/// Its text follows "NAME is".
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Whereabouts {
    /// It runs under a service, an editor's panel or the like.
    #[error("not in a terminal")]
    NoTerminal,
    /// Its terminal is on another machine.
    #[error("at the other end of an ssh connection")]
    Remote,
    /// A server runs it, and this many terminals could be showing it.
    #[error("in one of {0} terminals in its folder")]
    OneOf(usize),
    /// The tmux server did not list its pane.
    #[error("in tmux, which did not answer")]
    TmuxSilent,
    /// No terminal shows its tmux server.
    #[error("in tmux {0}, not attached")]
    Detached(String),
    /// Its tmux pane is now selected, but the terminal around that could not be reached.
    #[error("in tmux {0}, whose terminal is {1}")]
    Inside(String, Box<Self>),
    /// The window of this terminal could not be raised.
    #[error("in {0}, {1}")]
    Unraised(String, Obstacle),
}

/// Why a window was not raised.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Obstacle {
    #[error("and raising its window needs {0}")]
    Missing(String),
    #[error("in one of several windows")]
    Several,
    #[error("whose window could not be raised")]
    Failed,
}
