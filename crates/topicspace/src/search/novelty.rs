//! How unlike the fitted documents a text is.
//!
//! A text fits if it has near neighbours among them, by its words and by their meaning, and if its words
//! are familiar. A fitted document that is kept from matching itself stands for an ordinary unseen one.

use rand::seq::SliceRandom;
use rayon::prelude::*;
use topicspace_corpus::{Counts, Document, Reading};
use topicspace_run::Run;

use super::index::{Index, Reader, fitted_reading};
use crate::nearest::largest_products;
use crate::query::ranked;
use crate::{Model, Query, Result};

/// The most documents among which neighbours are sought.
const MOST_INDEXED: usize = 20_000;
/// The most that stand for ordinary documents, and how many of those are of like length.
const MOST_ORDINARY: usize = 2000;
const LIKE_LENGTH: usize = 250;
/// The neighbours whose cosines are averaged.
const NEIGHBOURS: usize = 3;
/// A term is familiar if so many other documents have it.
const FAMILIAR: usize = 3;
/// What each part of [`Fit::likeness`] counts for, in its own deviations.
const WEIGHTS: [f32; 3] = [4.0, 1.0, 1.0];
/// Keeps the logarithms of cosines finite.
const MARGIN: f32 = 0.02;
const CHUNK_DOCUMENTS: usize = 4096;

pub(crate) struct Novelty<'a> {
    model: &'a Model,
    index: Index<'a>,
    /// Each fitted document's row in the index, or that of its original.
    rows: Vec<Option<u32>>,
    /// By rising length.
    ordinary: Vec<Fit>,
}

/// How well a text fits.
struct Fit {
    /// Its distinct terms.
    length: usize,
    /// Its likeness to its neighbours, by words and by meaning, and its share of familiar terms.
    likeness: [f32; 3],
}

impl<'a> Novelty<'a> {
    pub fn new(model: &'a Model, run: &Run) -> Result<Self> {
        let mut indexed = model.cleaning.originals(&model.counts);
        indexed.shuffle(&mut topicspace_run::stream(model.seed, "novelty", &[]));
        indexed.truncate(MOST_INDEXED);
        let mut rows = vec![None; model.records.len()];
        indexed.iter().zip(0..).for_each(|(&document, row)| rows[document as usize] = Some(row));
        for copied in &model.cleaning.copies {
            let original = rows.get(copied.original as usize).copied().flatten();
            rows.get_mut(copied.copy as usize).into_iter().for_each(|row| *row = original);
        }
        if indexed.is_empty() {
            return Err(topicspace_corpus::Error::NoWords.into());
        }
        let ordinary = Vec::from_iter(indexed.iter().take(MOST_ORDINARY).map(|&at| at as usize));
        let mut novelty =
            Self { model, index: Index::new(model, indexed, run)?, rows, ordinary: Vec::new() };
        novelty.ordinary = novelty.fits_of_fitted(&ordinary);
        novelty.ordinary.sort_by_key(|fit| fit.length);
        Ok(novelty)
    }

    /// Of one or more new texts.
    pub fn of(&self, readings: &[Reading]) -> Vec<f32> {
        self.ranks(self.fits(readings, &vec![None; readings.len()]))
    }

    /// Of one or more fitted documents, each as if it were new.
    pub fn of_fitted(&self, documents: &[usize]) -> Vec<f32> {
        self.ranks(self.fits_of_fitted(documents))
    }

    fn fits_of_fitted(&self, documents: &[usize]) -> Vec<Fit> {
        let readings = Vec::from_iter(documents.iter().map(|&at| fitted_reading(self.model, at)));
        self.fits(&readings, &Vec::from_iter(documents.iter().map(|&at| self.rows[at])))
    }

