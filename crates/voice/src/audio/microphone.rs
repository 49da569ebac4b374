//! Records from the system's default input. The device is open only while a recording lasts.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{ErrorKind, FromSample, SampleFormat, SizedSample};

use super::{MAX_SECONDS, Sound};
use crate::failure::Failure;

pub const LIMIT: Duration = Duration::from_secs(MAX_SECONDS as u64);

#[derive(Default)]
struct Tape {
    sound: Sound,
    full: bool,
    fault: Option<cpal::Error>,
}

#[derive(Clone)]
struct Shared(Arc<Mutex<Tape>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Tape> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Recording {
    stream: cpal::Stream,
    tape: Shared,
    started: Instant,
}

impl Recording {
    pub fn start() -> Result<Self, Failure> {
        let device = cpal::default_host().default_input_device().ok_or_else(|| unusable(&"none is connected"))?;
        let config = device.default_input_config().map_err(|error| unusable(&error))?;
        let tape = Shared(Arc::new(Mutex::new(Tape { sound: Sound::new(config.sample_rate()), ..Tape::default() })));
        let open = match config.sample_format() {
            SampleFormat::F32 => open::<f32>,
            SampleFormat::F64 => open::<f64>,
            SampleFormat::I16 => open::<i16>,
            SampleFormat::I24 => open::<cpal::I24>,
            SampleFormat::I32 => open::<i32>,
            SampleFormat::U8 => open::<u8>,
            SampleFormat::U16 => open::<u16>,
            other => return Err(unusable(&format!("it records in the format {other}"))),
        };
        let stream = open(&device, config.into(), tape.clone()).map_err(|error| unusable(&error))?;
        stream.play().map_err(|error| unusable(&error))?;
        Ok(Self { stream, tape, started: Instant::now() })
    }

    /// Whether the two minutes are up or the microphone has gone.
    pub fn is_over(&self) -> bool {
        let tape = self.tape.lock();
        tape.full || tape.fault.is_some() || self.started.elapsed() >= LIMIT
    }

    /// What was recorded. If the microphone went away, that is what was said until then.
    pub fn finish(self) -> Result<Sound, Failure> {
        drop(self.stream);
        match std::mem::take(&mut *self.tape.lock()) {
            Tape { sound, fault: Some(fault), .. } if sound.samples.is_empty() => Err(unusable(&fault)),
            Tape { sound, .. } if sound.is_blank() => Err(muted()),
            Tape { sound, .. } => Ok(sound),
        }
    }
}

fn open<T: SizedSample>(
    device: &cpal::Device,
    config: cpal::StreamConfig,
    tape: Shared,
) -> Result<cpal::Stream, cpal::Error>
where
    f32: FromSample<T>,
{
    let channels = config.channels;
    let faults = tape.clone();
    let mut samples = Vec::new();
    let on_sound = move |data: &[T], _: &_| {
        samples.clear();
        samples.extend(data.iter().map(|sample| sample.to_sample::<f32>()));
        let mut tape = tape.lock();
        tape.full = !tape.sound.push(&samples, channels);
    };
    let on_error = move |error: cpal::Error| {
        if !matches!(error.kind(), ErrorKind::DeviceChanged | ErrorKind::Xrun | ErrorKind::RealtimeDenied) {
            faults.lock().fault = Some(error);
        }
    };
    device.build_input_stream(config, on_sound, on_error, None)
}

/// macOS reports no error to a program that may not use the microphone. It records zeros, as a muted one does.
fn muted() -> Failure {
    let permission = if cfg!(target_os = "macos") {
        "your terminal or your keypad's app is allowed under System Settings > Privacy & Security > Microphone"
    } else {
        "the system's privacy settings allow recording"
    };
    let message = format!(
        "The microphone gave only silence. Check that it is the default input, that it is not muted, and that {permission}."
    );
    Failure::new("MUTED", message)
}

fn unusable(cause: &dyn std::fmt::Display) -> Failure {
    let cause = cause.to_string();
    let message = format!(
        "Cannot record from a microphone: {}. Check the system's default input and its privacy settings.",
        cause.trim_end_matches('.')
    );
    Failure::new("NO MIC", message)
}
