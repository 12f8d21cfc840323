//! What files of an earlier format meant.

use topicspace_corpus::{Cleaning, TokenSettings};
use topicspace_cstm::CstmSettings;

/// Format 1 split text at every sign and left none of it out, and `pretokenized` overrode the
/// minimum count. Returns what a fit under those settings would have recorded.
pub(super) fn from_format_1(tokens: &mut TokenSettings) -> Cleaning {
    *tokens = TokenSettings {
        min_count: if tokens.pretokenized { 1 } else { tokens.min_count.max(1) },
        strip_markup: false,
        strip_standing_text: false,
        merge_copies: false,
        whole_names: false,
        phrases: false,
        merge_forms: false,
        index_rare_words: false,
        ..tokens.clone()
    };
    let mut cleaning = Cleaning::default();
    cleaning.languages = tokens.named_languages().collect();
    cleaning.min_count = tokens.min_count;
    cleaning
}

/// Format 1 sampled every document, together with α₀.
pub(super) fn cstm_of_format_1(cstm: &mut CstmSettings) {
    cstm.exact = true;
    cstm.calibrate_on_unseen = false;
}
