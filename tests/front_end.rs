//! What a front end needs: plain strings, bytes, warnings, cancelling, and new documents' features.

use std::sync::atomic::{AtomicUsize, Ordering};

use topicspace::{
    Backend, Cancel, Classifier, Document, EmptyDocuments, Error, InferSettings, Model, Progress,
    Query, Run, Settings, Warning, WordSpace, demo,
};

fn texts() -> Vec<String> {
    demo::documents(60, 0)
        .into_iter()
        .map(|document| document.text)
        .chain([String::new()])
        .collect()
}

fn fit(words: WordSpace, run: &Run) -> topicspace::Result<Model> {
    let mut settings = Settings { dim: 4, words, ..Settings::default() };
    settings.sampler.draws = Some(40);
    settings.cbow.epochs = Some(2);
    topicspace::fit(Document::from_texts(texts()), &settings, run)
}

#[test]
fn plain_strings_are_numbered_and_an_empty_one_is_a_typed_warning() {
    let model = fit(WordSpace::Tmsa, &Run::default()).unwrap();
    let empty = EmptyDocuments { count: 1, examples: vec!["61".into()] };
    assert_eq!(model.warnings(), [Warning::EmptyDocuments(empty)]);
    assert_eq!(model.query("Soup").unwrap(), Query::Word("Soup"));
    assert_eq!(model.query("soup and bread").unwrap(), Query::Text("soup and bread"));
}

#[test]
fn bytes_are_the_file_and_other_bytes_are_refused() {
    let run = Run::default();
    let model = fit(WordSpace::Svd, &run).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    model.save(&file).unwrap();
    let bytes = model.to_bytes().unwrap();
    assert!(bytes == std::fs::read(&file).unwrap() && Model::from_bytes(&bytes).unwrap() == model);
    assert!(matches!(Model::from_bytes(b"soup"), Err(Error::NotAModel { .. })));
    assert!(matches!(Model::from_bytes(&bytes[..999]), Err(Error::Damaged { .. })));

    let examples = demo::documents(30, 0).into_iter().map(Ok);
    let classifier = model.train_classifier(examples, &run).unwrap().classifier;
    assert!(Classifier::from_bytes(&classifier.to_bytes().unwrap()).unwrap() == classifier);
    assert!(matches!(Classifier::from_bytes(&bytes), Err(Error::OtherKind { .. })));
}

/// Cancels at a given report of progress, and counts them.
struct CancelAt {
    report: usize,
    reports: AtomicUsize,
    cancel: Cancel,
}

impl Progress for CancelAt {
    fn begin(&self, _: &str, _: usize) {}

    fn advance(&self, _: usize) {
        if self.reports.fetch_add(1, Ordering::SeqCst) == self.report {
            self.cancel.cancel();
        }
    }
}

#[test]
fn a_fit_stops_in_whichever_stage_it_is_cancelled() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for words in [WordSpace::Tmsa, WordSpace::Cbow] {
        let cancel_at = |report| {
            let progress = CancelAt { report, reports: 0.into(), cancel: Cancel::default() };
            let run = Run::default().with_progress(&progress).with_cancel(progress.cancel.clone());
            let result = pool.install(|| fit(words.clone(), &run));
            (result, progress.reports.load(Ordering::SeqCst))
        };
        let (whole, all) = cancel_at(usize::MAX);
        assert!(whole.is_ok());
        for report in (0..all).filter(|report| report < &50 || report % 60 == 0).step_by(3) {
            let (result, reports) = cancel_at(report);
            assert!(matches!(result, Err(Error::Cancelled)), "at {report} of {all}");
            assert!(reports <= report + 2, "cancelled at {report}, and stopped at {reports}");
        }
    }
}

#[test]
fn other_work_stops_too_and_never_passes_for_complete() {
    let model = fit(WordSpace::Svd, &Run::default()).unwrap();
    let documents = || demo::documents(30, 0).into_iter().map(Ok);
    let classifier = model.train_classifier(documents(), &Run::default()).unwrap().classifier;
    let corpus = model.tokenize(documents(), false).unwrap();
    let run = Run::default();
    run.cancel.cancel();
    let errors = [
        fit(WordSpace::Svd, &run).err(),
        topicspace::embed(documents(), &Settings::default(), &run).err(),
        model.sample(&corpus, 1, &Default::default(), &run).err(),
        model.compare(corpus.clone(), &Default::default(), &run).err(),
        model.infer(documents(), &Default::default(), &run).err(),
        model.train_classifier(documents(), &run).err(),
        classifier.predict(documents(), &run).err(),
    ];
    assert!(errors.iter().all(|it| matches!(it, Some(Error::Cancelled))), "{errors:?}");
}

#[test]
fn a_text_gets_the_same_features_as_a_new_document_as_it_has_as_a_fitted_one() {
    let model = fit(WordSpace::Tmsa, &Run::default().with_seed(4)).unwrap();
    let fitted = model.document_features(&Run::default()).unwrap();
    let some = || Document::from_texts([&texts()[7], "", &texts()[3]].map(String::from));
    let expected = [7, 60, 3].map(|at| fitted.row(at)).concat();
    for backend in Backend::built_in() {
        let run = Run::on(backend.device().unwrap()).with_seed(9);
        let extractor = model.feature_extractor(&run).unwrap();
        let found = extractor.features(&model.tokenize(some(), false).unwrap()).unwrap();
        assert_eq!(found.shape(), [3, fitted.shape()[1]]);
        assert!(
            found.values().iter().zip(&expected).all(|(a, b)| (a - b).abs() < 2e-3),
            "{backend}"
        );

        let settings = InferSettings { features: true, ..InferSettings::default() };
        let inferred = model.infer(some(), &settings, &run).unwrap();
        assert!(inferred.flat_map(|row| row.unwrap().features).eq(found.values().iter().copied()));
    }
}
