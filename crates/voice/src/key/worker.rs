//! Does the slow work off the key's thread, in order: downloading, loading, transcribing and delivering.

use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

use super::Event;
use crate::audio::Sound;
use crate::deliver::Courier;
use crate::model::{Model, percent};
use crate::settings::Settings;
use crate::transcriber::Transcriber;

/// What held when the key went down.
pub struct Dictation {
    pub model: Model,
    pub settings: Settings,
    pub session: Option<String>,
}

pub enum Job {
    Download(Model),
    /// Sent when recording begins, so that the model loads while the user speaks.
    Load(Model),
    Hear(Sound, Dictation),
}

pub fn start(courier: Courier, events: Sender<Event>) -> (Sender<Job>, JoinHandle<()>) {
    let (jobs, queue) = mpsc::channel();
    let thread = std::thread::spawn(move || {
        let mut transcriber = Transcriber::default();
        let report = |event| drop(events.send(event));
        for job in queue {
            match job {
                Job::Download(model) => {
                    let mut shown = 0;
                    let fetched = model.fetch(&mut |done, total| {
                        let now = percent(done, total);
                        if std::mem::replace(&mut shown, now) != now {
                            report(Event::Progress(now));
                        }
                    });
                    report(Event::Downloaded(fetched));
                }
                Job::Load(model) => {
                    if let Err(failure) = transcriber.load(&model) {
                        report(Event::Unloadable(failure));
                    }
                }
                Job::Hear(sound, Dictation { model, settings, session }) => {
                    let text = transcriber.transcribe(sound, &model, &settings.language);
                    let deliver = |text: String| courier.deliver(&text, session.as_deref(), settings.auto_submit);
                    report(Event::Heard(text.and_then(deliver)));
                }
            }
        }
    });
    (jobs, thread)
}
