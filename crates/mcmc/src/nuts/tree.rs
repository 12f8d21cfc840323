//! A stretch of a path, and whether it has turned.

use std::rc::Rc;

/// A point of a path. Momentum is in units of the mass's root.
pub(super) struct Point {
    pub position: Vec<f32>,
    pub momentum: Vec<f32>,
    pub gradient: Vec<f32>,
    pub log_density: f32,
}

impl Point {
    pub fn energy(&self) -> f64 {
        f64::from(dot(&self.momentum, &self.momentum)) / 2.0 - f64::from(self.log_density)
    }
}

/// `2^depth` consecutive points, of which only the ends and one chosen point are kept.
pub(super) struct Tree {
    pub first: Rc<Point>,
    /// The end from which the path goes on.
    pub last: Rc<Point>,
    pub chosen: Rc<Point>,
    /// The logarithm of the points' total probability.
    pub log_weight: f64,
    pub depth: u32,
    momentum_sum: Vec<f32>,
}

impl Tree {
    pub fn leaf(point: Rc<Point>, log_weight: f64) -> Self {
        let momentum_sum = point.momentum.clone();
        Self {
            first: point.clone(),
            last: point.clone(),
            chosen: point,
            log_weight,
            depth: 0,
            momentum_sum,
        }
    }

    /// Appends the tree that follows, and says whether the whole has turned back on itself.
    ///
    /// Each half is also tested with one point of the other, as in Stan. Otherwise a path that has
    /// gone once round a normal distribution would look straight.
    pub fn append(&mut self, next: Self) -> bool {
        let whole = sum(&self.momentum_sum, &next.momentum_sum);
        let turned = has_turned(&whole, &self.first, &next.last)
            || has_turned(&sum(&self.momentum_sum, &next.first.momentum), &self.first, &next.first)
            || has_turned(&sum(&next.momentum_sum, &self.last.momentum), &self.last, &next.last);
        self.log_weight = self.log_weight_with(&next);
        self.momentum_sum = whole;
        self.last = next.last;
        self.depth += 1;
        turned
    }

    pub fn log_weight_with(&self, other: &Self) -> f64 {
        let gap = (self.log_weight - other.log_weight).abs();
        self.log_weight.max(other.log_weight) + (-gap).exp().ln_1p()
    }
}

fn has_turned(momentum_sum: &[f32], first: &Point, last: &Point) -> bool {
    dot(momentum_sum, &first.momentum) <= 0.0 || dot(momentum_sum, &last.momentum) <= 0.0
}

fn sum(a: &[f32], b: &[f32]) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
