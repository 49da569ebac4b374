//! Sound as it was recorded or read, and its conversion to what Whisper hears. It is only ever in memory.

pub mod file;
pub mod microphone;
pub mod speech;

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Async, FixedAsync, Resampler, SincInterpolationParameters};

use crate::failure::Failure;

/// Whisper's sample rate.
pub const RATE: usize = crate::whisper::RATE;
pub const MAX_SECONDS: u32 = 120;

/// One channel, at its own rate, two minutes at most.
#[derive(Default)]
pub struct Sound {
    samples: Vec<f32>,
    rate: u32,
}

impl Sound {
    pub fn new(rate: u32) -> Self {
        Self { samples: Vec::new(), rate }
    }

    /// Mixes interleaved frames down and appends them. Returns whether they all fitted.
    pub fn push(&mut self, interleaved: &[f32], channels: u16) -> bool {
        let channels = channels.max(1);
        let frames = interleaved.chunks_exact(channels.into());
        let room = self.room();
        let fits = frames.len() <= room;
        let mix = |frame: &[f32]| frame.iter().sum::<f32>() / f32::from(channels);
        self.samples.extend(frames.take(room).map(mix).map(|sample| if sample.is_finite() { sample } else { 0.0 }));
        fits
    }

    /// Whether there is a second or more, and all of it is zeros. A microphone that works always picks up some noise.
    fn is_blank(&self) -> bool {
        self.samples.len() >= self.rate as usize && self.samples.iter().all(|sample| *sample == 0.0)
    }

    fn room(&self) -> usize {
        (self.rate as usize * MAX_SECONDS as usize).saturating_sub(self.samples.len())
    }

    /// The samples at [`RATE`].
    pub fn resampled(self) -> Result<Vec<f32>, Failure> {
        if self.samples.is_empty() || self.rate as usize == RATE {
            return Ok(self.samples);
        }
        let resample = || -> Result<Vec<f32>, Box<dyn std::error::Error>> {
            let ratio = f64::from(u32::try_from(RATE)?) / f64::from(self.rate);
            let filter = SincInterpolationParameters::default();
            let mut resampler = Async::new_sinc(ratio, 1.0, &filter, 1024, 1, FixedAsync::Input)?;
            let input = InterleavedSlice::new(&self.samples, 1, self.samples.len())?;
            Ok(resampler.process_all(&input, self.samples.len(), None)?.take_data())
        };
        resample().map_err(|error| Failure::new("BAD AUDIO", format!("Cannot resample from {} Hz: {error}", self.rate)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sound_past_two_minutes_is_not_taken() {
        let mut sound = Sound::new(100);
        assert!(sound.push(&vec![0.5; 2 * 100 * 120], 2));
        assert!(!sound.push(&[0.5, 0.5], 2));
        assert_eq!(sound.samples.len(), 100 * 120);
    }

    #[test]
    fn only_a_whole_second_of_zeros_is_blank() {
        let mut sound = Sound::new(100);
        for (samples, is_blank) in [(&[0.0; 99][..], false), (&[0.0], true), (&[0.000_01], false)] {
            sound.push(samples, 1);
            assert_eq!(sound.is_blank(), is_blank);
        }
    }

    #[test]
    fn channels_are_averaged_and_broken_samples_silenced() {
        let mut sound = Sound::new(16_000);
        sound.push(&[1.0, 0.0, f32::NAN, 0.5], 2);
        assert_eq!(sound.resampled().unwrap(), [0.5, 0.0]);
    }
}
