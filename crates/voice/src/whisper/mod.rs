//! Speech to text: loads a Whisper checkpoint and decodes with it.
#![expect(clippy::cast_precision_loss, reason = "sizes and counts here are far below 2^24")]

mod math;
mod mel;
mod network;
mod weights;

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use self::network::{MAX_TOKENS, Network, Sizes};
use self::weights::Weights;
use crate::failure::Failure;

/// What a model's folder holds. The weights are last, so that a wrong name fails before the long download.
pub const FILES: [&str; 4] = ["config.json", "generation_config.json", "vocab.json", "model.safetensors"];
/// The most samples that are heard at once.
pub const WINDOW: usize = mel::FRAMES * mel::HOP;
/// The samples a second that the model takes.
pub const RATE: usize = 16_000;

/// A few words give little to detect a language by, so the user's own starts this far ahead, in log-odds.
const HEAD_START: f32 = 2.0;
/// Whisper's own test for a window with no speech: it says so, and is unsure of the words.
const NO_SPEECH: f32 = 0.6;
const UNSURE: f32 = -1.0;
/// Said four times over and this many tokens long, a phrase is the decoder going round in circles.
const LOOP_TOKENS: usize = 16;

/// `generation_config.json`. English-only models have no languages or tasks.
#[derive(Deserialize)]
struct Tokens {
    decoder_start_token_id: usize,
    eos_token_id: usize,
    no_timestamps_token_id: usize,
    #[serde(default)]
    lang_to_id: HashMap<String, usize>,
    #[serde(default)]
    task_to_id: HashMap<String, usize>,
    #[serde(default, rename = "suppress_tokens")]
    suppressed: Vec<usize>,
}

