//! The words and documents that a report shows, and what it says of each.

use std::collections::BTreeSet;

use burn::tensor::Tensor;
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use serde::Serialize;
use topicspace_ops::{select_rows, to_vec, unit_rows};
use topicspace_run::Run;
use topicspace_tmsa::Topic;

use super::map::{Map, Place};
use crate::Model;
use crate::documents::SharedSpace;
use crate::nearest::largest_products;
use crate::query::ranked;

/// Beside those of the topics. They bound the page's size, and the time to find the neighbours.
const MOST_DOCUMENTS: usize = 20_000;
const MOST_WORDS: usize = 8_000;
const TOP_WORDS: usize = 15;
const KEYWORDS: usize = 10;
const NEIGHBOURS: usize = 6;

#[derive(Serialize)]
pub(super) struct TopicView<'a> {
    share: f32,
    place: Place,
    words: Vec<usize>,
    /// What is shown for each of those words: itself, or a phrase.
    terms: Vec<&'a str>,
    /// The percentage of each of those words' uses that is the topic's.
    uses: Vec<u8>,
    documents: Vec<usize>,
}

#[derive(Serialize)]
pub(super) struct WordView<'a> {
    word: &'a str,
    count: u64,
    place: Place,
    topics: Shares,
    near: Vec<u32>,
    documents: Vec<u32>,
}

#[derive(Serialize)]
pub(super) struct DocumentView<'a> {
    id: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<&'a str>,
    tokens: u64,
    place: Place,
    topics: Shares,
    /// Joined by a comma and a space, which no word or phrase holds.
    keywords: String,
    near: Vec<u32>,
}

/// The largest topics, each with its percentage.
type Shares = Vec<(usize, u8)>;

pub(super) struct Shown<'a> {
    model: &'a Model,
    map: Map,
    /// Their numbers in the model, ascending.
    words: Vec<u32>,
    documents: Vec<u32>,
    word_vectors: Tensor<2>,
    document_vectors: Tensor<2>,
    /// Each shown word's share of each topic.
    word_shares: Vec<Vec<f32>>,
}

impl<'a> Shown<'a> {
    pub fn of(model: &'a Model, run: &Run) -> Self {
        let topics = || model.topic_space.iter().flat_map(|space| &space.topics);
        let commonest = 0..MOST_WORDS.min(model.words.vocabulary.len()) as u32;
        let words = ascending(commonest.chain(topics().flat_map(top_words)));
        let all = 0..model.records.len() as u32;
        let worded = Vec::from_iter(all.filter(|&at| !model.counts.words(at as usize).is_empty()));
        let sample = worded.sample(&mut run.stream("report", &[]), MOST_DOCUMENTS);
        let documents = ascending(sample.chain(topics().flat_map(|it| &it.documents)).copied());

        let space = SharedSpace::of(model, &run.device);
        let document_vectors = select_rows(space.documents(), &documents);
        let word_shares = match model.word_shares(&words, &run.device) {
            Ok(shares) => to_vec(shares).chunks(topics().count()).map(Vec::from).collect(),
            Err(_) => vec![Vec::new(); words.len()],
        };
        let shares = (model.topic_space.as_ref())
            .map(|space| select_rows(space.shares.to_tensor(&run.device), &documents));
        let map = Map::of(document_vectors.clone(), shares);
        let word_vectors = select_rows(space.words, &words);
        Self { model, map, words, documents, word_vectors, document_vectors, word_shares }
    }

    pub fn topics(&self) -> Vec<TopicView<'a>> {
        let Some(space) = &self.model.topic_space else { return Vec::new() };
        let view = |(number, (topic, place)): (usize, (&'a Topic, Place))| {
            let words = positions(&self.words, top_words(topic));
            TopicView {
                share: topic.share,
                place,
                uses: words.iter().map(|&word| percent(self.word_shares[word][number])).collect(),
                words,
                terms: self.model.top_words(topic).take(TOP_WORDS).map(clipped).collect(),
                documents: positions(&self.documents, topic.documents.iter().copied()),
            }
        };
        space.topics.iter().zip(self.map.topic_places()).enumerate().map(view).collect()
    }

    pub fn words(&self) -> Vec<WordView<'a>> {
        let vocabulary = &self.model.words.vocabulary;
        let vectors = &self.model.words.vectors;
        let near =
            neighbours(select_rows(vectors.to_tensor(&self.word_vectors.device()), &self.words));
        let related =
            largest_products(self.word_vectors.clone(), self.document_vectors.clone(), NEIGHBOURS);
        let places = self.map.places(self.word_vectors.clone());
        let counts = Vec::from_iter(vocabulary.counts());
        let view = |(at, near): (usize, _)| WordView {
            word: clipped(vocabulary.word(self.words[at] as usize)),
            count: counts[self.words[at] as usize],
            place: places[at],
            topics: largest(&self.word_shares[at]),
            near,
            documents: related[at].iter().map(|&(document, _)| document).collect(),
        };
        near.into_iter().enumerate().map(view).collect()
    }

    pub fn documents(&self) -> Vec<DocumentView<'a>> {
        let model = self.model;
        let own_words = self.model.own_words(KEYWORDS);
        let view = |(&at, place, near): (&u32, _, _)| {
            let at = at as usize;
            let record = &model.records[at];
            DocumentView {
                id: clipped(&record.id),
                title: record.title.as_deref().map(clipped),
                label: record.class().map(clipped),
                tokens: model.counts.length(at),
                place,
                topics: model
                    .topic_space
                    .iter()
                    .flat_map(|it| largest(it.shares.row(at)))
                    .collect(),
                keywords: Vec::from_iter(own_words(at).into_iter().map(clipped)).join(", "),
                near,
            }
        };
        let vectors = &self.document_vectors;
        (&self.documents, self.map.places(vectors.clone()), neighbours(vectors.clone()))
            .into_par_iter()
            .map(view)
            .collect()
    }
}

fn top_words(topic: &Topic) -> impl Iterator<Item = u32> {
    topic.words.iter().copied().take(TOP_WORDS)
}

fn ascending(numbers: impl Iterator<Item = u32>) -> Vec<u32> {
    BTreeSet::from_iter(numbers).into_iter().collect()
}

fn positions(shown: &[u32], numbers: impl Iterator<Item = u32>) -> Vec<usize> {
    numbers.filter_map(|number| shown.binary_search(&number).ok()).collect()
}

/// Each row's nearest other rows, by cosine.
fn neighbours(vectors: Tensor<2>) -> Vec<Vec<u32>> {
    let unit = unit_rows(vectors);
    let others = |(found, own): (Vec<(u32, f32)>, u32)| {
        found.into_iter().map(|(row, _)| row).filter(|&row| row != own).take(NEIGHBOURS).collect()
    };
    largest_products(unit.clone(), unit, NEIGHBOURS + 1).into_iter().zip(0..).map(others).collect()
}

fn largest(shares: &[f32]) -> Shares {
    let largest = ranked(shares, 3).into_iter().map(|it| (it.number, percent(it.score)));
    largest
        .enumerate()
        .filter(|&(rank, (_, percent))| rank == 0 || percent >= 3)
        .map(|it| it.1)
        .collect()
}

fn percent(share: f32) -> u8 {
    (100.0 * share).round() as u8
}

fn clipped(text: &str) -> &str {
    &text[..text.floor_char_boundary(160)]
}
