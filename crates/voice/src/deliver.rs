//! Puts a transcript in a composer: through the mod, else in Claude Desktop, else in a file to be recovered.

use std::io::Write;
use std::path::PathBuf;

use serde::Serialize;
use serde_json::json;
use slopdeck_client::{Folders, files};
use slopdeck_steer::{Action, Error, Steer};

use crate::desktop::Desktop;
use crate::failure::Failure;

/// Where a dictation went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Place {
    Composer,
    Sent,
    Desktop,
    Terminal,
    Saved,
    Nowhere,
}

/// A place, and a sentence about it that does not hold the text.
pub type Delivery = (Place, String);

#[derive(Clone)]
pub struct Courier {
    pub folders: Folders,
    pub desktop: Desktop,
}

impl Courier {
    /// `session` is the one that the keys were naming, if any was.
    pub fn deliver(&self, text: &str, session: Option<&str>, submit: bool) -> Result<Delivery, Failure> {
        if text.is_empty() {
            return Ok((Place::Nowhere, "Heard no speech.".to_owned()));
        }
        self.offer(text, session, submit).or_else(|why| {
            let file = self.unsent();
            let keep = || {
                files::create_private_dir(&self.folders.data)?;
                writeln!(files::private().append(true).create(true).open(&file)?, "{text}")
            };
            keep().map_err(Failure::on_file("keep the text in", &file))?;
            let kept = format!("The text is kept in {}; `slopdeck dictate --recover` delivers it.", file.display());
            Ok((Place::Saved, format!("{}. {kept}", why.trim_end_matches('.'))))
        })
    }

    pub fn unsent(&self) -> PathBuf {
        self.folders.data.join("unsent-dictation.txt")
    }

    /// Tries the composers. The error says why none took it.
    pub fn offer(&self, text: &str, session: Option<&str>, submit: bool) -> Result<Delivery, String> {
        let steer = Steer::new(&self.folders.data);
        let draft = Action::Draft(text.to_owned());
        let drafted = match session {
            Some(id) => steer.act_on(id, draft),
            None => steer.act(draft),
        };
        let (place, name, sent) = match drafted {
            Ok(session) => {
                let sent = submit
                    .then(|| steer.act_on(&session.id, Action::Submit).map(drop).map_err(|error| error.to_string()));
                (Place::Composer, slopdeck_client::visible_line(&session.project), sent)
            }
            // Any other error is about a session that the user meant, and Desktop may be showing a different one.
            Err(error @ (Error::NoMod | Error::NoSession | Error::NoStation(_))) => {
                self.desktop.ask(&json!({"do": "draft", "text": text})).map_err(|_| error.to_string())?;
                let sent = submit
                    .then(|| self.desktop.ask(&json!({"do": "send"})).map(drop).map_err(|failure| failure.message));
                (Place::Desktop, "Claude Desktop".to_owned(), sent)
            }
            Err(error) => return Err(error.to_string()),
        };
        Ok(match sent {
            None => (place, format!("It is in the composer of {name}, unsent.")),
            Some(Ok(())) => (Place::Sent, format!("Sent to {name}.")),
            Some(Err(why)) => (place, format!("It is in the composer of {name}, but could not be sent. {why}")),
        })
    }
}
