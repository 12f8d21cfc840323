//! Japanese, segmented as MeCab does it.

use std::fs;
use std::io;
use std::path::Path;

use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};
use vibrato::{SystemDictionaryBuilder, Tokenizer};

use super::{LINE_BREAK, TokenSettings, normalize};

/// Parts of speech and their kinds that carry grammar rather than a subject: particles, auxiliaries,
/// symbols, conjunctions, adnominals, fillers, prefixes, and dependent words, pronouns and suffixes.
const FUNCTION_WORDS: [&str; 10] = [
    "助詞",
    "助動詞",
    "記号",
    "接続詞",
    "連体詞",
    "フィラー",
    "接頭詞",
    "非自立",
    "代名詞",
    "接尾",
];
/// In bytes. A longer sentence is cut, so that its lattice stays small.
const LONGEST_SENTENCE: usize = 1 << 14;

/// As much of a dictionary's source files as segmenting needs.
#[derive(Serialize, Deserialize)]
pub(super) struct Sources {
    lexicon: String,
    matrix: String,
    characters: String,
    unknown: String,
}

impl Sources {
    /// The words are normalised as text will be under these settings, or they could never match.
    pub fn read(folder: &Path, settings: &TokenSettings) -> io::Result<Self> {
        let dicrc = fs::read(folder.join("dicrc")).unwrap_or_default();
        let encoding = (String::from_utf8_lossy(&dicrc).lines())
            .filter_map(|line| line.strip_prefix("config-charset")?.split_once('='))
            .find_map(|(_, label)| Encoding::for_label(label.as_bytes()))
            .unwrap_or(encoding_rs::UTF_8);
        let text = |path: &Path| {
            let failed = |problem| io::Error::other(format!("{}: {problem}", path.display()));
            match encoding.decode(&fs::read(path).map_err(|error| failed(error.to_string()))?) {
                (text, _, false) => Ok(text.into_owned()),
                _ => Err(failed(format!("not {}; set config-charset in dicrc", encoding.name()))),
            }
        };
        let mut tables: Vec<_> =
            fs::read_dir(folder)?.map(|it| Ok(it?.path())).collect::<io::Result<_>>()?;
        tables.retain(|path| path.extension().is_some_and(|it| it == "csv"));
        tables.sort();
        let lexicon = tables.iter().map(|path| entries(&text(path)?, settings));
        Ok(Self {
            lexicon: lexicon.collect::<io::Result<_>>()?,
            matrix: text(&folder.join("matrix.def"))?,
            characters: text(&folder.join("char.def"))?,
            unknown: text(&folder.join("unk.def"))?,
        })
    }
}

/// Keeps each entry's word, its two context ids, its cost and two levels of its part of speech.
fn entries(table: &str, settings: &TokenSettings) -> io::Result<String> {
    let mut rows = csv::ReaderBuilder::new();
    let mut rows = rows.has_headers(false).flexible(true).from_reader(table.as_bytes());
    let mut kept = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in rows.records() {
        let row = row?;
        let written = row.get(0).unwrap_or_default();
        let word = normalize(written, settings);
        if word == written || needs_an_entry(&word) {
            kept.write_record([&*word].into_iter().chain(row.iter().take(6).skip(1)))?;
        }
    }
    String::from_utf8(kept.into_inner().map_err(|it| it.into_error())?).map_err(io::Error::other)
}

/// A run of Latin letters or of digits is one word without any entry, and entries for `ｉｔ` and
/// `ｅｍ` would only cut up `item`. No word holds a space.
fn needs_an_entry(word: &str) -> bool {
    let is_run = |of: fn(&u8) -> bool| word.as_bytes().iter().all(of);
    !is_run(u8::is_ascii_alphabetic)
        && !is_run(u8::is_ascii_digit)
        && !word.contains(char::is_whitespace)
}

pub(super) struct Mecab(Tokenizer);

impl Mecab {
    pub fn new(Sources { lexicon, matrix, characters, unknown }: &Sources) -> Result<Self, String> {
        let [lexicon, matrix, characters, unknown] =
            [lexicon, matrix, characters, unknown].map(String::as_bytes);
        // These two settings are those under which vibrato gives MeCab's results.
        SystemDictionaryBuilder::from_readers(lexicon, matrix, characters, unknown)
            .and_then(|dictionary| Tokenizer::new(dictionary).ignore_space(true))
            .map(|tokenizer| Self(tokenizer.max_grouping_len(24)))
            .map_err(|error| error.to_string())
    }

    pub fn split(&self, text: &str, function_words: bool, mut visit: impl FnMut(&str)) {
        let mut worker = self.0.new_worker();
        for mut rest in text.lines().map(str::trim) {
            while !rest.is_empty() {
                let sentence;
                (sentence, rest) = rest.split_at(rest.floor_char_boundary(LONGEST_SENTENCE));
                worker.reset_sentence(sentence);
                worker.tokenize();
                for token in worker.token_iter() {
                    let mut kinds = token.feature().split(',').take(2);
                    let is_kept = function_words || !kinds.any(|it| FUNCTION_WORDS.contains(&it));
                    // An empty token keeps the words on either side from being a phrase.
                    visit(if is_kept { token.surface() } else { "" });
                }
            }
            visit(LINE_BREAK);
        }
    }
}
