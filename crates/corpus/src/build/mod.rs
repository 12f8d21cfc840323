//! From documents to a corpus, with the steps that need to see all of them.

mod copies;
mod languages;
mod lettered;
mod standing;
mod tokenized;
mod vocabulary;

use rayon::prelude::*;

use crate::corpus::renumber;
use crate::{
    Cleaning, Corpus, Counts, Document, Error, Findings, Phrase, PhraseFinder, Stems,
    TokenSettings, Tokenizer, Vocabulary, phrases,
};
use tokenized::Tokenized;

impl Corpus {
    /// Tokenises the documents and builds their vocabulary. The text itself is not kept.
    pub fn build(
        documents: impl IntoIterator<Item = Result<Document, Error>, IntoIter: Send>,
        settings: &TokenSettings,
    ) -> Result<Self, Error> {
        let tokenizer = Tokenizer::new(settings)?;
        let settings = tokenizer.settings();
        let is_raw = !settings.pretokenized;
        let mut text = Tokenized::new(documents.into_iter(), &tokenizer)?;
        let mut cleaning = Cleaning {
            markup: text.removed,
            languages: settings.named_languages().collect(),
            ..Cleaning::default()
        };
        let takes_sample = settings.detects_languages() || is_raw && settings.strip_standing_text;
        let shuffled = if takes_sample { text.shuffled_texts() } else { Vec::new() };
        if settings.detects_languages() {
            languages::add_present(&mut cleaning.languages, &text, &shuffled, &tokenizer)?;
        }
        let tokenizer = tokenizer.for_languages(&cleaning.languages)?;
        let mut are_words: Vec<_> =
            text.tokens.par_iter().map(|it| tokenizer.is_word(it)).collect();

        let mut findings = Findings::default();
        if is_raw && settings.strip_standing_text {
            findings.standing_text =
                standing::strip(&mut text, &shuffled, &are_words, &mut cleaning);
        }
        if is_raw && settings.merge_copies {
            cleaning.copies = copies::find(&text, &are_words);
        }
        let is_copy =
            |at: &usize| cleaning.copies.binary_search_by_key(at, |it| it.copy as usize).is_ok();
        let originals = Vec::from_iter((0..text.documents.len()).filter(|at| !is_copy(at)));
        let has_phrases = is_raw && settings.phrases && settings.tokenizer.is_none();
        if has_phrases && settings.whole_names {
            lettered::join(&mut text, &mut are_words, &originals, &tokenizer);
        }

        let (vocabulary, min_count) =
            vocabulary::choose(&text, &are_words, &cleaning.copies, &tokenizer)?;
        cleaning.min_count = min_count;
        cleaning.standing_words.retain(|word| vocabulary.number(word).is_none());
        let numbers: Vec<_> = text.tokens.par_iter().map(|it| vocabulary.number(it)).collect();

        if settings.index_rare_words {
            findings.rare_counts = Some(count_rare(&text, &numbers, &tokenizer, &cleaning));
        }
        let Tokenized { records, mut documents, .. } = text;
        if has_phrases {
            let (phrases, counts) =
                find_phrases(&documents, &originals, &numbers, &cleaning, &vocabulary);
            findings.phrases = phrases;
            findings.phrase_counts = Some(counts);
        }
        documents.par_iter_mut().for_each(|tokens| renumber(tokens, &numbers));
        Ok(Self {
            vocabulary,
            records,
            tokens: documents,
            findings: Findings { cleaning, ..findings },
        })
    }
}

/// The phrases, and how often each document has each. `numbers` gives each token's word.
fn find_phrases(
    documents: &[Vec<u32>],
    originals: &[usize],
    numbers: &[Option<usize>],
    cleaning: &Cleaning,
    vocabulary: &Vocabulary,
) -> (Vec<Phrase>, Counts) {
    let numbered = |document: usize| {
        let number = |&token: &u32| numbers[token as usize].map(|word| word as u32);
        Vec::from_iter(documents[document].iter().map(number))
    };
    let phrases = phrases::find(originals, numbered, cleaning, vocabulary);
    let finder = PhraseFinder::new(&phrases, vocabulary);
    let found = (0..documents.len()).into_par_iter().map(|at| finder.phrases_in(&numbered(at)));
    let counts = Counts::of(&found.collect::<Vec<_>>());
    (phrases, counts)
}

/// The keys of the tokens that have no number but can be searched for.
fn count_rare(
    text: &Tokenized,
    numbers: &[Option<usize>],
    tokenizer: &Tokenizer,
    cleaning: &Cleaning,
) -> Counts {
    let stems = Stems::new(&cleaning.languages);
    let key = |(token, number): (&String, &Option<usize>)| {
        (number.is_none() && !token.is_empty() && tokenizer.is_searchable(token))
            .then(|| stems.key(token))
    };
    let keys: Vec<_> = text.tokens.par_iter().zip(numbers).map(key).collect();
    let of_document =
        |tokens: &Vec<u32>| Vec::from_iter(tokens.iter().filter_map(|&it| keys[it as usize]));
    Counts::of(&text.documents.par_iter().map(of_document).collect::<Vec<_>>())
}
