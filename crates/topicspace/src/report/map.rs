//! Places on the map, by principal components of the documents' directions.

use burn::tensor::Tensor;
use topicspace_ops::{PrincipalAxes, to_vec, unit_rows};

/// The page offers this many components, two at a time.
const COMPONENTS: usize = 6;
const WITHIN_TOPICS: f32 = 0.1;

/// Coordinates in thousandths, which are fine enough and keep the page small.
pub(super) type Place = [i16; COMPONENTS];

pub(super) struct Map {
    axes: Tensor<2>,
    topics: Option<Tensor<2>>,
}

impl Map {
    /// Words and documents have scales of their own, so only their directions are drawn.
    ///
    /// Given the documents' topic `shares` `[n, K]`, their differences within a topic count for
    /// less in the choice of axes. Otherwise length and style would claim the first.
    pub fn of(documents: Tensor<2>, shares: Option<Tensor<2>>) -> Self {
        let count = documents.dims()[0];
        let unit = unit_rows(documents);
        let weights = Tensor::full([count], 1.0 / count as f32, &unit.device());
        let topics = shares.clone().map(|shares| {
            let totals = shares.clone().sum_dim(0).clamp_min(f32::MIN_POSITIVE);
            (shares / totals).transpose().matmul(unit.clone())
        });
        let points = match shares.zip(topics.clone()) {
            Some((shares, topics)) => shares.matmul(topics) + unit * WITHIN_TOPICS,
            None => unit,
        };
        Self { axes: PrincipalAxes::of(points, weights).axes, topics }
    }

    /// The place of each row's direction.
    pub fn places(&self, vectors: Tensor<2>) -> Vec<Place> {
        self.project(unit_rows(vectors))
    }

    /// Each topic's place, at the weighted mean of its documents.
    pub fn topic_places(&self) -> Vec<Place> {
        self.topics.clone().map(|topics| self.project(topics)).unwrap_or_default()
    }

    fn project(&self, points: Tensor<2>) -> Vec<Place> {
        let width = COMPONENTS.min(points.dims()[1]);
        let coordinates = to_vec(points.matmul(self.axes.clone().narrow(1, 0, width)) * 1000.0);
        let place = |row: &[f32]| std::array::from_fn(|at| row.get(at).map_or(0, |&it| it as i16));
        coordinates.chunks(width).map(place).collect()
    }
}
