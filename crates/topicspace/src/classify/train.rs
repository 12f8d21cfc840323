use std::collections::BTreeSet;

use burn::module::Module;
use burn::tensor::Device;
use rand::seq::SliceRandom;
use topicspace_corpus::{Corpus, Counts, Document, Record, TokenSettings, Vocabulary};
use topicspace_eval::{Scores, likeliest};
use topicspace_ops::{Sparse, matrix, to_vec, unit_rows};
use topicspace_run::Run;
use topicspace_tmsa::TfIdf;

use super::layer::{Examples, Layer, Pretrained};
use super::{Classifier, Description};
use crate::{Error, Matrix, Model, Result};

/// One in this many of each class's documents is kept for validation.
const VALIDATION: usize = 10;
/// Before the least, the validation error can rise while the predictions still improve.
const LEAST_ROUNDS: usize = 12;
const MOST_ROUNDS: usize = 20;
/// Training stops when a round lowers the validation error by less than this share.
const LEAST_GAIN: f32 = 0.005;
/// The length of the word vectors. The longer they are, the more the layer relies on them rather
/// than on corrections of single words.
const VECTOR_LENGTH: f32 = 0.3;
const MOST_CLASSES: usize = 1000;
/// The most votes, of words for classes. Past it, the rarest words are left out.
const MOST_VOTES: usize = 1 << 24;

/// A classifier, and how its training went.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Trained {
    /// The classifier, trained on all the examples.
    pub classifier: Classifier,
    /// The scores on the validation documents, from before they were trained on. A class with under
    /// ten documents has none there.
    pub validation: Scores,
    /// How many documents were examples.
    pub examples: usize,
    /// How many were not, for having no label or a split other than `train`.
    pub skipped: usize,
}

impl Model {
    /// Trains a classifier on the documents that have a label, and whose split is `train` or absent.
    ///
    /// It reads every word of theirs, since stop words, rare words and numbers can tell a class
    /// too. The documents of a rare class weigh more.
    pub fn train_classifier(
        &self,
        documents: impl IntoIterator<Item = Result<Document, topicspace_corpus::Error>, IntoIter: Send>,
        run: &Run,
    ) -> Result<Trained> {
        let tokens = TokenSettings {
            stop_words: Some(Vec::new()),
            min_count: 1,
            numbers: true,
            ..self.settings.tokens.clone()
        };
        let mut skipped = 0;
        let examples = documents.into_iter().filter(|document| {
            let skip = document.as_ref().is_ok_and(|document| !is_example(document));
            skipped += usize::from(skip);
            !skip
        });
        let corpus = match Corpus::build(examples, &tokens) {
            Err(topicspace_corpus::Error::NoWords) if skipped > 0 => {
                Err(Error::Classes { found: 0, most: MOST_CLASSES })
            }
            corpus => corpus.map_err(Error::from),
        }?;
        let labels = Vec::from_iter(corpus.records().iter().filter_map(Record::class));
        let classes =
            Vec::from_iter(BTreeSet::from_iter(labels.iter().map(|&label| label.to_owned())));
        if !(2..=MOST_CLASSES).contains(&classes.len()) {
            return Err(Error::Classes { found: classes.len(), most: MOST_CLASSES });
        }
        let mut members = vec![Vec::new(); classes.len()];
        for (label, document) in labels.iter().zip(0..) {
            members[classes.partition_point(|class| class.as_str() < *label)].push(document);
        }

        let entries =
            corpus.vocabulary().words().map(String::from).zip(corpus.vocabulary().counts());
        let vocabulary = Vocabulary::new(entries.take(MOST_VOTES / classes.len()));
        let known = |tokens: &Vec<u32>| {
            Vec::from_iter(
                tokens.iter().copied().filter(|&word| (word as usize) < vocabulary.len()),
            )
        };
        let counts = Counts::of(&Vec::from_iter(corpus.tokens().iter().map(known)));
        let task = Task { counts, words: self.pretrained(&vocabulary, &run.device), run };
        let (rounds, calibration, validation) = task.validate(members.clone(), &classes);

        let word_weights = task.word_weights(&members);
        let (examples, mut optimizer) =
            (task.examples(&members, &word_weights), Layer::optimizer());
        run.progress.begin("Training on all examples", rounds);
        let layer = (0..rounds).fold(Layer::new(&task.words, classes.len()), |layer, _| {
            let layer = layer.improve(&mut optimizer, &examples, &task.words);
            run.progress.advance(1);
            layer
        });
        let votes = Matrix::finite(
            layer.valid().votes(&task.words) * calibration,
            "a classifier's weights",
            "report this as a bug",
        )?;
        let description = Description {
            classes,
            biases: to_vec(layer.biases.val() * calibration),
            tokens,
            vocabulary,
            word_weights,
        };
        Ok(Trained {
            classifier: Classifier { description, votes },
            validation,
            examples: labels.len(),
            skipped,
        })
    }