/// Which language to listen for, by Whisper's two-letter codes.
#[derive(Clone, Copy)]
pub enum Listen<'a> {
    For(&'a str),
    Detect { likely: &'a str },
}

pub struct Heard {
    pub text: String,
    pub language: String,
}

pub struct Whisper {
    network: Network,
    tokens: Tokens,
    /// The bytes of each text token.
    vocabulary: HashMap<usize, Vec<u8>>,
}

impl Whisper {
    pub fn load(folder: &Path) -> Result<Self, Failure> {
        let [sizes_file, tokens_file, vocabulary_file, weights_file] = FILES.map(|file| folder.join(file));
        let (sizes, tokens): (Sizes, Tokens) = (json(&sizes_file)?, json(&tokens_file)?);
        let special = [tokens.decoder_start_token_id, tokens.eos_token_id, tokens.no_timestamps_token_id];
        let known = 1..usize::from(sizes.vocab_size.get());
        if !special
            .iter()
            .chain(tokens.lang_to_id.values())
            .chain(tokens.task_to_id.values())
            .all(|id| known.contains(id))
        {
            return Err(broken(&tokens_file, &"it names tokens that the model lacks"));
        }
        let spellings: HashMap<String, usize> = json(&vocabulary_file)?;
        let network = Weights::open(&weights_file).and_then(|mut weights| Network::load(&sizes, &mut weights));
        Ok(Self {
            network: network.map_err(|error| broken(&weights_file, &error))?,
            vocabulary: spellings.into_iter().map(|(spelling, id)| (id, bytes_of(&spelling))).collect(),
            tokens,
        })
    }

    /// Transcribes up to [`WINDOW`] samples. The text is empty if they hold no speech.
    pub fn hear(&self, samples: &[f32], listen: Listen) -> Result<Heard, Failure> {
        // From outside the pool, each of the decoder's many small products would wait for a thread to wake.
        rayon::scope(|_| {
            let tokens = &self.tokens;
            let mut decoding = self.network.listen(samples);
            let mut first = decoding.step(tokens.decoder_start_token_id);
            let (language, id) = self.language(&first, listen)?;
            math::softmax(&mut first);
            // The no-speech token has no entry of its own, and is always the one before this.
            let no_speech = first[tokens.no_timestamps_token_id - 1];
            for token in id.iter().chain(tokens.task_to_id.get("transcribe")) {
                decoding.step(*token);
            }

            let mut said = Vec::new();
            let mut confidence = 0.0;
            let mut last = tokens.no_timestamps_token_id;
            while said.len() < MAX_TOKENS - 4 && !trim_loop(&mut said) {
                let (token, chance) = self.best(decoding.step(last));
                confidence += chance.ln();
                if token == tokens.eos_token_id {
                    break;
                }
                said.push(token);
                last = token;
            }
            if no_speech > NO_SPEECH && confidence / ((said.len() + 1) as f32) < UNSURE {
                said.clear();
            }
            let bytes: Vec<u8> =
                said.iter().filter_map(|token| self.vocabulary.get(token)).flatten().copied().collect();
            let text = String::from_utf8_lossy(&bytes).replace(|c: char| c == '\u{fffd}' || c.is_control(), "");
            Ok(Heard { text: text.trim().to_owned(), language })
        })
    }

    fn language(&self, scores: &[f32], listen: Listen) -> Result<(String, Option<usize>), Failure> {
        let known = self.tokens.lang_to_id.iter().map(|(token, id)| (token.trim_matches(['<', '|', '>']), *id));
        let chosen = match listen {
            Listen::For(wanted) => known.clone().find(|(code, _)| *code == wanted),
            Listen::Detect { likely } => {
                let score = |(code, id): &(&str, usize)| scores[*id] + if *code == likely { HEAD_START } else { 0.0 };
                known.max_by(|a, b| score(a).total_cmp(&score(b)))
            }
        };
        match (chosen, listen) {
            (Some((code, id)), _) => Ok((code.to_owned(), Some(id))),
            (None, Listen::For("en") | Listen::Detect { .. }) => Ok(("en".to_owned(), None)),
            (None, Listen::For(wanted)) => Err(Failure::new(
                "LANGUAGE",
                format!(
                    "This model does not know the language {wanted:?}. Use a code such as en, de or zh-TW, or auto."
                ),
            )),
        }
    }

    /// The likeliest token that is text or the end, and its chance.
    fn best(&self, mut scores: Vec<f32>) -> (usize, f32) {
        scores.truncate(self.tokens.eos_token_id + 1);
        for token in &self.tokens.suppressed {
            scores.get_mut(*token).into_iter().for_each(|score| *score = f32::NEG_INFINITY);
        }
        math::softmax(&mut scores);
        scores.into_iter().enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
    }
}

/// If the tokens end in a loop, keeps only its first turn and says so.
fn trim_loop(tokens: &mut Vec<usize>) -> bool {
    let repeats = |period: usize| {
        let turns = LOOP_TOKENS.div_ceil(period).max(4);
        let tail = &tokens[tokens.len().checked_sub(period * turns)?..];
        (tail[period..] == tail[..tail.len() - period]).then_some(tail.len() - period)
    };
    let surplus = (1..=tokens.len() / 4).find_map(repeats);
    tokens.truncate(tokens.len() - surplus.unwrap_or(0));
    surplus.is_some()
}

/// `vocab.json` spells a printable Latin-1 byte as itself, and the other bytes as U+0100 onward, in order.
fn bytes_of(spelling: &str) -> Vec<u8> {
    let shifted = |c: char| (0..=32).chain(127..=160).chain([173]).nth(c as usize - 256);
    spelling.chars().filter_map(|c| u8::try_from(c).ok().or_else(|| shifted(c))).collect()
}

fn json<T: DeserializeOwned>(file: &Path) -> Result<T, Failure> {
    let bytes = std::fs::read(file).map_err(|error| broken(file, &error))?;
    serde_json::from_slice(&bytes).map_err(|error| broken(file, &error))
}

fn broken(file: &Path, cause: &dyn std::fmt::Display) -> Failure {
    let message = format!(
        "Cannot load the speech model from {}: {cause}. Its folder needs the {} of an openai/whisper model.",
        file.display(),
        FILES.join(", ")
    );
    Failure::new("NO MODEL", message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_are_spelt_back_into_utf8() {
        assert_eq!(bytes_of("Ġtest"), b" test");
        assert_eq!(bytes_of("ä¸Ńæĸĩ"), "中文".as_bytes());
    }

    #[test]
    fn a_decoder_going_round_in_circles_is_cut_to_one_turn() {
        let mut tokens = [vec![9, 8], [1, 2, 3, 4].repeat(4)].concat();
        assert!(trim_loop(&mut tokens));
        assert_eq!(tokens, [9, 8, 1, 2, 3, 4]);
    }

    #[test]
    fn a_word_said_a_few_times_is_kept() {
        let mut tokens = [5, 11].repeat(5);
        assert!(!trim_loop(&mut tokens));
        assert_eq!(tokens.len(), 10);
    }
}
