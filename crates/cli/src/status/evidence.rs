//! Whether our code has run in the version of an agent that is installed now. Files in the right place do not show that.

use semver::Version;
use slopdeck_client::{Folders, heard};

use super::Status;
use crate::{ui, versions};

/// An agent, as it is installed now.
pub struct Installed<'a> {
    /// Its word in flags, which also names its check.
    pub id: &'static str,
    pub name: &'static str,
    pub version: &'a Version,
    /// The newest version that slopdeck was tested with.
    pub tested: &'static str,
}

pub fn check(status: &mut Status, folders: &Folders, Installed { id, name, version, tested }: &Installed<'_>) {
    let is_untested = versions::parse(tested).is_some_and(|tested| tested < **version);
    let untested = format!("newer than any that slopdeck was tested with ({tested})");
    let canary = ui::command(&format!("canary --agent {id}"));
    match (heard::has(folders, id, version), is_untested) {
        (true, false) => status.pass(id, format!("connected: heard from {name} {version}")),
        (true, true) => {
            status.pass(id, format!("heard from {name} {version}, which is {untested}. To test it: {canary}"));
        }
        (false, false) => status.warn(
            id,
            format!("not yet heard from {name} {version}"),
            format!("start a new session and send a prompt. If this stays, test it: {canary}"),
        ),
        (false, true) => status.warn(
            id,
            format!("not yet heard from {name} {version}, which is {untested}"),
            format!("test it: {canary}"),
        ),
    }
}
