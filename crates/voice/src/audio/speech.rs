//! Finds the speech in a recording. Whisper invents a sentence for silence, so it is never given any.

use std::ops::Range;

use super::RATE;
use crate::whisper::WINDOW;

/// The detector's frame: 16 ms.
const FRAME: usize = 256;
/// A click or a knock is shorter than this many voiced frames in a row.
const SHORTEST: usize = 8;
/// Kept on either side of speech, since the detector misses soft consonants.
const MARGIN: usize = RATE / 2;
const VOICED: f32 = 0.5;
/// About -66 dB, under any usable microphone's level for a voice.
const AUDIBLE: f32 = 0.0005;

/// The parts that hold speech, each short enough to be heard at once.
pub fn parts(samples: &[f32]) -> Vec<Range<usize>> {
    let mut detector = earshot::Detector::default_boxed();
    let voiced = |frame: &[f32]| {
        let frame: Vec<f32> = frame.iter().map(|sample| sample.clamp(-1.0, 1.0)).collect();
        detector.predict_f32(&frame) > VOICED && frame.iter().any(|sample| sample.abs() > AUDIBLE)
    };
    let voiced: Vec<bool> = samples.chunks_exact(FRAME).map(voiced).collect();
    pack(samples, &spans(&voiced, samples.len()))
}

/// Runs of speech with their margins, joined where they touch.
fn spans(voiced: &[bool], length: usize) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for (frame, _) in voiced.windows(SHORTEST).enumerate().filter(|(_, run)| !run.contains(&false)) {
        let span = (frame * FRAME).saturating_sub(MARGIN)..length.min((frame + SHORTEST) * FRAME + MARGIN);
        match spans.last_mut() {
            Some(last) if span.start <= last.end => last.end = span.end,
            _ => spans.push(span),
        }
    }
    spans
}

/// Fills each window with whole spans, and cuts a span that is too long for one where it is quietest.
fn pack(samples: &[f32], spans: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut parts: Vec<Range<usize>> = Vec::new();
    for mut span in spans.iter().cloned() {
        if let Some(last) = parts.last_mut().filter(|last| span.end - last.start <= WINDOW) {
            last.end = span.end;
            continue;
        }
        while span.len() > WINDOW {
            let cut = quietest(samples, span.start + WINDOW * 2 / 3..span.start + WINDOW);
            parts.push(span.start..cut);
            span.start = cut;
        }
        parts.push(span);
    }
    parts
}

/// The middle of the quietest fifth of a second.
fn quietest(samples: &[f32], within: Range<usize>) -> usize {
    let half = RATE / 10;
    let energy = |at: &usize| samples[at - half..at + half].iter().map(|sample| sample * sample).sum::<f32>();
    let places = (within.start + half..within.end - half).step_by(half);
    places.min_by(|a, b| energy(a).total_cmp(&energy(b))).unwrap_or(within.end)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn a_long_sentence_is_cut_at_its_pause() {
        let mut samples = vec![0.5; 40 * RATE];
        samples[24 * RATE..24 * RATE + RATE / 5].fill(0.0);
        let cut = 24 * RATE + RATE / 10;
        assert_eq!(pack(&samples, std::slice::from_ref(&(0..40 * RATE))), [0..cut, cut..40 * RATE]);
    }

    proptest! {
        #![proptest_config(Config { cases: 32, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]
        #[test]
        fn all_speech_is_heard_once_in_parts_that_fit(runs in prop::collection::vec((SHORTEST..2500, 0..400_usize), 1..5)) {
            let voiced: Vec<bool> = runs.iter().flat_map(|(on, off)| [vec![true; *on], vec![false; *off]].concat()).collect();
            let samples = vec![0.1; voiced.len() * FRAME];
            let parts = pack(&samples, &spans(&voiced, samples.len()));
            prop_assert!(parts.iter().all(|part| part.len() <= WINDOW && part.end <= samples.len()));
            for frame in (0..voiced.len()).filter(|frame| voiced[*frame]) {
                prop_assert_eq!(parts.iter().filter(|part| part.contains(&(frame * FRAME))).count(), 1);
            }
        }
    }
}