    fn pretrained(&self, vocabulary: &Vocabulary, device: &Device) -> Pretrained {
        let known = &self.words.vocabulary;
        let place = |word| known.number(word).map(|number| (number as u32, 1.0));
        let vectors = self.words.vectors.to_tensor(device);
        Pretrained {
            vectors: unit_rows(vectors.clone() - vectors.mean_dim(0)) * VECTOR_LENGTH,
            places: Sparse::from_rows(vocabulary.words().map(place), known.len(), device),
        }
    }
}

fn is_example(Document { record, .. }: &Document) -> bool {
    let split = record.split.as_deref().map_or("", str::trim);
    record.class().is_some() && (split.is_empty() || split.eq_ignore_ascii_case("train"))
}

/// The examples' words. A set of examples is given as the documents of each class.
struct Task<'a> {
    counts: Counts,
    words: Pretrained,
    run: &'a Run<'a>,
}

impl Task<'_> {
    /// Trains on most of the examples until the rest stop gaining. Returns the rounds that it took,
    /// the factor that calibrates the probabilities, and the scores.
    fn validate(&self, mut members: Vec<Vec<u32>>, classes: &[String]) -> (usize, f32, Scores) {
        let mut random = self.run.stream("validation", &[]);
        let set_aside = |class: &mut Vec<u32>| {
            class.shuffle(&mut random);
            class.split_off(class.len() - class.len() / VALIDATION)
        };
        let aside = Vec::from_iter(members.iter_mut().map(set_aside));
        if aside.iter().all(Vec::is_empty) {
            return (LEAST_ROUNDS, 1.0, Scores::of([]));
        }
        let word_weights = self.word_weights(&members);
        let [training, validation] =
            [&members, &aside].map(|set| self.examples(set, &word_weights));
        let (mut layer, mut optimizer) =
            (Layer::new(&self.words, classes.len()), Layer::optimizer());
        let (mut rounds, mut before) = (0, f32::MAX);
        self.run.progress.begin("Validating", MOST_ROUNDS);
        while rounds < MOST_ROUNDS {
            layer = layer.improve(&mut optimizer, &training, &self.words);
            let error: f32 = layer.valid().error(&validation, &self.words).into_scalar();
            rounds += 1;
            tracing::debug!("round {rounds}: validation error {error:.2}");
            self.run.progress.advance(1);
            if rounds >= LEAST_ROUNDS && error > before * (1.0 - LEAST_GAIN) {
                break;
            }
            before = error;
        }
        self.run.progress.advance(MOST_ROUNDS - rounds);
        let scores = layer.valid().forward(&validation.rows, &self.words);
        let (calibration, scores) = (validation.calibration(&scores), to_vec(scores));
        let predicted = scores.chunks(classes.len()).map(|row| classes[likeliest(row)].as_str());
        let labels = aside
            .iter()
            .zip(classes)
            .flat_map(|(class, label)| class.iter().map(|_| label.as_str()));
        (rounds, calibration, Scores::of(labels.zip(predicted)))
    }

    fn word_weights(&self, members: &[Vec<u32>]) -> Vec<f32> {
        let counts = self.counts.select(&members.concat());
        TfIdf::new(&counts, self.words.places.dims()[0], 1.0).weights().to_vec()
    }

    fn examples(&self, members: &[Vec<u32>], word_weights: &[f32]) -> Examples {
        let (documents, device) = (members.concat(), &self.run.device);
        let mean_size = documents.len() as f32 / members.len() as f32;
        let target = |(class, documents): (usize, &Vec<u32>)| {
            let mut row = vec![0.0; members.len()];
            row[class] = (mean_size / documents.len() as f32).sqrt();
            row.repeat(documents.len())
        };
        let targets = members.iter().enumerate().flat_map(target).collect();
        Examples {
            rows: TfIdf::with_weights(&self.counts.select(&documents), word_weights.to_vec())
                .matrix(device),
            targets: matrix(targets, [documents.len(), members.len()], device),
        }
    }
}