    /// No text is matched with its `own` row.
    fn fits(&self, readings: &[Reading], own: &[Option<u32>]) -> Vec<Fit> {
        let terms: Vec<_> = readings.par_iter().map(|it| self.index.terms_of(it)).collect();
        let terms = Counts::of(&terms);
        let directions =
            self.index.directions_of(&Vec::from_iter(readings.iter().map(Reading::words)));
        let by_meaning =
            largest_products(directions, self.index.directions.clone(), NEIGHBOURS + 1);
        let fit = |(at, by_meaning): (usize, Vec<(u32, f32)>)| {
            let cosines = self.index.cosines(self.index.weights(terms.entries(at)));
            let by_words =
                ranked(&cosines, NEIGHBOURS + 1).into_iter().map(|it| (it.number as u32, it.score));
            let mean = |found: Vec<(u32, f32)>| {
                let others = found.into_iter().filter(|&(row, _)| Some(row) != own[at]);
                others.take(NEIGHBOURS).map(|(_, cosine)| cosine).sum::<f32>() / NEIGHBOURS as f32
            };
            let is_familiar = |&&term: &&u32| self.index.having(term, own[at]) >= FAMILIAR;
            let length = terms.words(at).len();
            let familiar =
                terms.words(at).iter().filter(is_familiar).count() as f32 / length.max(1) as f32;
            // Without logarithms, a few documents that quote each other would set the deviations.
            let by_words = (mean(by_words.collect()) + MARGIN).ln();
            let by_meaning = -(1.0 + MARGIN - mean(by_meaning)).ln();
            Fit { length, likeness: [by_words, by_meaning, familiar] }
        };
        by_meaning.into_par_iter().enumerate().map(fit).collect()
    }

    /// For each, the share of ordinary documents of like length that fit better.
    fn ranks(&self, fits: Vec<Fit>) -> Vec<f32> {
        let rank = |fit: Fit| {
            let shorter = self.ordinary.partition_point(|it| it.length < fit.length);
            let no_longer = self.ordinary.partition_point(|it| it.length <= fit.length);
            let size = LIKE_LENGTH.max(no_longer - shorter).min(self.ordinary.len());
            let first =
                ((shorter + no_longer).saturating_sub(size) / 2).min(self.ordinary.len() - size);
            let alike = &self.ordinary[first..first + size];
            let weights = [0, 1, 2].map(|way| WEIGHTS[way] / deviation(alike, way).max(1e-3));
            let score = |it: &Fit| {
                it.likeness.iter().zip(weights).map(|(part, weight)| part * weight).sum::<f32>()
            };
            alike.iter().filter(|it| score(it) > score(&fit)).count() as f32 / size as f32
        };
        fits.into_par_iter().map(rank).collect()
    }
}

fn deviation(fits: &[Fit], way: usize) -> f32 {
    let mean = |of: &dyn Fn(f32) -> f32| {
        fits.iter().map(|it| of(it.likeness[way])).sum::<f32>() / fits.len() as f32
    };
    let centre = mean(&|value| value);
    mean(&|value| (value - centre).powi(2)).sqrt()
}

impl Model {
    /// Each fitted document's novelty, as if it were new: the share of ordinary documents of like
    /// length that fit the corpus better.
    pub fn novelties(&self, run: &Run) -> Result<Vec<f32>> {
        let novelty = Novelty::new(self, run)?;
        let mut all = Vec::new();
        for documents in Vec::from_iter(0..self.records.len()).chunks(CHUNK_DOCUMENTS) {
            run.cancel.check()?;
            all.extend(novelty.of_fitted(documents));
        }
        Ok(all)
    }

    /// The same for a document or a text. A word has none.
    pub fn novelty(&self, query: Query, run: &Run) -> Result<Option<f32>> {
        Ok(match query {
            Query::Word(_) => None,
            Query::Document(id) => Novelty::new(self, run)?.of_fitted(&[self.document(id)?]).pop(),
            Query::Text(text) => {
                let reading = Reader::new(self, false)?.read(&Document::new("", text))?;
                Novelty::new(self, run)?.of(&[reading]).pop()
            }
        })
    }
}
