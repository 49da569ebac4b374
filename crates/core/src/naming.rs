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
    /// Its title, or else its project.
    pub main: String,
    /// Its agent unless that is Claude Code, its project if it has a title, and whatever else is needed to tell it from
    /// the others.
    pub details: Vec<String>,
}

impl Known<'_> {
    /// Its name among some sessions, which may include itself.
    pub fn name(self, among: &[Self]) -> Name {
        let title = |known: &Self| known.who.and_then(|who| who.title.as_deref());
        let agent = |known: &Self| known.who.and_then(|who| who.agent.as_deref());
        let gist = |known: &Self| (known.project, title(known), agent(known));
        let is_namesake = |other: &&Self| other.id != self.id && gist(other) == gist(&self);
        let mut namesakes: Vec<_> = among.iter().filter(is_namesake).collect();
        let project = if title(&self).is_some() && !self.project.is_empty() { Some(self.project) } else { None };
        let mut details: Vec<String> = agent(&self).into_iter().chain(project).map(Into::into).collect();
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
        Name { main: title(&self).unwrap_or(self.project).into(), details }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.main)?;
        self.details.iter().try_for_each(|detail| write!(formatter, " · {detail}"))
    }
}
