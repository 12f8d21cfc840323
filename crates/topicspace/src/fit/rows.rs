//! From the documents that a fit has learned from to all of them.

use std::collections::HashMap;

use topicspace_corpus::Counts;
use topicspace_cstm::DocumentMoments;
use topicspace_ops::select_rows;
use topicspace_run::Run;

use super::top_words;
use crate::documents::finite_documents;
use crate::topics::finite_shares;
use crate::{Model, Result, TopicSpace};

/// Where each document's results come from. Empty documents and copies are kept out of a fit, so
/// that they change none of its words and topics.
pub(super) struct Rows {
    /// The positions of the documents that were learned from.
    originals: Vec<u32>,
    /// Those of the copies that differ from all of them. They are inferred, as new documents are.
    inferred: Vec<u32>,
    /// Each document's row among the two, unless it is empty. There are none if all are originals.
    sources: Vec<Option<usize>>,
}

impl Rows {
    pub fn new(counts: &Counts, originals: Vec<u32>) -> Self {
        if originals.len() == counts.documents() {
            return Self { originals, inferred: Vec::new(), sources: Vec::new() };
        }
        let bag = |document: usize| (counts.words(document), counts.counts(document));
        let mut sources = vec![None; counts.documents()];
        let mut rows = HashMap::new();
        for (row, &document) in originals.iter().enumerate() {
            sources[document as usize] = Some(row);
            rows.entry(bag(document as usize)).or_insert(row);
        }
        let mut inferred = Vec::new();
        for (document, source) in sources.iter_mut().enumerate() {
            if source.is_none() && !counts.words(document).is_empty() {
                *source = Some(*rows.entry(bag(document)).or_insert_with(|| {
                    inferred.push(document as u32);
                    originals.len() + inferred.len() - 1
                }));
            }
        }
        Self { originals, inferred, sources }
    }

    /// Chooses the top words of topics that have shares for only the originals, and gives every
    /// document its shares. Those of an empty one are even.
    pub fn finish_topics(&self, model: &mut Model, run: &Run) -> Result<()> {
        top_words::choose(model, &self.originals);
        if self.sources.is_empty() {
            return Ok(());
        }
        let Ok(finder) = model.share_finder(&run.device) else { return Ok(()) };
        let more =
            self.copies(model).map(|copies| finite_shares(finder.shares(&copies))).transpose()?;
        let Some(space) = &mut model.topic_space else { return Ok(()) };
        let even = 1.0 / space.topics.len() as f32;
        space.shares = space.shares.gather(more.as_ref(), &self.sources, even);
        let typical = space.topics.iter_mut().flat_map(|topic| &mut topic.documents);
        typical.for_each(|document| *document = self.originals[*document as usize]);
        if !model.cleaning.copies.is_empty() {
            self.count_shares(space);
        }
        Ok(())
    }

    /// The copies count in the topics' shares.
    fn count_shares(&self, space: &mut TopicSpace) {
        let filled = || space.shares.rows().zip(&self.sources).filter(|(_, it)| it.is_some());
        let mut totals = vec![0.0; space.topics.len()];
        for (shares, _) in filled() {
            totals.iter_mut().zip(shares).for_each(|(total, &share)| *total += f64::from(share));
        }
        let documents = filled().count() as f64;
        for (topic, total) in space.topics.iter_mut().zip(totals) {
            topic.share = (total / documents) as f32;
        }
    }

    /// Gives every document a row in a posterior of only the originals. An empty one gets the prior.
    pub fn finish_posterior(&self, model: &mut Model, run: &Run) -> Result<()> {
        if self.sources.is_empty() {
            return Ok(());
        }
        let Ok(cstm) = model.cstm(&run.device) else { return Ok(()) };
        let copies = self.copies(model);
        let place = |copies| -> Result<_> {
            let DocumentMoments { means, sds, tallies } =
                model.posterior_as_fitted(&cstm, &copies, run)?;
            Ok(((finite_documents(means)?, finite_documents(sds)?), tallies))
        };
        let (moments, tallies) = copies.map(place).transpose()?.unzip();
        let (means, sds) = moments.unzip();
        let Some(space) = &mut model.document_space else { return Ok(()) };
        space.summary.count_faults(&tallies.unwrap_or_default());
        space.means = space.means.gather(means.as_ref(), &self.sources, 0.0);
        space.sds = space.sds.gather(sds.as_ref(), &self.sources, 1.0);
        Ok(())
    }

    fn copies(&self, model: &Model) -> Option<Counts> {
        (!self.inferred.is_empty()).then(|| model.counts.select(&self.inferred))
    }
}

/// Numbers the topics by falling share again, once the copies have counted.
pub(super) fn sort_topics(model: &mut Model, run: &Run) -> Result<()> {
    let has_copies = !model.cleaning.copies.is_empty();
    let Some(space) = model.topic_space.as_mut().filter(|_| has_copies) else { return Ok(()) };
    let mut topics = Vec::from_iter((0u32..).zip(std::mem::take(&mut space.topics)));
    topics.sort_by(|(_, a), (_, b)| b.share.total_cmp(&a.share));
    let order: Vec<_>;
    (order, space.topics) = topics.into_iter().unzip();
    let by_topic = space.shares.to_tensor(&run.device).transpose();
    space.shares = finite_shares(select_rows(by_topic, &order).transpose())?;
    space.topic_vectors =
        finite_shares(select_rows(space.topic_vectors.to_tensor(&run.device), &order))?;
    Ok(())
}
