//! The signs that belong to a word, as in `C++`, `F-16` and `node.js`.

/// A dot joins only these to a name. Any other more often ends a sentence that lacks its space.
const SUFFIXES: [&str; 8] = ["js", "net", "com", "org", "edu", "gov", "io", "ai"];
const CONTRACTIONS: [&str; 6] = ["t", "d", "m", "ll", "re", "ve"];
/// In bytes. It bounds a chain such as `a-1-b-2`.
const LONGEST_NAME: usize = 32;

/// How many bytes of `rest` belong to the `word` before it, which is a run of letters and digits.
pub(super) fn continuation(word: &str, rest: &str) -> usize {
    let mut length = 0;
    let mut last_part = word;
    while word.len() + length < LONGEST_NAME
        && let Some(link) = link(last_part, &rest[length..])
    {
        last_part = &rest[length + 1..length + link];
        length += link;
    }
    length
}

/// Whether the dot before this word starts it.
pub(super) fn starts_with_dot(before: &str, word: &str) -> bool {
    let before_dot = before.strip_suffix('.');
    word.eq_ignore_ascii_case("net")
        && before_dot.is_some_and(|it| !it.ends_with(|c: char| c.is_alphanumeric() || c == '.'))
}

/// The length of the sign with which `rest` starts and of what follows it, if they go with `part`.
fn link(part: &str, rest: &str) -> Option<usize> {
    let sign = *rest.as_bytes().first().filter(|sign| b"+#.-&'".contains(sign))?;
    if !part.ends_with(char::is_alphabetic) {
        return None;
    }
    let after = &rest[1..];
    let next = &after[..after.find(|c: char| !c.is_alphanumeric()).unwrap_or(after.len())];
    let is_among = |words: &[&str]| words.iter().any(|word| next.eq_ignore_ascii_case(word));
    let is_short = |part: &str| (1..=2).contains(&part.len());
    let joins = match sign {
        b'+' => return after.starts_with('+').then_some(2),
        b'#' => return (is_letter(part) && !next.starts_with(char::is_alphabetic)).then_some(1),
        b'.' => is_among(&SUFFIXES) || is_letter(part) && is_letter(next),
        b'&' => is_short(part) && is_short(next),
        b'\'' => is_among(&CONTRACTIONS) || part.eq_ignore_ascii_case("o") && !next.is_empty(),
        _ => {
            let is_initial = |part: &str| is_letter(part) && !part.eq_ignore_ascii_case("a");
            next.starts_with(|c: char| c.is_ascii_digit())
                || is_initial(part) && !next.is_empty()
                || is_initial(next)
        }
    };
    joins.then_some(1 + next.len())
}

pub(crate) fn is_letter(token: &str) -> bool {
    matches!(token.as_bytes(), [letter] if letter.is_ascii_alphabetic())
}
