//! What a session is called: the same on every deck and in `slopdeck sessions`.

use std::fmt;

use crate::wire::Who;

/// Characters of an id that are shown when nothing else tells two sessions apart.
const SHORT_ID: usize = 4;

/// What is known of a session that can go into its name.
#[derive(Clone, Copy, Debug)]
pub struct Known<'a> {
    /// Its id.
    pub id: &'a str,
    /// Its project.
    pub project: &'a str,
    /// The rest, if a station has told it.
    pub who: Option<&'a Who>,
}

/// A session's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    /// Its repository, or else its project. A deck cuts this last.
    pub main: String,
    /// Its title or else its branch, its agent unless that is Claude Code, and whatever else is needed to tell it from
    /// the others.
    pub details: Vec<String>,
}

impl<'a> Known<'a> {
    /// Its name among some sessions, which may include itself.
    pub fn name(self, among: &[Self]) -> Name {
        let is_namesake = |other: &&Self| other.id != self.id && other.gist() == self.gist();
        let mut namesakes: Vec<_> = among.iter().filter(is_namesake).collect();
        let (main, details) = self.gist();
        let mut details: Vec<String> = details.into_iter().flatten().map(Into::into).collect();
        let marks: [fn(&Who) -> Option<&String>; 3] =
            [|who| who.branch.as_ref(), |who| who.machine.as_ref(), |who| who.pane.as_ref()];
        for mark in marks {
            let Some(own) = self.who.and_then(mark) else { continue };
            if namesakes.extract_if(.., |other| other.who.and_then(mark) != Some(own)).count() > 0 {
                details.push(own.clone());
            }
        }
        if !namesakes.is_empty() {
            details.push(self.id.chars().take(SHORT_ID).collect());
        }
        Name { main: main.into(), details }
    }

    /// The parts of its name that do not depend on the other sessions.
    fn gist(self) -> (&'a str, [Option<&'a str>; 2]) {
        let Some(who) = self.who else { return (self.project, [None, None]) };
        let main = who.repository.as_deref().unwrap_or(self.project);
        (main, [who.title.as_deref().or(who.branch.as_deref()), who.agent.as_deref()])
    }
}

impl Name {
    /// Its parts in order.
    pub fn into_parts(self) -> Vec<String> {
        [self.main].into_iter().chain(self.details).collect()
    }
}

/// What a person can call a session by.
#[derive(Clone, Debug)]
pub struct Handles<'a> {
    /// Its id.
    pub id: &'a str,
    /// The name of its folder, which in a worktree is no part of its name.
    pub project: &'a str,
    /// The parts of its name.
    pub parts: Vec<String>,
}

/// How well what a person has typed fits a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// It is the start of the id, or a piece of the name.
    Piece,
    /// It is one or more whole parts of the name.
    Parts,
    /// It is the whole of a name with several parts. One part alone never wins over a session that shares it.
    Whole,
}

impl Handles<'_> {
    fn fit(&self, typed: &str) -> Option<Fit> {
        let typed = typed.trim();
        let parts_of = |text: &str| text.split('·').map(|part| part.trim().to_lowercase()).collect::<Vec<_>>();
        let wanted = parts_of(typed);
        let own = parts_of(&self.parts.join("·"));
        let known: Vec<_> = own.iter().cloned().chain([self.project.to_lowercase()]).collect();
        if wanted.iter().any(String::is_empty) {
            None
        } else if wanted.len() > 1 && wanted.len() == own.len() && own.iter().all(|part| wanted.contains(part)) {
            Some(Fit::Whole)
        } else if wanted.iter().all(|part| known.contains(part)) {
            Some(Fit::Parts)
        } else if self.id.starts_with(typed) || wanted.iter().all(|piece| known.iter().any(|it| it.contains(piece))) {
            Some(Fit::Piece)
        } else {
            None
        }
    }
}

/// The sessions that `typed` fits best. It names one only if exactly one is returned.
pub fn called<'a, S>(typed: &str, sessions: &'a [S], handles: impl Fn(&'a S) -> Handles<'a>) -> Vec<&'a S> {
    let fits: Vec<_> = sessions.iter().filter_map(|session| Some((handles(session).fit(typed)?, session))).collect();
    let best = fits.iter().map(|(fit, _)| *fit).max();
    fits.into_iter().filter(|(fit, _)| Some(*fit) == best).map(|(_, session)| session).collect()
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.main)?;
        self.details.iter().try_for_each(|detail| write!(formatter, " · {detail}"))
    }
}
