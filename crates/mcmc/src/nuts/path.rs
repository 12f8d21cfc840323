//! One chain's path, which grows by a point each time that the batch is evaluated.

use std::rc::Rc;

use rand::RngExt;
use topicspace_run::Random;

use super::tree::{Point, Tree};
use crate::MoveReport;
use crate::hmc::{JITTER, kick_and_drift};
use crate::kernel::DIVERGENCE;

pub(super) struct Path<'a> {
    start: Rc<Point>,
    /// The points that can be chosen so far.
    tree: Tree,
    /// The doubling that is under way, as trees of falling depth.
    pending: Vec<Tree>,
    /// The position and momentum in the middle of a step. `None` once the path has ended.
    next: Option<(Vec<f32>, Vec<f32>)>,
    scale: &'a [f32],
    /// Below 0, the path grows backwards in time.
    step_size: f32,
    max_depth: u32,
    random: &'a mut Random,
    steps: usize,
    probability_sum: f64,
    diverged: bool,
}

impl<'a> Path<'a> {
    pub fn new(
        start: Point,
        scale: &'a [f32],
        step_size: f32,
        max_depth: u32,
        random: &'a mut Random,
    ) -> Self {
        let start = Rc::new(start);
        let mut path = Self {
            tree: Tree::leaf(start.clone(), 0.0),
            start,
            pending: Vec::new(),
            next: None,
            scale,
            step_size: step_size * random.random_range(1.0 - JITTER..1.0 + JITTER),
            max_depth,
            random,
            steps: 0,
            probability_sum: 0.0,
            diverged: false,
        };
        path.begin_doubling();
        path
    }

    pub fn is_growing(&self) -> bool {
        self.next.is_some()
    }

    /// Where the target is to be evaluated. A path that has ended waits at its start.
    pub fn next_position(&self) -> &[f32] {
        self.next.as_ref().map_or(&self.start.position, |(position, _)| position)
    }

    /// Ends the step with the target's values at the [`next_position`](Self::next_position).
    pub fn extend(&mut self, reached: Point) {
        let Some((_, momentum)) = self.next.take() else { return };
        let point =
            Rc::new(Point { momentum: self.kicked(&momentum, &reached.gradient), ..reached });
        let log_weight = self.start.energy() - point.energy();
        self.steps += 1;
        self.diverged = !log_weight.is_finite() || log_weight < -f64::from(DIVERGENCE);
        if self.diverged {
            return;
        }
        self.probability_sum += log_weight.exp().min(1.0);

        let mut newest = Tree::leaf(point.clone(), log_weight);
        while let Some(mut earlier) = self.pending.pop_if(|tree| tree.depth == newest.depth) {
            if self.chance(newest.log_weight - earlier.log_weight_with(&newest)) {
                earlier.chosen = newest.chosen.clone();
            }
            // From within a doubling that has turned, the start could not have been reached.
            if earlier.append(newest) {
                return;
            }
            newest = earlier;
        }
        if newest.depth < self.tree.depth {
            self.pending.push(newest);
            return self.begin_step(&point);
        }
        // Favouring the new half carries the chain further.
        if self.chance(newest.log_weight - self.tree.log_weight) {
            self.tree.chosen = newest.chosen.clone();
        }
        let turned = self.tree.append(newest);
        if !turned && self.tree.depth < self.max_depth {
            self.begin_doubling();
        }
    }

    pub fn chosen(&self) -> &Point {
        &self.tree.chosen
    }

    pub fn report(&self) -> MoveReport {
        let probability = (self.probability_sum / self.steps as f64) as f32;
        MoveReport {
            moved: !Rc::ptr_eq(&self.tree.chosen, &self.start),
            probability,
            accepted: probability,
            diverged: self.diverged,
            evaluations: self.steps,
            energy: Some(self.chosen().energy()),
        }
    }

    fn begin_doubling(&mut self) {
        if self.random.random() {
            self.step_size = -self.step_size;
            std::mem::swap(&mut self.tree.first, &mut self.tree.last);
        }
        self.begin_step(&self.tree.last.clone());
    }

    fn begin_step(&mut self, from: &Point) {
        let (_, drift) = kick_and_drift(self.step_size);
        let momentum = self.kicked(&from.momentum, &from.gradient);
        self.next = Some((self.shifted(&from.position, &momentum, drift), momentum));
    }

    fn kicked(&self, momentum: &[f32], gradient: &[f32]) -> Vec<f32> {
        let (kick, _) = kick_and_drift(self.step_size);
        self.shifted(momentum, gradient, kick)
    }

    fn shifted(&self, values: &[f32], rates: &[f32], time: f32) -> Vec<f32> {
        let changes = rates.iter().zip(self.scale).map(|(rate, scale)| rate * scale * time);
        values.iter().zip(changes).map(|(value, change)| value + change).collect()
    }

    fn chance(&mut self, log_probability: f64) -> bool {
        self.random.random::<f64>() < log_probability.exp()
    }
}
