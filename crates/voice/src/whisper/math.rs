//! The layers that Whisper is made of, over rten's matrix and vector kernels. Matrices are row-major.

use rayon::prelude::*;
use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_tensor::prelude::*;
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};

/// Shapes are checked when a model is loaded.
const SHAPES: &str = "matching shapes";

/// `columns` columns of a matrix that is `width` wide, starting at column `first`.
fn columns(data: &[f32], width: usize, first: usize, columns: usize) -> Matrix<'_> {
    Matrix::from_slice_with_strides([data.len() / width, columns], &data[first..], [width, 1]).expect(SHAPES)
}

fn product(a: Matrix, b: Matrix, scale: f32, bias: Option<&[f32]>) -> Vec<f32> {
    let mut out = vec![0.0; a.size(0) * b.size(1)];
    let options = GemmOptions { alpha: scale, bias: bias.map(BiasVector::Row), ..GemmOptions::default() };
    GemmExecutor::<f32>::new().gemm(&mut out, GemmInputA::Unpacked(a), GemmInputB::Unpacked(b), options).expect(SHAPES);
    out
}

pub struct Linear {
    /// A row of `inputs` weights for each output.
    pub weight: Vec<f32>,
    pub bias: Option<Vec<f32>>,
    pub inputs: usize,
}

impl Linear {
    pub fn apply(&self, rows: &[f32]) -> Vec<f32> {
        let whole = |data| columns(data, self.inputs, 0, self.inputs);
        product(whole(rows), whole(&self.weight).transposed(), 1.0, self.bias.as_deref())
    }

    /// Treats the weights as a convolution over three neighbouring rows, with zeros past either end.
    pub fn convolve(&self, rows: &[f32], stride: usize) -> Vec<f32> {
        let channels = self.inputs / 3;
        let mut patches = vec![0.0; rows.len() / channels / stride * self.inputs];
        for (step, patch) in patches.chunks_exact_mut(self.inputs).enumerate() {
            for tap in 0..3 {
                let row = (step * stride + tap).checked_sub(1).and_then(|row| rows.chunks_exact(channels).nth(row));
                patch[tap..].iter_mut().step_by(3).zip(row.unwrap_or_default()).for_each(|(to, from)| *to = *from);
            }
        }
        self.apply(&patches)
    }
}

pub struct Norm {
    pub weight: Vec<f32>,
    pub bias: Vec<f32>,
}

impl Norm {
    pub fn apply(&self, rows: &[f32]) -> Vec<f32> {
        let mut out = rows.to_vec();
        let width = self.weight.len() as f32;
        for row in out.chunks_exact_mut(self.weight.len()) {
            let mean = Sum::new(row).dispatch() / width;
            let variance = SumSquareSub::new(row, mean).dispatch() / width;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + 1e-5).sqrt().recip(),
                element_scale: Some(&self.weight),
                element_bias: Some(&self.bias),
                bias: 0.0,
            };
            Normalize::new_mut(row, options).dispatch();
        }
        out
    }
}

/// The keys and values that attention looks back on, kept apart for each head so that each reads one block.
#[derive(Clone)]
pub struct Memory {
    heads: Vec<(Vec<f32>, Vec<f32>)>,
    head_width: usize,
}

impl Memory {
    pub fn new(heads: usize, width: usize) -> Self {
        Self { heads: vec![Default::default(); heads], head_width: width / heads }
    }

    pub fn extend(&mut self, keys: &[f32], values: &[f32]) {
        let parts = keys.chunks_exact(self.head_width).zip(values.chunks_exact(self.head_width));
        for (head, (key, value)) in (0..self.heads.len()).cycle().zip(parts) {
            self.heads[head].0.extend_from_slice(key);
            self.heads[head].1.extend_from_slice(value);
        }
    }

    /// Scaled dot-product attention of every row of `queries` over all that is remembered.
    pub fn attend(&self, queries: &[f32]) -> Vec<f32> {
        let narrow = self.head_width;
        let width = self.head_width * self.heads.len();
        let attend = |(head, (keys, values)): (usize, &(Vec<f32>, Vec<f32>))| {
            let count = keys.len() / narrow;
            let queries = columns(queries, width, head * narrow, narrow);
            let keys = columns(keys, narrow, 0, narrow);
            let mut scores = product(queries, keys.transposed(), (narrow as f32).sqrt().recip(), None);
            scores.chunks_exact_mut(count).for_each(softmax);
            product(columns(&scores, count, 0, count), columns(values, narrow, 0, narrow), 1.0, None)
        };
        let heads: Vec<_> = self.heads.par_iter().enumerate().map(attend).collect();
        let mut out = Vec::with_capacity(queries.len());
        for row in 0..queries.len() / width {
            for head in &heads {
                out.extend_from_slice(&head[row * narrow..][..narrow]);
            }
        }
        out
    }
}

pub fn softmax(row: &mut [f32]) {
    Softmax::new_mut(row).dispatch();
}

pub fn gelu(mut values: Vec<f32>) -> Vec<f32> {
    values.par_chunks_mut(1 << 16).for_each(|part| Gelu {}.map_mut(part));
    values
}

pub fn add(sum: &mut [f32], values: &[f32]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}
