//! What files of an earlier format meant.

use topicspace_corpus::{Cleaning, TokenSettings};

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
        ..tokens.clone()
    };
    let mut cleaning = Cleaning::default();
    cleaning.languages = tokens.named_languages().collect();
    cleaning.min_count = tokens.min_count;
    cleaning
}
