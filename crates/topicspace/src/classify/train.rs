use std::collections::BTreeSet;

use burn::module::Module;
use burn::tensor::Device;
use topicspace_corpus::{Corpus, Document, Record, StandingText, TokenSettings, Vocabulary};
use topicspace_eval::Scores;
use topicspace_ops::{Sparse, to_vec, unit_rows};
use topicspace_run::Run;
use topicspace_tmsa::spelling_rows;

use super::layer::{Layer, Pretrained};
use super::task::{Task, Validated};
use super::terms::{Terms, common_pairs};
use super::{Classifier, Description};
use crate::{Error, Matrix, Model, Result};

/// The length of the word vectors. The longer they are, the more the layer relies on them rather
/// than on corrections of single words.
const VECTOR_LENGTH: f32 = 0.3;
/// The same for a word's spelling, which only this many of the commonest words share.
const SPELLING_LENGTH: f32 = 0.8;
const SPELLED_WORDS: usize = 20_000;
const MOST_PAIRS: usize = 30_000;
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
    /// It reads every word of theirs, since stop words, rare words, numbers, links and
    /// signatures can tell a class too. The documents of a rare class weigh more.
    pub fn train_classifier(
        &self,
        documents: impl IntoIterator<Item = Result<Document, topicspace_corpus::Error>, IntoIter: Send>,
        run: &Run,
    ) -> Result<Trained> {
        let tokens = TokenSettings {
            stop_words: Some(Vec::new()),
            extra_stop_words: Vec::new(),
            min_count: 1,
            numbers: true,
            strip_markup: false,
            strip_standing_text: false,
            standing_text: StandingText::default(),
            merge_copies: false,
            phrases: false,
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
        let documents = Vec::from_iter(corpus.tokens().iter().map(known));
        let pairs = common_pairs(&documents, MOST_PAIRS.min(MOST_VOTES / 4 / classes.len()));
        let task = Task {
            terms: Terms::of(&documents, &pairs),
            sizes: [vocabulary.len(), pairs.len()],
            words: self.pretrained(&vocabulary, pairs.len(), &run.device),
            run,
        };
        let Validated { rounds, opening, calibration, scores: validation } =
            task.validate(members.clone(), &classes);

        let weighting = task.weighting(&members, opening);
        let examples = task.examples(&members, &weighting);
        let mut optimizer = Layer::optimizer();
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
            pairs,
            weighting,
        };
        Ok(Trained {
            classifier: Classifier { description, votes },
            validation,
            examples: labels.len(),
            skipped,
        })
    }

    fn pretrained(&self, vocabulary: &Vocabulary, pairs: usize, device: &Device) -> Pretrained {
        let known = &self.words.vocabulary;
        let (mut spellings, runs) =
            spelling_rows(vocabulary.words().take(SPELLED_WORDS), SPELLING_LENGTH, SPELLED_WORDS);
        spellings.resize(vocabulary.len() + pairs, Vec::new());
        let mut places = vocabulary.words().map(|word| known.number(word));
        let traits = spellings.into_iter().map(|runs| {
            let place = places.next().flatten().map(|number| (number as u32, 1.0));
            let runs = runs.into_iter().map(|(run, weight)| (known.len() as u32 + run, weight));
            place.into_iter().chain(runs)
        });
        let vectors = self.words.vectors.to_tensor(device);
        Pretrained {
            vectors: unit_rows(vectors.clone() - vectors.mean_dim(0)) * VECTOR_LENGTH,
            traits: Sparse::from_rows(traits, known.len() + runs, device),
        }
    }
}

fn is_example(Document { record, .. }: &Document) -> bool {
    let split = record.split.as_deref().map_or("", str::trim);
    record.class().is_some() && (split.is_empty() || split.eq_ignore_ascii_case("train"))
}
