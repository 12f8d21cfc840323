//! The usual files of word pairs and analogies.

use std::path::Path;

use topicspace_eval::{Covered, analogy_accuracy, word_similarity};
use topicspace_run::Run;

use crate::{Error, Model, Result};

impl Model {
    /// Spearman's correlation with a file of lines `word word rating`, as in WordSim-353.
    pub fn score_word_pairs(&self, path: impl AsRef<Path>, run: &Run) -> Result<Covered> {
        let number = self.word_numbers()?;
        let pairs = read_items(path.as_ref(), "two words and a rating", |fields| {
            let rating = fields[fields.len().min(2)..]
                .iter()
                .find_map(|field| field.replace(',', ".").parse().ok());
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
}

/// Parses each line's fields. Comments and section names are passed over, and so are titles and one
/// header above the first item. Any other line that does not parse is an error.
fn read_items<T>(
    path: &Path,
    expected: &str,
    parse: impl Fn(&[&str]) -> Option<T>,
) -> Result<Vec<T>> {
    let text = std::fs::read_to_string(path).map_err(Error::reading(path))?;
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let invalid = |problem| Error::Config { origin: path.display().to_string(), problem };
    let is_content =
        |line: &Line| line.fields.first().is_some_and(|first| !first.starts_with(['#', ':']));
    let lines = Vec::from_iter(text.split(['\n', '\r']).zip(1..).map(Line::new).filter(is_content));

    let first = lines.iter().position(|line| parse(&line.fields).is_some());
    let first = first.ok_or_else(|| invalid(format!("no line is {expected}")))?;
    let header = lines.iter().position(|line| line.shape() == lines[first].shape());
    let start = header.map_or(first, |header| first.min(header + 1));
    let item = |line: &Line| {
        parse(&line.fields)
            .ok_or_else(|| invalid(format!("line {} is not {expected}", line.number)))
    };
    lines[start..].iter().map(item).collect()
}

struct Line<'a> {
    number: usize,
    separator: char,
    fields: Vec<&'a str>,
}

impl<'a> Line<'a> {
    fn new((text, number): (&'a str, usize)) -> Self {
        // The first of these that a line holds separates it, so a comma may stand within a field.
        let separator = ['\t', ';', ','].into_iter().find(|&it| text.contains(it)).unwrap_or(' ');
        let fields = text.split(separator).map(|field| field.trim().trim_matches('"'));
        Self { number, separator, fields: fields.filter(|field| !field.is_empty()).collect() }
    }

    fn shape(&self) -> (char, usize) {
        (self.separator, self.fields.len())
    }
}
