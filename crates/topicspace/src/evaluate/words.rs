//! The usual files of word pairs and analogies.

use std::path::Path;

use topicspace_corpus::Tokenizer;
use topicspace_eval::{Covered, analogy_accuracy, word_similarity};
use topicspace_run::Run;

use crate::{Error, Model, Result};

impl Model {
    /// Spearman's correlation with a file of lines `word word rating`, as in WordSim-353.
    pub fn score_word_pairs(&self, path: impl AsRef<Path>, run: &Run) -> Result<Covered> {
        let number = self.word_numbers()?;
        let pairs = read_items(path.as_ref(), "two words and a rating", |fields| {
            let rating = fields[fields.len().min(2)..].iter().find_map(|field| field.parse().ok());
            let rating = rating.filter(|rating: &f64| rating.is_finite())?;
            Some(number(fields[0]).zip(number(fields[1])).map(|(a, b)| ([a, b], rating)))
        })?;
        Ok(word_similarity(self.words.vectors.to_tensor(&run.device), &pairs))
    }

    /// The accuracy on a file of lines `a b c d`, as in word2vec's `questions-words.txt`.
    pub fn score_analogies(&self, path: impl AsRef<Path>, run: &Run) -> Result<Covered> {
        let number = self.word_numbers()?;
        let questions = read_items(path.as_ref(), "four words", |fields| {
            let [a, b, c, d] = <[&str; 4]>::try_from(fields).ok()?.map(&number);
            Some(a.zip(b).zip(c.zip(d)).map(|((a, b), (c, d))| [a, b, c, d]))
        })?;
        Ok(analogy_accuracy(self.words.vectors.to_tensor(&run.device), &questions))
    }

    /// Looks a word up as the model's tokenizer would write it, or else in lower case.
    fn word_numbers(&self) -> Result<impl Fn(&str) -> Option<u32>> {
        let (tokenizer, vocabulary) =
            (Tokenizer::new(&self.settings.tokens)?, &self.words.vocabulary);
        Ok(move |word: &str| {
            let number = vocabulary.number(&tokenizer.normalize(word));
            number.or_else(|| vocabulary.number(&word.to_lowercase())).map(|number| number as u32)
        })
    }
}

/// Parses each line's fields. Comments, section names and what stands above the first item are
/// passed over; any other line that does not parse is an error.
fn read_items<T>(
    path: &Path,
    expected: &str,
    parse: impl Fn(&[&str]) -> Option<T>,
) -> Result<Vec<T>> {
    let text = std::fs::read_to_string(path).map_err(Error::reading(path))?;
    let invalid = |problem| Error::Config { origin: path.display().to_string(), problem };
    let mut items = Vec::new();
    for (line, number) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
        // The first of these that a line holds separates it, so a comma may stand within a field.
        let separator = ['\t', ';', ','].into_iter().find(|&it| line.contains(it)).unwrap_or(' ');
        let fields = line.split(separator).map(|field| field.trim().trim_matches('"'));
        let fields = Vec::from_iter(fields.filter(|field| !field.is_empty()));
        if fields.first().is_some_and(|first| !first.starts_with(['#', ':'])) {
            match parse(&fields) {
                Some(item) => items.push(item),
                None if items.is_empty() => {}
                None => return Err(invalid(format!("line {number} is not {expected}"))),
            }
        }
    }
    if items.is_empty() { Err(invalid(format!("no line is {expected}"))) } else { Ok(items) }
}
