//! What the grader asks of the machine on which a command will run. The grader itself does no I/O.

/// The files around one command. It is told of each step in the order in which a shell would take them.
///
/// Every folder is an absolute path. A part of a word that is only known at run time is a control character.
pub trait Site {
    /// Where `cd` leads from `folder`, if that is a folder now.
    fn enter(&self, folder: &str, target: &str) -> Option<String>;

    /// The project's own commands that this line runs, if it names a task or a shell script.
    fn task(&self, folder: &str, line: &[String]) -> Option<Task>;

    /// What a step would do in `folder`.
    fn weigh(&self, folder: &str, step: Step<'_>) -> Sight;

    /// Notes a step that may have changed any file.
    fn lose_track(&self);

    /// Notes that the next step runs even if the earlier ones have failed.
    fn forget_successes(&self);

    /// Whether `folder` is in this repository or in one of its worktrees.
    fn is_in(&self, folder: &str, repository: &str) -> bool;
}

/// One thing that a command does.
#[derive(Clone, Copy, Debug)]
pub enum Step<'a> {
    /// It runs a program with these words.
    Program(&'a [String]),
    /// `> path`.
    Overwrite(&'a str),
    /// `>> path`.
    Append(&'a str),
    /// What follows runs only if there is no such file, as after `[ -f path ] ||`.
    Missing(&'a str),
}

/// What a look at the files shows of a step. A later variant outweighs an earlier one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sight {
    /// All that it destroys can be had again.
    Safe,
    /// It is an everyday program that reads or builds.
    Plain,
    /// It would be safe now, but an earlier step may change that.
    Stale,
    /// The look cannot tell.
    Unknown,
    /// It destroys something that cannot be had again.
    Loss {
        /// A few words.
        reason: &'static str,
        /// What is lost, in a sentence for each kind of thing.
        effects: Vec<String>,
    },
}

/// A package script, a recipe or a shell script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Task {
    /// The name of the file that holds it.
    pub file: String,
    /// Where it runs.
    pub folder: String,
    /// Each is run by a shell of its own.
    pub commands: Vec<String>,
    /// `$0`, `$1` and so on.
    pub arguments: Vec<String>,
    /// Whether these are certainly all of its commands.
    pub is_whole: bool,
}
