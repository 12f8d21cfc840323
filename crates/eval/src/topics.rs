use std::collections::{HashMap, HashSet};

use topicspace_corpus::Counts;

/// Each topic's mean normalised pointwise mutual information over the pairs of its words, by their
/// occurrence in whole documents of `reference`. Those with no word do not count.
///
/// A pair that never occurs together scores -1, and so does any pair with a word that the reference
/// lacks. A pair that is in every document scores 0, as does a topic of one word.
pub fn coherences(topics: &[&[u32]], reference: &Counts) -> Vec<f64> {
    let mut places: HashMap<u32, Vec<usize>> =
        topics.iter().copied().flatten().map(|&word| (word, Vec::new())).collect();
    for document in 0..reference.documents() {
        reference.words(document).iter().for_each(|word| {
            places.get_mut(word).into_iter().for_each(|places| places.push(document))
        });
    }
    let filled = (0..reference.documents()).filter(|&at| !reference.words(at).is_empty()).count();
    let share = |documents: usize| documents as f64 / filled.max(1) as f64;
    let of_pair = |a: &Vec<usize>, b: &Vec<usize>| {
        let both = share(a.iter().filter(|document| b.binary_search(document).is_ok()).count());
        if both == 0.0 || both == 1.0 {
            both - 1.0
        } else {
            (both / (share(a.len()) * share(b.len()))).ln() / -both.ln()
        }
    };
    let of_topic = |words: &&[u32]| {
        let pairs = (0..words.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        let scores =
            Vec::from_iter(pairs.map(|(a, b)| of_pair(&places[&words[a]], &places[&words[b]])));
        scores.iter().sum::<f64>() / scores.len().max(1) as f64
    };
    topics.iter().map(of_topic).collect()
}

/// The share of the topics' words that is left once repeats are removed.
pub fn diversity(topics: &[&[u32]]) -> f64 {
    let words = topics.concat();
    HashSet::<_>::from_iter(&words).len() as f64 / words.len().max(1) as f64
}
