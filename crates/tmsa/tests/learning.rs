//! The topic half and the loop, on documents with planted topics.

use rand::RngExt;
use topicspace_corpus::{Corpus, Document, TokenSettings};
use topicspace_ops::{Backend, PrincipalAxes, matrix, to_vec};
use topicspace_run::{Run, standard_normal, stream};
use topicspace_tmsa::{AutoencoderSettings, Guidance, TopicLearner, TopicSettings, learn_together};

/// Three topics of 20 words each. Document `n` is about topic `n % 3`, but every fifth takes half
/// of its words from the next topic.
fn corpus() -> Corpus {
    let mut random = stream(0, "test", &[]);
    let document = move |number: usize| {
        let word = |at: usize| {
            let topic = (number + usize::from(number.is_multiple_of(5)) * (at % 2)) % 3;
            format!("{}{} ", ["a", "b", "c"][topic], random.random_range(0..20))
        };
        Ok(Document::new(number.to_string(), String::from_iter((0..80).map(word))))
    };
    let settings = TokenSettings { pretokenized: true, ..TokenSettings::default() };
    Corpus::build((0..90).map(document), &settings).unwrap()
}

#[test]
fn with_fixed_word_vectors_the_bound_never_falls_and_topics_stay_in_the_ball() {
    let counts = corpus().counts();
    for backend in Backend::built_in() {
        let run = Run::on(backend.device().unwrap());
        let noise = standard_normal(&mut stream(1, "test", &[])).take(60 * 12).collect();
        let words = matrix(noise, [60, 12], &run.device);
        for (radius, token_weight, damping) in
            [(7.0, 1.0, false), (0.2, 1.0, true), (7.0, 0.3, true)]
        {
            let settings = TopicSettings {
                count: Some(5),
                radius,
                token_weight,
                damping,
                ..Default::default()
            };
            let mut learner = TopicLearner::new(words.clone(), &counts, &settings, &run).unwrap();
            let bounds = Vec::from_iter((0..12).map(|_| learner.round().bound));
            assert!(
                bounds.is_sorted_by(|a, b| *b > a - 2e-6) && bounds[11] > bounds[0] + 1e-4,
                "{bounds:?}"
            );

            let model = learner.model();
            let affinities = model.word_vectors.val().matmul(model.topic_vectors.val().transpose());
            for topic in affinities.iter_dim(1) {
                let variance =
                    PrincipalAxes::of(topic, model.log_frequencies.val().exp()).variances[0];
                assert!(variance.sqrt() < radius * 1.001);
            }
        }
    }
}

#[test]
fn planted_topics_and_mixtures_are_recovered() {
    let corpus = corpus();
    let settings = TopicSettings { count: Some(3), ..TopicSettings::default() };
    let learned = learn_together(
        &corpus,
        &corpus.counts(),
        4,
        &Default::default(),
        &settings,
        &Run::default(),
    );
    let fitted = learned.unwrap().topics.unwrap();
    let planted_as =
        |word: &u32| usize::from(corpus.vocabulary().word(*word as usize).as_bytes()[0] - b'a');
    let planted = Vec::from_iter(fitted.topics.iter().map(|topic| planted_as(&topic.words[0])));
    for (topic, &planted) in fitted.topics.iter().zip(&planted) {
        assert!(topic.words[..20].iter().all(|word| planted_as(word) == planted));
    }
    for (number, shares) in to_vec(fitted.shares).chunks(3).enumerate() {
        let own = shares[planted.iter().position(|&topic| topic == number % 3).unwrap()];
        let expected = if number.is_multiple_of(5) { 0.5 } else { 1.0 };
        assert!((own - expected).abs() < 0.15, "document {number}: {shares:?}");
    }
}

#[test]
fn guidance_turns_the_words_and_feedback_carries_them_to_the_topics() {
    let corpus = corpus();
    let learn = |guidance, feedback| {
        let settings = AutoencoderSettings { guidance, feedback, ..Default::default() };
        let learned = learn_together(
            &corpus,
            &corpus.counts(),
            8,
            &settings,
            &Default::default(),
            &Run::default(),
        )
        .unwrap();
        (to_vec(learned.word_vectors), to_vec(learned.topics.unwrap().shares))
    };
    let alone = learn(Guidance::None, false);
    let guided = learn(Guidance::Directed, false);
    let both = learn(Guidance::Directed, true);
    assert!(alone.0 != guided.0 && alone.1 == guided.1 && guided.1 != both.1);
}
