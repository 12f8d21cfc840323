//! Words as the runs of letters that they share with other words.

use indexmap::IndexMap;

use crate::weighting::set_length;

const LENGTHS: [usize; 3] = [3, 4, 5];

/// A row of at most this `length` for each word, and the number of columns. The columns are the
/// `most` commonest runs that two words share, and a rarer run weighs more.
pub fn spelling_rows<'a>(
    words: impl Iterator<Item = &'a str>,
    length: f32,
    most: usize,
) -> (Vec<Vec<(u32, f32)>>, usize) {
    // No word holds a space, so spaces can mark its ends.
    let marked: Vec<_> = words.map(|word| format!(" {word} ")).collect();
    let mut sharers = IndexMap::<_, u32, foldhash::fast::RandomState>::default();
    marked.iter().flat_map(|word| runs(word)).for_each(|run| *sharers.entry(run).or_default() += 1);
    sharers.sort_by(|_, a, _, b| b.cmp(a));
    let columns = sharers.partition_point(|_, &words| words > 1).clamp(1, most);

    let row = |word: &String| {
        let entry =
            |(column, _, &words)| (column as u32, (marked.len() as f32 / words as f32).ln());
        let mut row: Vec<_> =
            runs(word).iter().filter_map(|run| sharers.get_full(run)).map(entry).collect();
        // The runs that are left out still count here, so an unusual word gets a short row.
        set_length(&mut row, length);
        row.retain(|&(column, _)| (column as usize) < columns);
        row
    };
    (marked.iter().map(row).collect(), columns)
}

/// The distinct runs of a word.
fn runs(word: &str) -> Vec<&str> {
    let cuts: Vec<_> = word.char_indices().map(|(at, _)| at).chain([word.len()]).collect();
    let of_length = |length| cuts.windows(length + 1).map(move |cuts| &word[cuts[0]..cuts[length]]);
    let mut runs: Vec<_> = LENGTHS.into_iter().flat_map(of_length).collect();
    runs.sort_unstable();
    runs.dedup();
    runs
}
