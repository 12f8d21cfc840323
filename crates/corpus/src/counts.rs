use rayon::prelude::*;

/// How often each word occurs in each document, as compressed sparse rows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Counts {
    offsets: Vec<usize>,
    words: Vec<u32>,
    counts: Vec<u32>,
}

impl Counts {
    /// Counts the word numbers of each document.
    pub fn of<D: AsRef<[u32]> + Sync>(documents: &[D]) -> Self {
        let tally = |tokens: &D| -> Vec<(u32, u32)> {
            let mut sorted = tokens.as_ref().to_vec();
            sorted.sort_unstable();
            sorted.chunk_by(u32::eq).map(|run| (run[0], run.len() as u32)).collect()
        };
        let mut all = Self { offsets: vec![0], words: Vec::new(), counts: Vec::new() };
        for chunk in documents.chunks(4096) {
            for row in chunk.par_iter().map(tally).collect::<Vec<_>>() {
                all.words.extend(row.iter().map(|&(word, _)| word));
                all.counts.extend(row.iter().map(|&(_, count)| count));
                all.offsets.push(all.words.len());
            }
        }
        all
    }

    /// The counts of these documents alone, in this order.
    pub fn select(&self, documents: &[u32]) -> Self {
        let mut some = Self { offsets: vec![0], words: Vec::new(), counts: Vec::new() };
        for &document in documents {
            some.words.extend(self.words(document as usize));
            some.counts.extend(self.counts(document as usize));
            some.offsets.push(some.words.len());
        }
        some
    }

    /// The inverse of [`parts`](Self::parts), or `None` if the arrays do not describe sorted rows
    /// over a vocabulary of this size.
    pub fn from_parts(
        offsets: Vec<usize>,
        words: Vec<u32>,
        counts: Vec<u32>,
        vocabulary_size: usize,
    ) -> Option<Self> {
        let ascends = |row: &[u32]| row.is_sorted_by(|a, b| a < b);
        let valid = offsets.first() == Some(&0)
            && offsets.last() == Some(&words.len())
            && words.len() == counts.len()
            && words.iter().all(|&word| (word as usize) < vocabulary_size)
            && offsets.windows(2).all(|ends| words.get(ends[0]..ends[1]).is_some_and(ascends));
        valid.then_some(Self { offsets, words, counts })
    }

    /// Where each document's entries start, followed by the end; the entries' words; their counts.
    pub fn parts(&self) -> (&[usize], &[u32], &[u32]) {
        (&self.offsets, &self.words, &self.counts)
    }

    /// The number of documents.
    pub fn documents(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The distinct words of a document, in ascending order.
    pub fn words(&self, document: usize) -> &[u32] {
        &self.words[self.offsets[document]..self.offsets[document + 1]]
    }

    /// How often each of [`words`](Self::words) occurs.
    pub fn counts(&self, document: usize) -> &[u32] {
        &self.counts[self.offsets[document]..self.offsets[document + 1]]
    }

    /// A document's distinct words, each with its count.
    pub fn entries(&self, document: usize) -> impl Iterator<Item = (u32, u32)> {
        self.words(document).iter().copied().zip(self.counts(document).iter().copied())
    }

    /// In how many documents each word of a vocabulary of this size occurs.
    pub fn document_frequencies(&self, vocabulary_size: usize) -> Vec<u32> {
        let mut frequencies = vec![0; vocabulary_size];
        self.words.iter().for_each(|&word| frequencies[word as usize] += 1);
        frequencies
    }

    /// The number of tokens in all documents.
    pub fn tokens(&self) -> u64 {
        self.counts.iter().map(|&count| u64::from(count)).sum()
    }

    /// The number of tokens in a document.
    pub fn length(&self, document: usize) -> u64 {
        self.counts(document).iter().map(|&count| u64::from(count)).sum()
    }
}
