//! From the documents that a fit has learned from to all of them.

use std::collections::HashMap;

use topicspace_corpus::Counts;
use topicspace_cstm::{SamplerSettings, Schedule};
use topicspace_ops::select_rows;
use topicspace_run::Run;

use super::finite_documents;
use crate::topics::finite_shares;
use crate::{Model, Result, TopicSpace};

/// Where each document's results come from. Empty documents and copies are kept out of a fit, so
/// that they change none of its words and topics.
pub(super) struct Rows {
    /// The positions of the documents that were learned from.
    originals: Vec<u32>,
    /// Those of the copies that differ from all of them. They are inferred, as new documents are.
    inferred: Vec<u32>,
    /// Each document's row among the two, unless it is empty.
    sources: Vec<Option<usize>>,
}

impl Rows {
    pub fn new(counts: &Counts, originals: Vec<u32>) -> Self {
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

    /// Gives every document a row in a model that has rows for only the originals.
    pub fn widen(&self, model: &mut Model, run: &Run) -> Result<()> {
        let copies = (!self.inferred.is_empty()).then(|| model.counts.select(&self.inferred));
        self.widen_topics(model, copies.as_ref(), run)?;
        self.widen_posterior(model, copies.as_ref(), run)
    }

    /// An empty document gets even shares.
    fn widen_topics(&self, model: &mut Model, copies: Option<&Counts>, run: &Run) -> Result<()> {
        let Ok(finder) = model.share_finder(&run.device) else { return Ok(()) };
        let Some(space) = &mut model.topic_space else { return Ok(()) };
        let more = copies.map(|copies| finite_shares(finder.shares(copies))).transpose()?;
        let even = 1.0 / space.topics.len() as f32;
        space.shares = space.shares.gather(more.as_ref(), &self.sources, even);
        let typical = space.topics.iter_mut().flat_map(|topic| &mut topic.documents);
        typical.for_each(|document| *document = self.originals[*document as usize]);
        if !model.cleaning.copies.is_empty() {
            self.count_shares(space, run)?;
        }
        Ok(())
    }

    /// The copies count in the topics' shares, and so in their order.
    fn count_shares(&self, space: &mut TopicSpace, run: &Run) -> Result<()> {
        let filled = || space.shares.rows().zip(&self.sources).filter(|(_, it)| it.is_some());
        let mut totals = vec![0.0; space.topics.len()];
        for (shares, _) in filled() {
            totals.iter_mut().zip(shares).for_each(|(total, &share)| *total += f64::from(share));
        }
        let documents = filled().count() as f64;
        let mut topics = Vec::from_iter((0u32..).zip(std::mem::take(&mut space.topics)));
        for ((_, topic), total) in topics.iter_mut().zip(totals) {
            topic.share = (total / documents) as f32;
        }
        topics.sort_by(|(_, a), (_, b)| b.share.total_cmp(&a.share));
        let order: Vec<_>;
        (order, space.topics) = topics.into_iter().unzip();
        let by_topic = space.shares.to_tensor(&run.device).transpose();
        space.shares = finite_shares(select_rows(by_topic, &order).transpose())?;
        space.topic_vectors =
            finite_shares(select_rows(space.topic_vectors.to_tensor(&run.device), &order))?;
        Ok(())
    }

    /// An empty document gets the prior.
    fn widen_posterior(&self, model: &mut Model, copies: Option<&Counts>, run: &Run) -> Result<()> {
        let Ok(cstm) = model.cstm(&run.device) else { return Ok(()) };
        let Some(space) = &mut model.document_space else { return Ok(()) };
        let Schedule { warmup, draws, thin } = space.summary.schedule;
        let sampler = SamplerSettings {
            warmup: Some(warmup),
            draws: Some(draws),
            thin: Some(thin),
            ..model.settings.sampler.clone()
        };
        let sample = |copies| -> Result<_> {
            run.progress.begin("Sampling the copies", self.inferred.len());
            let (means, sds) = topicspace_cstm::infer(&cstm, copies, Some(&sampler), run)?;
            Ok((finite_documents(means)?, finite_documents(sds)?))
        };
        let (means, sds) = copies.map(sample).transpose()?.unzip();
        space.means = space.means.gather(means.as_ref(), &self.sources, 0.0);
        space.sds = space.sds.gather(sds.as_ref(), &self.sources, 1.0);
        Ok(())
    }
}
