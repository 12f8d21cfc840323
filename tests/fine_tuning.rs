//! Changed modules, put back into a model.

use topicspace::burn::module::{Module, Param};
use topicspace::burn::tensor::Tensor;
use topicspace::ops::to_vec;
use topicspace::{
    Backend, Document, Error, InferSettings, Model, Part, Run, Settings, WordSpace, demo,
};

/// With an empty document and a near copy, which a fit keeps apart from the others.
fn documents() -> Vec<Document> {
    let mut documents = demo::documents(60, 0);
    documents.insert(2, Document::new("blank", ""));
    documents.insert(5, Document::new("copy", format!("{} soup", documents[0].text)));
    documents
}

fn fit(words: WordSpace) -> Model {
    let settings = Settings { dim: 4, words, ..Settings::default() };
    let run = Run::default().with_seed(3);
    let model = topicspace::fit(documents().into_iter().map(Ok), &settings, &run).unwrap();
    assert_eq!(model.cleaning().copies.len(), 1);
    model
}

fn saved_and_loaded(model: Model, part: Part) -> Model {
    let loaded = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
    assert!(loaded == model && loaded.fine_tuned().iter().eq([&part]));
    loaded
}

/// A change that no rotation or scale can undo.
fn warped(table: Param<Tensor<2>>) -> Param<Tensor<2>> {
    table.map(|values| values.clone() + values.clone().flip([0]) * 0.7 + values.abs())
}

/// Stored results that were left from an old module would differ from fresh ones.
#[track_caller]
fn assert_nothing_is_stale(model: &Model) {
    let inferred =
        model.infer(documents().into_iter().map(Ok), &InferSettings::default(), &Run::default());
    let space = model.document_space().unwrap();
    let mut squares = Vec::new();
    for (at, row) in inferred.unwrap().map(Result::unwrap).enumerate() {
        let shares = model.topic_space().unwrap().shares.row(at);
        assert!(row.topics.iter().zip(shares).all(|(a, b)| (a - b).abs() < 1e-3), "{}", row.id);
        let stored = space.means.row(at).iter().zip(space.sds.row(at));
        squares
            .extend(stored.zip(row.vector).map(|((mean, sd), mode)| ((mean - mode) / sd).powi(2)));
    }
    let error = (squares.iter().sum::<f32>() / squares.len() as f32).sqrt();
    assert!(error < 0.3, "{error}");
}

#[test]
fn an_unchanged_cbow_gives_the_same_model_and_a_changed_one_new_topics_and_documents() {
    let model = fit(WordSpace::Cbow);
    let run = Run::default();
    let mut cbow = model.cbow(&run.device).unwrap();
    let same = model.with_cbow(&cbow, &run).unwrap();
    assert!(same.topic_space().unwrap() == model.topic_space().unwrap());
    let [before, after] =
        [&model, &same].map(|it| it.document_space().unwrap().means.to_tensor(&run.device));
    assert!((before - after).abs().max().into_scalar::<f32>() < 0.02);

    cbow.word_vectors = warped(cbow.word_vectors);
    let tuned =
        saved_and_loaded(model.with_cbow(&cbow.clone().train(), &run).unwrap(), Part::Words);
    assert!(tuned.words().vectors().values() == to_vec(cbow.word_vectors.val()));
    assert!(tuned.document_space().unwrap().psi != model.document_space().unwrap().psi);
    assert_nothing_is_stale(&tuned);
}

#[test]
fn an_autoencoder_from_any_backend_gives_the_models_word_vectors() {
    let model = fit(WordSpace::Tmsa);
    let corpus = model.tokenize(documents().into_iter().map(Ok), false).unwrap();
    for backend in Backend::built_in() {
        let device = backend.device().unwrap();
        let mut autoencoder = model.autoencoder(&device).unwrap();
        autoencoder.weights = warped(autoencoder.weights);
        let expected =
            autoencoder.word_vectors(&model.autoencoder_input(&corpus, &device).unwrap());
        let tuned = model.with_autoencoder(&autoencoder.train(), &corpus, &Run::default()).unwrap();
        let tuned = saved_and_loaded(tuned, Part::Words);
        let error = (tuned.words().vectors().to_tensor(&device) - expected).abs().max();
        assert!(error.into_scalar::<f32>() < 1e-3, "{backend}");
        assert_nothing_is_stale(&tuned);
    }
}

#[test]
fn changed_topics_keep_their_numbers_and_are_served_as_they_are() {
    let model = fit(WordSpace::Svd);
    let run = Run::default();
    let mut topics = model.topics(&run.device).unwrap();
    topics.topic_vectors = topics.topic_vectors.map(|vectors| vectors.flip([0]));
    let reversed = saved_and_loaded(model.with_topics(&topics, &run).unwrap(), Part::Topics);
    let words = |model: &Model| {
        Vec::from_iter(model.topic_space().unwrap().topics.iter().map(|topic| topic.words[0]))
    };
    assert!(words(&reversed).into_iter().rev().eq(words(&model)));

    topics.word_vectors = warped(topics.word_vectors);
    let tuned =
        saved_and_loaded(model.with_topics(&topics.clone().train(), &run).unwrap(), Part::Topics);
    let error = (tuned.topics(&run.device).unwrap().forward() - topics.forward()).abs().max();
    assert!(error.into_scalar::<f32>() < 1e-4 && tuned.words() == model.words());
    assert_nothing_is_stale(&tuned);
}

#[test]
fn a_changed_cstm_is_kept_as_it_is_and_its_documents_are_sampled_again() {
    let model = fit(WordSpace::Svd);
    let run = Run::default();
    let mut cstm = model.cstm(&run.device).unwrap();
    cstm.word_vectors = cstm.word_vectors.map(|psi| psi.flip([1]) * -0.8);
    cstm.log_concentration = cstm.log_concentration.map(|log| log - 1.0);
    let tuned = saved_and_loaded(model.with_cstm(&cstm.clone().train(), &run).unwrap(), Part::Cstm);
    let space = tuned.document_space().unwrap();
    assert!(space.psi.values() == to_vec(cstm.word_vectors.val()));
    assert!((space.summary.alpha0 / cstm.concentration() - 1.0).abs() < 1e-5);
    assert_nothing_is_stale(&tuned);
}

#[test]
fn a_module_that_does_not_fit_is_refused() {
    let model = fit(WordSpace::Cbow);
    let run = Run::default();
    let refused =
        |result: topicspace::Result<Model>| matches!(result, Err(Error::OtherModule { .. }));

    let mut cbow = model.cbow(&run.device).unwrap();
    assert!(matches!(fit(WordSpace::Svd).with_cbow(&cbow, &run), Err(Error::NotFitted(_))));
    cbow.word_vectors = cbow.word_vectors.map(|vectors| vectors.narrow(1, 0, 3));
    assert!(refused(model.with_cbow(&cbow, &run)));

    let mut topics = model.topics(&run.device).unwrap();
    topics.topic_vectors = topics.topic_vectors.map(|vectors| vectors * f32::NAN);
    assert!(refused(model.with_topics(&topics, &run)));

    let mut cstm = model.cstm(&run.device).unwrap();
    cstm.log_base_measure = cstm.log_base_measure.map(|logs| logs.flip([0]));
    assert!(refused(model.with_cstm(&cstm, &run)));
}
