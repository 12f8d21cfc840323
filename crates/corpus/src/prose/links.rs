//! URLs, mail addresses, handles and the targets of Markdown links.

use std::ops::Range;
use std::sync::LazyLock;

use linkify::{LinkFinder, LinkKind};
use memchr::memmem::Finder;

use super::{Cut, Markup};

/// In bytes.
const LONGEST_TARGET: usize = 2048;
/// Before a path, these make a link of a name without a scheme. So does a country's code.
const DOMAINS: [&str; 7] = ["com", "edu", "gov", "info", "net", "org", "app"];

// To make one takes longer than to search a short text.
static TARGET: LazyLock<Finder> = LazyLock::new(|| Finder::new("]("));
static WWW: LazyLock<Finder> = LazyLock::new(|| Finder::new("www."));

/// The `(target)` of `[text](target)` and of `![text](target "title")`.
pub(super) fn markdown_targets(text: &str, removed: &mut Markup) -> Vec<Cut> {
    let mut cuts = Vec::new();
    for bracket in TARGET.find_iter(text.as_bytes()) {
        let rest = &text[bracket + 2..];
        let rest = &rest[..rest.floor_char_boundary(LONGEST_TARGET)];
        let Some(length) = rest.find([')', ']', '\n']) else { continue };
        let target = rest[..length].split(" \"").next().unwrap_or_default();
        // `handlers[0](event)` is a call.
        let is_place = target.contains(['/', '.', '#']) && !target.contains(' ');
        if is_place && rest[length..].starts_with(')') {
            cuts.push((bracket + 1..bracket + 3 + length, " "));
        }
    }
    removed.links += cuts.len() as u64;
    cuts
}

pub(super) fn links_and_handles(text: &str, removed: &mut Markup) -> Vec<Cut> {
    let mut finder = LinkFinder::new();
    // Japanese and Chinese go on after a link without a space.
    finder.url_must_have_scheme(false).url_can_be_iri(false);
    let mut cuts = Vec::new();
    for run in suspects(text) {
        let mut done = run.start;
        if let Some(length) = link_without_place(&text[run.clone()]) {
            cuts.push((run.start..run.start + length, " "));
            done += length;
        }
        let run = done..run.end;
        for link in finder.links(&text[run.clone()]) {
            match link.kind() {
                LinkKind::Email => removed.addresses += 1,
                _ if is_url(link.as_str()) => removed.links += 1,
                _ => continue,
            }
            cuts.extend(handles(text, done..run.start + link.start(), removed));
            cuts.push((run.start + link.start()..run.start + link.end(), " "));
            done = run.start + link.end();
        }
        cuts.extend(handles(text, done..run.end, removed));
    }
    cuts
}

/// The length of a scheme that a tweet's end has cut from its link, or that comes before an address.
fn link_without_place(run: &str) -> Option<usize> {
    let is_stump = matches!(run.trim_end_matches(['.', '/']), "http:" | "https:");
    is_stump.then_some(run.len()).or(run.starts_with("mailto:").then_some("mailto:".len()))
}

/// The runs of printable ASCII that could hold a link. To search only these is many times faster.
fn suspects(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut signs = Vec::from_iter(memchr::memchr2_iter(b'/', b'@', bytes));
    signs.extend(WWW.find_iter(bytes));
    signs.sort_unstable();
    let is_outside = |byte: &u8| !byte.is_ascii_graphic();
    let mut runs: Vec<Range<usize>> = Vec::new();
    for sign in signs {
        if runs.last().is_none_or(|run| run.end <= sign) {
            let start = bytes[..sign].iter().rposition(is_outside).map_or(0, |at| at + 1);
            let end = bytes[sign..].iter().position(is_outside).map_or(bytes.len(), |at| sign + at);
            runs.push(start..end);
        }
    }
    runs
}

/// Without a scheme, `bit.ly/x` is a link, but `node.js/express` and `amazon.com` are names.
fn is_url(link: &str) -> bool {
    let domain = link.split_once('/').and_then(|(host, _)| host.rsplit('.').next());
    let is_country = |domain: &str| {
        domain.len() == 2 && domain != "js" && domain.bytes().all(|it| it.is_ascii_lowercase())
    };
    link.contains("://")
        || link.starts_with("www.")
        || domain.is_some_and(|domain| DOMAINS.contains(&domain) || is_country(domain))
}

/// The handles in a part of the text, such as `@name.example.social`, each with any `RT` before it.
fn handles(text: &str, part: Range<usize>, removed: &mut Markup) -> Vec<Cut> {
    let is_letter = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mut cuts: Vec<Cut> = Vec::new();
    for (offset, _) in text[part.clone()].match_indices('@') {
        let sign = part.start + offset;
        let follows_handle = cuts.last().is_some_and(|(handle, _)| handle.end == sign);
        let rest = &text[sign + 1..part.end];
        if rest.starts_with(is_letter) && (follows_handle || !text[..sign].ends_with(is_letter)) {
            let end = rest.find(|c| !is_letter(c) && c != '.' && c != '-').unwrap_or(rest.len());
            let name = rest[..end].split("..").next().unwrap_or_default();
            let end = sign + 1 + name.trim_end_matches(['.', '-']).len();
            let before_retweet = text[..sign].strip_suffix("RT ");
            let is_apart =
                |before: &&str| before.chars().next_back().is_none_or(char::is_whitespace);
            cuts.push((before_retweet.filter(is_apart).map_or(sign, str::len)..end, " "));
        }
    }
    removed.handles += cuts.len() as u64;
    cuts
}
