//! Each score against a value worked by hand.

use topicspace_corpus::Counts;
use topicspace_eval::*;
use topicspace_ops::{Backend, matrix};
use topicspace_run::Run;

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-6, "{found}, not {expected}");
}

#[test]
fn coherence_is_finite_even_for_a_word_that_the_reference_lacks() {
    let reference = Counts::of(&[vec![0, 1, 3, 4], vec![0, 1, 2, 3, 4], vec![0, 3, 4], vec![3, 4]]);
    let found = coherences(&[&[0, 1], &[0, 9], &[3, 4], &[2]], &reference);
    let expected = [(4f64 / 3.0).ln() / 2f64.ln(), -1.0, 0.0, 0.0];
    found.into_iter().zip(expected).for_each(|(found, expected)| assert_near(found, expected));
    assert_near(diversity(&[&[0, 1], &[0, 9]]), 0.75);
}

#[test]
fn clusters_and_classes_are_scored_against_labels() {
    assert_near(normalized_mutual_information(&[("a", 1), ("a", 1), ("b", 0)]), 1.0);
    assert_near(normalized_mutual_information(&[("a", 0), ("a", 1), ("b", 0), ("b", 1)]), 0.0);
    assert_near(normalized_mutual_information(&[("a", 0), ("a", 0), ("b", 1), ("b", 2)]), 0.8);
    let scores = Scores::of([("a", "a"), ("a", "b"), ("b", "b"), ("c", "b")]);
    assert_eq!((scores.classes[1].precision, scores.classes[0].recall), (1.0 / 3.0, 0.5));
    assert_near(scores.macro_f1, (2.0 / 3.0 + 0.5) / 3.0);
}

#[test]
fn word_scores_come_with_their_coverage() {
    let angles = [0f32, 0.3, 1.0, 1.3, 3.0];
    let vectors = matrix(
        angles.iter().flat_map(|a| [a.cos(), a.sin()]).collect(),
        [5, 2],
        &Run::default().device,
    );
    let pairs = [Some(([0, 1], 9.0)), Some(([0, 2], 2.0)), None, Some(([0, 4], 2.0))];
    let similarity = word_similarity(vectors.clone(), &pairs);
    assert_near(similarity.score.unwrap(), 0.75f64.sqrt());
    assert_eq!((similarity.covered, similarity.total), (3, 4));
    assert_eq!(word_similarity(vectors.clone(), &[None]).score, None);
    let analogies = analogy_accuracy(vectors, &[Some([0, 1, 2, 3]), Some([0, 1, 2, 4]), None]);
    assert_eq!(analogies, Covered { score: Some(0.5), covered: 2, total: 3 });
}

#[test]
fn cross_validation_tells_useful_features_from_useless_ones() {
    let labels = Vec::from_iter((0..120).map(|at| ["a", "b", "c"][at % 3]));
    for backend in Backend::built_in() {
        let run = Run::on(backend.device().unwrap());
        let [useful, useless] = [3, 4].map(|period| {
            let values =
                (0..120).flat_map(|at| (0..4).map(move |column| f32::from(at % period == column)));
            cross_validate(matrix(values.collect(), [120, 4], &run.device), &labels, &run).unwrap()
        });
        assert!(useful == [1.0; FOLDS] && useless.iter().all(|&f1| f1 < 0.6), "{useless:?}");
    }
    // t = 2 with two degrees of freedom.
    let step = 3f64.sqrt() / 2.0;
    assert_near(
        paired_t_test(&[1.0 - step, 1.0, 1.0 + step], &[0.0; 3]).unwrap(),
        1.0 - 2.0 / 6f64.sqrt(),
    );
}
