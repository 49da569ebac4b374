//! Turns half a minute of sound into the log-mel spectrogram that Whisper was trained on.

use std::f32::consts::TAU;

use super::RATE;
use super::math::Linear;

pub const FRAMES: usize = 3000;
pub const HOP: usize = 160;
const WINDOW: usize = 400;
const BINS: usize = WINDOW / 2 + 1;

pub struct Spectrogram {
    /// A Hann window and a Fourier transform in one: at this size a matrix product costs next to nothing.
    fourier: Linear,
    filters: Linear,
}

impl Spectrogram {
    pub fn new(bands: usize) -> Self {
        let angle = |n: usize| TAU * (n % WINDOW) as f32 / WINDOW as f32;
        let wave = |bin: usize, part: fn(f32) -> f32| {
            (0..WINDOW).map(move |n| (0.5 - 0.5 * angle(n).cos()) * part(angle(bin * n)))
        };
        let fourier = (0..BINS).flat_map(|bin| wave(bin, f32::cos).chain(wave(bin, f32::sin))).collect();
        Self {
            fourier: Linear { weight: fourier, bias: None, inputs: WINDOW },
            filters: Linear { weight: filters(bands), bias: None, inputs: BINS },
        }
    }

    /// [`FRAMES`] rows of one value a band. Short sound is padded with silence.
    pub fn of(&self, samples: &[f32]) -> Vec<f32> {
        // Frames are centred, and the first ones reflect about the start.
        let frame = |frame: usize| (0..WINDOW).map(move |n| (frame * HOP + n).abs_diff(WINDOW / 2));
        let frames: Vec<f32> = (0..FRAMES).flat_map(frame).map(|at| samples.get(at).copied().unwrap_or(0.0)).collect();
        let power: Vec<f32> = self.fourier.apply(&frames).chunks_exact(2).map(|z| z[0] * z[0] + z[1] * z[1]).collect();
        let logs: Vec<f32> = self.filters.apply(&power).iter().map(|energy| energy.max(1e-10).log10()).collect();
        let floor = logs.iter().copied().fold(f32::MIN, f32::max) - 8.0;
        logs.iter().map(|log| (log.max(floor) + 4.0) / 4.0).collect()
    }
}

/// Triangles of equal area on Slaney's mel scale, which is linear up to 1 kHz (15 mel) and logarithmic above.
fn filters(bands: usize) -> Vec<f32> {
    let step = 6.4_f32.ln() / 27.0;
    let top = 15.0 + (RATE as f32 / 2000.0).ln() / step;
    let edge = |index: usize| match top * index as f32 / (bands + 1) as f32 {
        mel if mel < 15.0 => mel * 200.0 / 3.0,
        mel => 1000.0 * (step * (mel - 15.0)).exp(),
    };
    let triangle = |band| {
        let low = edge(band);
        let peak = edge(band + 1);
        let high = edge(band + 2);
        (0..BINS).map(move |bin| {
            let hertz = (bin * RATE) as f32 / WINDOW as f32;
            ((hertz - low) / (peak - low)).min((high - hertz) / (high - peak)).max(0.0) * 2.0 / (high - low)
        })
    };
    (0..bands).flat_map(triangle).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected values are from `mel_filters` in openai/whisper-base's `preprocessor_config.json`.
    #[test]
    fn the_filters_are_those_whisper_was_trained_with() {
        let filters = filters(80);
        for (band, bin, published) in [(0, 1, 0.024_863), (30, 29, 0.015_856), (79, 192, 0.003_165)] {
            assert!((filters[band * BINS + bin] - published).abs() < 1e-6, "band {band}");
        }
    }
}
