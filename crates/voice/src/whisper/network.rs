//! Whisper's encoder and decoder, laid out as Hugging Face's `openai/whisper-*` checkpoints are.

use std::io;
use std::num::NonZeroU16;

use serde::Deserialize;

use super::math::{Linear, Memory, Norm, add, gelu};
use super::mel::{FRAMES, Spectrogram};
use super::weights::Weights;

/// The most tokens that the decoder has positions for.
pub const MAX_TOKENS: usize = 448;

/// `config.json`.
#[derive(Deserialize)]
pub struct Sizes {
    d_model: NonZeroU16,
    encoder_attention_heads: NonZeroU16,
    encoder_layers: usize,
    decoder_layers: usize,
    num_mel_bins: NonZeroU16,
    pub vocab_size: NonZeroU16,
}

struct Attention {
    norm: Norm,
    query: Linear,
    key: Linear,
    value: Linear,
    out: Linear,
}

impl Attention {
    fn load(weights: &mut Weights, name: &str, width: usize) -> io::Result<Self> {
        let norm = weights.norm(&format!("{name}_layer_norm"), width)?;
        let mut part = |part| weights.linear(&format!("{name}.{part}_proj"), width, width);
        Ok(Self { norm, query: part("q")?, key: part("k")?, value: part("v")?, out: part("out")? })
    }

    fn remember(&self, rows: &[f32], memory: &mut Memory) {
        memory.extend(&self.key.apply(rows), &self.value.apply(rows));
    }

    fn recall(&self, rows: &[f32], memory: &Memory) -> Vec<f32> {
        self.out.apply(&memory.attend(&self.query.apply(rows)))
    }
}

struct Layer {
    own: Attention,
    /// The decoder's attention to the sound.
    cross: Option<Attention>,
    norm: Norm,
    widen: Linear,
    narrow: Linear,
}

impl Layer {
    fn load(weights: &mut Weights, name: &str, width: usize, decodes: bool) -> io::Result<Self> {
        Ok(Self {
            own: Attention::load(weights, &format!("{name}.self_attn"), width)?,
            cross: decodes.then(|| Attention::load(weights, &format!("{name}.encoder_attn"), width)).transpose()?,
            norm: weights.norm(&format!("{name}.final_layer_norm"), width)?,
            widen: weights.linear(&format!("{name}.fc1"), width, 4 * width)?,
            narrow: weights.linear(&format!("{name}.fc2"), 4 * width, width)?,
        })
    }

    fn apply(&self, rows: &mut [f32], past: &mut Memory, sound: Option<&Memory>) {
        let normal = self.own.norm.apply(rows);
        self.own.remember(&normal, past);
        add(rows, &self.own.recall(&normal, past));
        if let Some((cross, sound)) = self.cross.as_ref().zip(sound) {
            add(rows, &cross.recall(&cross.norm.apply(rows), sound));
        }
        add(rows, &self.narrow.apply(&gelu(self.widen.apply(&self.norm.apply(rows)))));
    }
}

struct Stack {
    positions: Vec<f32>,
    layers: Vec<Layer>,
    norm: Norm,
}

pub struct Network {
    spectrogram: Spectrogram,
    convolutions: [Linear; 2],
    encoder: Stack,
    decoder: Stack,
    /// Maps tokens in, and rows out to scores.
    embedding: Linear,
    blank: Memory,
}

impl Network {
    pub fn load(sizes: &Sizes, weights: &mut Weights) -> io::Result<Self> {
        let [width, heads, bands, tokens] =
            [sizes.d_model, sizes.encoder_attention_heads, sizes.num_mel_bins, sizes.vocab_size]
                .map(|size| usize::from(size.get()));
        if width % heads != 0 {
            return Err(io::Error::other("config.json's attention heads do not divide its width"));
        }
        let mut stack = |name: &str, layers, positions: usize| {
            let layer = |index| Layer::load(weights, &format!("{name}.layers.{index}"), width, name == "decoder");
            io::Result::Ok(Stack {
                layers: (0..layers).map(layer).collect::<io::Result<_>>()?,
                positions: weights.tensor(&format!("{name}.embed_positions.weight"), positions * width)?,
                norm: weights.norm(&format!("{name}.layer_norm"), width)?,
            })
        };
        Ok(Self {
            encoder: stack("encoder", sizes.encoder_layers, FRAMES / 2)?,
            decoder: stack("decoder", sizes.decoder_layers, MAX_TOKENS)?,
            convolutions: [
                weights.linear("encoder.conv1", 3 * bands, width)?,
                weights.linear("encoder.conv2", 3 * width, width)?,
            ],
            embedding: weights.linear("decoder.embed_tokens", width, tokens)?,
            spectrogram: Spectrogram::new(bands),
            blank: Memory::new(heads, width),
        })
    }

    /// Encodes up to half a minute of sound, ready to be decoded.
    pub fn listen(&self, samples: &[f32]) -> Decoding<'_> {
        let [first, second] = &self.convolutions;
        let mut rows = gelu(second.convolve(&gelu(first.convolve(&self.spectrogram.of(samples), 1)), 2));
        add(&mut rows, &self.encoder.positions);
        for layer in &self.encoder.layers {
            layer.apply(&mut rows, &mut self.blank.clone(), None);
        }
        let rows = self.encoder.norm.apply(&rows);
        let memories = |cross: &Attention| {
            let mut sound = self.blank.clone();
            cross.remember(&rows, &mut sound);
            (self.blank.clone(), sound)
        };
        let memories = self.decoder.layers.iter().filter_map(|layer| layer.cross.as_ref()).map(memories).collect();
        Decoding { network: self, memories, position: 0 }
    }
}

pub struct Decoding<'a> {
    network: &'a Network,
    /// For each layer, the tokens so far and the sound.
    memories: Vec<(Memory, Memory)>,
    position: usize,
}

impl Decoding<'_> {
    /// Feeds one token, of at most [`MAX_TOKENS`], and scores every token that could follow.
    pub fn step(&mut self, token: usize) -> Vec<f32> {
        let Network { decoder, embedding, .. } = self.network;
        let width = embedding.inputs;
        let mut row = embedding.weight[token * width..][..width].to_vec();
        add(&mut row, &decoder.positions[self.position * width..]);
        self.position += 1;
        for (layer, (past, sound)) in decoder.layers.iter().zip(&mut self.memories) {
            layer.apply(&mut row, past, Some(sound));
        }
        embedding.apply(&decoder.norm.apply(&row))
    }
}
