//! Reads a safetensors file one tensor at a time, so that loading needs no more memory than the model does.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use serde::Deserialize;

use super::math::{Linear, Norm};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    dtype: String,
    data_offsets: [u64; 2],
}

pub struct Weights {
    file: File,
    entries: HashMap<String, Entry>,
    /// Where the tensors begin.
    start: u64,
}

impl Weights {
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let mut length = [0; 8];
        file.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length);
        let entries: HashMap<String, Entry> = serde_json::from_reader(io::BufReader::new((&file).take(length)))
            .map_err(|_| io::Error::other("it is not a safetensors file"))?;
        let start = length.saturating_add(8);
        let size = file.metadata()?.len();
        if entries.values().any(|entry| start.saturating_add(entry.data_offsets[1]) > size) {
            return Err(io::Error::other("it is cut short"));
        }
        Ok(Self { file, entries, start })
    }

    /// The `count` numbers of a tensor.
    pub fn tensor(&mut self, name: &str, count: usize) -> io::Result<Vec<f32>> {
        let entry = self.entries.get(&format!("model.{name}"));
        let entry = entry.ok_or_else(|| io::Error::other(format!("it has no {name}, so it is not a Whisper model")))?;
        let size = match entry.dtype.as_str() {
            "F32" => 4,
            "F16" => 2,
            other => return Err(io::Error::other(format!("its numbers are {other}, not F32 or F16"))),
        };
        let [from, to] = entry.data_offsets;
        if to.checked_sub(from) != Some(count.saturating_mul(size) as u64) {
            return Err(io::Error::other(format!("its {name} is not the size that config.json implies")));
        }
        self.file.seek(SeekFrom::Start(self.start + from))?;
        let mut numbers = Vec::with_capacity(count);
        let mut buffer = vec![0; 1 << 16];
        while numbers.len() < count {
            let length = buffer.len().min((count - numbers.len()) * size);
            let bytes = &mut buffer[..length];
            self.file.read_exact(bytes)?;
            if size == 4 {
                numbers.extend(bytes.as_chunks().0.iter().map(|number| f32::from_le_bytes(*number)));
            } else {
                let widen = |number: &[u8; 2]| rten_simd::f16::from_bits(u16::from_le_bytes(*number)).to_f32();
                numbers.extend(bytes.as_chunks().0.iter().map(widen));
            }
        }
        Ok(numbers)
    }

    pub fn linear(&mut self, name: &str, inputs: usize, outputs: usize) -> io::Result<Linear> {
        let biased = self.entries.contains_key(&format!("model.{name}.bias"));
        let bias = biased.then(|| self.tensor(&format!("{name}.bias"), outputs)).transpose()?;
        Ok(Linear { weight: self.tensor(&format!("{name}.weight"), inputs * outputs)?, bias, inputs })
    }

    pub fn norm(&mut self, name: &str, width: usize) -> io::Result<Norm> {
        Ok(Norm {
            weight: self.tensor(&format!("{name}.weight"), width)?,
            bias: self.tensor(&format!("{name}.bias"), width)?,
        })
    }
}
