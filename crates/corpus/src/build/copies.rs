//! Documents that are the same, or nearly: MinHash proposes them, and their Jaccard index decides.

use std::array;

use rayon::prelude::*;

use super::tokenized::Tokenized;
use crate::Copied;
use crate::standing::extended;

/// The least share of their pairs of adjacent terms that two copies have in common.
const SIMILARITY: f64 = 0.6;
/// Documents are compared if they agree in all the hashes of one band. At that similarity, six in
/// seven do, and all but one in 300 at 0.8.
const BANDS: usize = 8;
const BAND_HASHES: usize = 3;

/// One key for each band, and one for all the terms.
type Keys = [u32; BANDS + 1];

pub(super) fn find(text: &Tokenized, are_words: &[bool]) -> Vec<Copied> {
    let has_words = |&at: &usize| text.documents[at].iter().any(|&token| are_words[token as usize]);
    let worded: Vec<_> = (0..text.documents.len()).into_par_iter().filter(has_words).collect();
    let keys: Vec<_> = worded.par_iter().map(|&document| keys(text, document)).collect();
    let firsts: Vec<_> = (0..=BANDS).into_par_iter().map(|band| firsts(&keys, band)).collect();

    // To be compared with only the first of its like keeps the work linear.
    let earlier_copy = |at: usize| {
        let mut earlier = Vec::from_iter(firsts.iter().map(|firsts| firsts[at] as usize));
        earlier.retain(|&first| first < at);
        earlier.sort_unstable();
        earlier.dedup();
        earlier.into_iter().find(|&first| are_copies(text, worded[first], worded[at]))
    };
    let earlier: Vec<_> = (0..worded.len()).into_par_iter().map(earlier_copy).collect();

    let mut originals = Vec::with_capacity(worded.len());
    for (&document, earlier) in worded.iter().zip(earlier) {
        originals.push(earlier.map_or(document, |earlier| originals[earlier]));
    }
    let copies = worded.into_iter().zip(originals).filter(|(copy, original)| copy != original);
    copies.map(|(copy, original)| Copied { copy: copy as u32, original: original as u32 }).collect()
}

fn keys(text: &Tokenized, document: usize) -> Keys {
    let factors: [u32; BANDS * BAND_HASHES] = array::from_fn(|at| mix(at as u64 + 1) | 1);
    let mut least = [u32::MAX; BANDS * BAND_HASHES];
    for pair in pairs(text, document).map(mix) {
        for (least, factor) in least.iter_mut().zip(factors) {
            *least = pair.wrapping_mul(factor).min(*least);
        }
    }
    let join = |key: u32, &hash: &u32| mix(u64::from(key) << 32 | u64::from(hash));
    let mut bands = least.chunks(BAND_HASHES).map(|band| band.iter().fold(0, join));
    array::from_fn(|_| bands.next().unwrap_or_else(|| mix(text.hash(document))))
}

/// The hashes of a document's pairs of adjacent terms.
fn pairs(text: &Tokenized, document: usize) -> impl Iterator<Item = u64> {
    let mut terms = text.terms(document);
    let first = terms.next().unwrap_or_default();
    terms.scan(first, |before, term| Some(extended(std::mem::replace(before, term), term)))
}

fn mix(value: u64) -> u32 {
    let spread = value.wrapping_mul(0xff51_afd7_ed55_8ccd);
    ((spread ^ spread >> 32).wrapping_mul(0xc4ce_b9fe_1a85_ec53) >> 32) as u32
}

/// For each document, the first one with its key in this band.
fn firsts(keys: &[Keys], band: usize) -> Vec<u32> {
    let packed =
        keys.iter().zip(0..).map(|(keys, document)| u64::from(keys[band]) << 32 | document);
    let mut sorted = Vec::from_iter(packed);
    sorted.sort_unstable();
    let mut firsts = vec![0; keys.len()];
    for bucket in sorted.chunk_by(|a, b| a >> 32 == b >> 32) {
        bucket.iter().for_each(|&entry| firsts[entry as u32 as usize] = bucket[0] as u32);
    }
    firsts
}

fn are_copies(text: &Tokenized, first: usize, second: usize) -> bool {
    // Signs and gaps count in these lengths, so the bound is loose.
    if text.documents[first].len() > 1000 + 4 * text.documents[second].len() {
        return false;
    }
    if text.terms(first).eq(text.terms(second)) {
        return true;
    }
    let [first, second] = [first, second].map(|document| {
        let mut pairs = Vec::from_iter(pairs(text, document));
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    });
    let shared = first.iter().filter(|pair| second.binary_search(pair).is_ok()).count();
    shared > 0 && shared as f64 >= SIMILARITY * (first.len() + second.len() - shared) as f64
}
