//! Word vectors from elsewhere, completed and cut to size for a corpus.

use burn::tensor::Tensor;
use topicspace_corpus::{Counts, KnownVectors, Vocabulary};
use topicspace_ops::{PrincipalAxes, TruncatedSvd, matrix, unit_rows};
use topicspace_run::{Run, standard_normal};
use topicspace_tmsa::TfIdf;

use crate::{Coverage, Error, Result};

/// Below this share of the tokens, the vectors are most likely of another language or letter case.
const LEAST_COVERAGE: f64 = 0.1;
/// Finding every principal axis takes the cube of the width, so past this only the leading ones are.
const WIDEST_FOR_ALL_AXES: usize = 1024;

/// A vector for every word, of at most `dim` coordinates.
pub(crate) fn complete(
    known: KnownVectors,
    dim: usize,
    vocabulary: &Vocabulary,
    counts: &Counts,
    run: &Run,
) -> Result<(Tensor<2>, Coverage)> {
    let KnownVectors { dim: width, mut rows } = known;
    let words = vocabulary.len();
    // Zeros are what other tools write for a word that they lack.
    rows.iter_mut().for_each(|row| _ = row.take_if(|row| row.iter().all(|&it| it == 0.0)));
    let present = Vec::from_iter(rows.iter().map(|row| f32::from(row.is_some())));
    let found = rows.iter().flatten().count();
    let covered =
        vocabulary.counts().zip(&rows).filter_map(|(count, row)| row.as_ref().and(Some(count)));
    let coverage = Coverage {
        words: found as f64 / words as f64,
        tokens: covered.sum::<u64>() as f64 / counts.tokens() as f64,
    };
    let percent = 100.0 * coverage.tokens;
    if coverage.tokens < LEAST_COVERAGE {
        return Err(Error::Uncovered { percent });
    }
    tracing::info!("The vectors cover {found} of {words} words, and {percent:.1}% of the tokens");

    let values = rows.into_iter().flat_map(|row| row.unwrap_or_else(|| vec![0.0; width]));
    let mut vectors = matrix(values.collect(), [words, width], &run.device);
    let present = matrix(present, [words, 1], &run.device);
    let weights = present.clone() / found as f32;
    if width > dim {
        tracing::info!("Reducing {width} dimensions to {dim} (`dim`)");
        vectors = reduced(unit_rows(vectors), present.clone(), dim, run);
    }
    if found < words {
        // A missing word points where its documents do, as far from the mean as a known one stands.
        let mean = weights.clone().transpose().matmul(vectors.clone());
        let centred = (vectors.clone() - mean.clone()) * present.clone();
        let radius = (centred.clone().square().sum_dim(1) * weights).sum_dim(0).sqrt();
        let weighting = TfIdf::new(counts, words, 1.0);
        let documents = weighting.matrix(&run.device);
        let sums = documents.matmul(unit_rows(centred));
        let guesses = documents.transposed().matmul(unit_rows(sums.clone() - sums.mean_dim(0)));
        vectors = vectors + (mean + unit_rows(guesses) * radius) * (-present + 1.0);
    }
    Ok((vectors, coverage))
}

/// The `dim` leading principal components of the `vectors` `[V, width]` for which `present`
/// `[V, 1]` is 1. The others become 0.
fn reduced(vectors: Tensor<2>, present: Tensor<2>, dim: usize, run: &Run) -> Tensor<2> {
    let weights = present.clone() / present.clone().sum_dim(0);
    let mean = weights.clone().transpose().matmul(vectors.clone());
    let centred = (vectors - mean) * present;
    let axes = if centred.dims()[1] <= WIDEST_FOR_ALL_AXES {
        PrincipalAxes::of(centred.clone(), weights.squeeze_dim(1)).axes.narrow(1, 0, dim)
    } else {
        let mut random = run.stream("principal axes", &[]);
        TruncatedSvd::of_tensor(centred.clone(), dim, standard_normal(&mut random)).vectors
    };
    centred.matmul(axes)
}
