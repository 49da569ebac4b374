//! From sound to text in the user's script, with the model kept loaded from one dictation to the next.

use crate::audio::{Sound, speech};
use crate::failure::Failure;
use crate::language::{self, Language, Script};
use crate::model::Model;
use crate::whisper::{Listen, Whisper};

#[derive(Default)]
pub struct Transcriber(Option<(Model, Whisper)>);

impl Transcriber {
    pub fn load(&mut self, model: &Model) -> Result<&Whisper, Failure> {
        // The old model goes before the new one comes, since each may be gigabytes.
        let kept = self.0.take().filter(|(loaded, _)| loaded == model);
        let loaded = match kept {
            Some(kept) => kept,
            None => (model.clone(), Whisper::load(&model.folder)?),
        };
        Ok(&self.0.insert(loaded).1)
    }

    /// The text, which is empty if nothing was said. `setting` is a language, or `auto`.
    pub fn transcribe(&mut self, sound: Sound, model: &Model, setting: &str) -> Result<String, Failure> {
        let samples = sound.resampled()?;
        let forced = Language::parse(setting);
        let languages = crate::settings::languages(setting);
        let script = languages.iter().find_map(|language| language.script).unwrap_or(Script::Simplified);
        let listen = match &forced {
            Some(language) => Listen::For(&language.code),
            None => Listen::Detect { likely: languages.first().map_or("en", |language| &language.code) },
        };
        let mut text = String::new();
        for part in speech::parts(&samples) {
            let mut heard = self.load(model)?.hear(&samples[part], listen)?;
            // Japanese shares characters with Chinese, and must keep its own forms of them.
            if matches!(heard.language.as_str(), "zh" | "yue") {
                heard.text = language::widen_punctuation(&script.write(&heard.text));
            }
            if heard.text.contains(char::is_alphanumeric) {
                language::join(&mut text, &heard.text);
            }
        }
        Ok(text)
    }
}
