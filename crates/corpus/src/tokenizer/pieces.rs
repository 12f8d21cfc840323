//! The pieces of a Hugging Face tokenizer, as words.

use tokenizers::{DecodeOptions, EncodeOptions, Tokenizer};

pub(super) struct Pieces {
    tokenizer: Tokenizer,
    /// By id. A special token's is empty.
    spellings: foldhash::HashMap<u32, String>,
}

impl Pieces {
    pub fn new(json: &str) -> Result<Self, String> {
        let tokenizer =
            tokenizers::from_str(json).map_err(|error| format!("not a tokenizer.json: {error}"))?;
        // Decoding drops the marks of a leading space. Part of a character keeps its raw spelling.
        let spell = |(raw, id): (String, u32)| {
            let decoded = tokenizer.decode(&[id], &DecodeOptions::default()).ok();
            let whole = decoded.filter(|text| !text.contains(char::REPLACEMENT_CHARACTER));
            (id, whole.map_or(raw, |text| text.trim().into()))
        };
        Ok(Self { spellings: tokenizer.get_vocab(true).map(spell).collect(), tokenizer })
    }

    pub fn split(&self, text: &str, mut visit: impl FnMut(&str)) -> Result<(), String> {
        let options = EncodeOptions::no_specials().without_padding().without_truncation();
        let mut tokens = Vec::new();
        self.tokenizer
            .encode_into(text, &options, &mut tokens)
            .map_err(|error| error.to_string())?;
        tokens
            .into_iter()
            .filter_map(|token| self.spellings.get(&token.id()))
            .for_each(|piece| visit(piece));
        Ok(())
    }
}
