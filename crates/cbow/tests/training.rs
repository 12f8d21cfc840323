//! CBOW on corpora whose structure is known.

use burn::module::Module;
use rand::RngExt;
use topicspace_cbow::{CbowConfig, CbowSettings, Error, Passage, Trained, train};
use topicspace_corpus::{Corpus, Document, TokenSettings};
use topicspace_ops::to_vec;
use topicspace_run::{Run, stream};

fn corpus(texts: &[String]) -> Corpus {
    let documents =
        texts.iter().enumerate().map(|(id, text)| Ok(Document::new(id.to_string(), text)));
    Corpus::build(documents, &TokenSettings { pretokenized: true, ..TokenSettings::default() })
        .unwrap()
}

/// Random words from `a0` to `a19`, or with another letter.
fn text(letter: char, length: usize, seed: u64) -> String {
    let mut random = stream(seed, "text", &[]);
    (0..length).map(|_| format!("{letter}{} ", random.random_range(0..20))).collect()
}

fn fit(corpus: &Corpus, settings: CbowSettings) -> Result<Trained, Error> {
    train(
        corpus,
        10,
        &CbowSettings { epochs: settings.epochs.or(Some(10)), ..settings },
        &Run::default(),
    )
}

fn cosine(corpus: &Corpus, trained: &Trained, a: &str, b: &str) -> f32 {
    let vectors = trained.model.word_vectors.val();
    let [a, b] = [a, b].map(|word| {
        to_vec(vectors.clone().narrow(0, corpus.vocabulary().number(word).unwrap(), 1))
    });
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt()
}

#[test]
fn words_of_the_same_documents_end_up_close() {
    let corpus =
        corpus(&Vec::from_iter((0..300).map(|n| text(['a', 'b', 'c'][n % 3], 40, n as u64))));
    let trained = fit(&corpus, CbowSettings::default()).unwrap();
    assert!(
        cosine(&corpus, &trained, "a1", "a2") > 0.8 && cosine(&corpus, &trained, "a1", "b1") < 0.5
    );
    assert!(trained.losses[9] < 0.8 * trained.losses[0], "{:?}", trained.losses);
}

#[test]
fn the_end_of_a_very_long_document_is_trained() {
    let corpus = corpus(&[text('a', 10_000, 0) + &text('b', 10_000, 1)]);
    let trained = fit(&corpus, CbowSettings::default()).unwrap();
    assert!(
        cosine(&corpus, &trained, "b1", "b2") > 0.8 && cosine(&corpus, &trained, "b1", "a1") < 0.5
    );
}

#[test]
fn a_runaway_rate_is_an_error_with_advice() {
    let settings = CbowSettings { learning_rate: 100.0, ..CbowSettings::default() };
    let error = fit(&corpus(&[text('a', 5000, 0)]), settings).unwrap_err();
    assert!(error.to_string().contains("lower `cbow.learning_rate`"), "{error}");
}

#[test]
fn one_word_a_million_times_stays_finite() {
    let corpus = corpus(&["spam ".repeat(1_000_000), text('a', 1000, 0)]);
    for subsample in [0.0, 1e-3] {
        let trained =
            fit(&corpus, CbowSettings { subsample, epochs: Some(2), ..CbowSettings::default() });
        assert!(
            to_vec(trained.unwrap().model.word_vectors.val()).iter().all(|value| value.is_finite())
        );
    }
}

#[test]
fn lone_words_have_nothing_to_learn_from() {
    let result = fit(&corpus(&["one".into(), "two".into()]), CbowSettings::default());
    assert!(matches!(result, Err(Error::NoContexts)));
}

#[test]
fn the_module_is_differentiable() {
    let model =
        CbowConfig::new(3, 4).init(&mut stream(0, "test", &[]), &Run::default().device).train();
    let passage =
        Passage { words: vec![0, 1], windows: vec![0..2, 0..2], noise: vec![2], negatives: 1 };
    let loss = model.forward(&[passage]);
    assert!((to_vec(loss.clone())[0] - 4.0 * 2f32.ln()).abs() < 1e-5);
    // With output vectors of zero every probability is ½, so word 0's gradient is -½ its context.
    let gradient = to_vec(model.output_vectors.grad(&loss.backward()).unwrap());
    let context = to_vec(model.word_vectors.val().narrow(0, 1, 1) * -0.5);
    assert!(gradient.iter().zip(context).all(|(found, expected)| (found - expected).abs() < 1e-6));
}
