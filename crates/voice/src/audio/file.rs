//! Decodes an audio file.

use std::fs::File;
use std::path::Path;

use symphonia::core::codecs::audio::AudioDecoderOptions;
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatOptions, TrackType};
use symphonia::core::io::{MediaSourceStream, MediaSourceStreamOptions};
use symphonia::core::meta::MetadataOptions;

use super::Sound;
use crate::failure::Failure;

const RATES: std::ops::RangeInclusive<u32> = 4000..=384_000;

pub fn read(path: &Path) -> Result<Sound, Failure> {
    let refuse = |why: &str| Failure::new("BAD AUDIO", format!("{} {why}", path.display()));
    let not_audio = || refuse("is not audio that slopdeck reads. Use WAV, FLAC, MP3, M4A (AAC) or Ogg Vorbis.");
    let file = File::open(path).map_err(|error| refuse(&format!("cannot be opened: {error}")))?;
    let stream = MediaSourceStream::new(Box::new(file), MediaSourceStreamOptions::default());
    let mut format = symphonia::default::get_probe()
        .probe(&Hint::new(), stream, FormatOptions::default(), MetadataOptions::default())
        .map_err(|_| not_audio())?;
    let track = format.default_track(TrackType::Audio).ok_or_else(not_audio)?;
    let id = track.id;
    let codec = track.codec_params.as_ref().and_then(|codec| codec.audio()).ok_or_else(not_audio)?;
    let mut decoder = symphonia::default::get_codecs()
        .make_audio_decoder(codec, &AudioDecoderOptions::default())
        .map_err(|_| not_audio())?;

    let mut sound = None;
    let mut samples = Vec::new();
    loop {
        let packet = match format.next_packet() {
            Ok(Some(packet)) if packet.track_id == id => packet,
            Ok(Some(_)) => continue,
            Ok(None) => break,
            // A recorder that wrote to a pipe, or was stopped, leaves a header that promises more.
            Err(Error::IoError(error)) if error.kind() == std::io::ErrorKind::UnexpectedEof => break,
            Err(error) => return Err(refuse(&format!("is damaged: {error}"))),
        };
        let frames = match decoder.decode(&packet) {
            Ok(frames) => frames,
            // As a player does: one bad packet is a few milliseconds.
            Err(Error::DecodeError(_)) => continue,
            Err(error) => return Err(refuse(&format!("is damaged: {error}"))),
        };
        let rate = frames.spec().rate();
        let channels = frames.spec().channels().count();
        if !RATES.contains(&rate) {
            return Err(refuse(&format!("has a sample rate of {rate} Hz, outside 4 to 384 kHz.")));
        }
        samples.resize(frames.samples_interleaved(), 0.0_f32);
        frames.copy_to_slice_interleaved(&mut samples);
        let channels = u16::try_from(channels).map_err(|_| not_audio())?;
        if !sound.get_or_insert_with(|| Sound::new(rate)).push(&samples, channels) {
            return Err(refuse("is longer than two minutes, which is the most that a dictation may be."));
        }
    }
    sound.ok_or_else(|| refuse("holds no sound."))
}
