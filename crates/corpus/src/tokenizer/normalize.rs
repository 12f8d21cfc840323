//! One spelling for what reads the same.

use std::borrow::Cow;

use tokenizers::normalizers::NFKC;
use tokenizers::pipeline::Normalize;

use super::TokenSettings;

pub(super) fn normalize<'a>(text: &'a str, settings: &TokenSettings) -> Cow<'a, str> {
    if settings.pretokenized {
        return text.into();
    }
    let is_decorated = settings.whole_names && !text.is_ascii();
    let plain = is_decorated.then(|| String::from_iter(text.chars().filter_map(undecorated)));
    let composed = compose(plain.as_deref().unwrap_or(text));
    if !settings.lowercase {
        return composed.into_owned().into();
    }
    // Turkish and Azerbaijani have a dotted and a dotless i, each with its own capital.
    if settings.named_languages().all(|code| code == "tr" || code == "az") {
        return composed.replace('İ', "i").replace('I', "ı").to_lowercase().into();
    }
    if is_decorated && composed.contains('İ') {
        return composed.replace('İ', "i").to_lowercase().into();
    }
    composed.to_lowercase().into()
}

/// Unicode NFKC, which joins accents to their letters and opens ligatures.
fn compose(text: &str) -> Cow<'_, str> {
    NFKC.normalize(text).unwrap_or(text.into())
}

/// What a character stands for, where it would otherwise split a word or stick to one.
fn undecorated(character: char) -> Option<char> {
    match character {
        // The soft hyphen, marks of direction, invisible joiners and variation selectors.
        '\u{ad}' | '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' => None,
        '\u{2060}' | '\u{2066}'..='\u{2069}' | '\u{feff}' => None,
        '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}' => None,
        // Arabic's tatweel and vowel marks.
        '\u{640}' | '\u{64b}'..='\u{652}' | '\u{670}' | '\u{fe70}'..='\u{fe7f}' => None,
        // Symbols that would count as letters, and the frame of an emoji's key.
        '™' | '℠' | 'ℹ' | 'Ⓜ' | '\u{1f170}'..='\u{1f189}' | '\u{20e3}' => Some(' '),
        '‘' | '’' | 'ʼ' | '´' => Some('\''),
        '‐' | '‑' | '–' => Some('-'),
        other => Some(other),
    }
}
