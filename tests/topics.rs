//! Topics from the whole pipeline.

use std::collections::BTreeMap;

use topicspace::{Backend, Model, Run, Settings, WordSpace, demo};

fn fit(documents: usize, mut settings: Settings, run: &Run) -> Model {
    settings.topics.count = Some(demo::subjects().len());
    settings.cstm.enabled = false;
    topicspace::fit(demo::documents(documents, 0).into_iter().map(Ok), &settings, run).unwrap()
}

/// The share of documents whose main topic is the commonest among those of their subject, if those
/// topics all differ.
fn recovery(model: &Model) -> f64 {
    let space = model.topic_space().unwrap();
    let mut tallies = BTreeMap::new();
    let main = |row: &[f32]| (0..row.len()).max_by(|&a, &b| row[a].total_cmp(&row[b])).unwrap();
    for (record, shares) in model.records().iter().zip(space.shares.rows()) {
        tallies.entry(&record.label).or_insert(vec![0.0; shares.len()])[main(shares)] += 1.0;
    }
    let by_topic =
        BTreeMap::from_iter(tallies.values().map(|tally| (main(tally), tally[main(tally)])));
    f64::from(by_topic.values().sum::<f32>()) / model.records().len() as f64
}

#[test]
fn planted_subjects_are_recovered_over_every_word_space() {
    let with = |words| Settings { words, dim: 16, ..Settings::default() };
    let paper = Settings::load("tmsa-paper").unwrap();
    for settings in [with(WordSpace::Tmsa), with(WordSpace::Svd), with(WordSpace::Cbow), paper] {
        let model = fit(320, settings.clone(), &Run::default());
        assert!(recovery(&model) > 0.95, "{} with {settings:?}", recovery(&model));
        for topic in &model.topic_space().unwrap().topics {
            let typical = Vec::from_iter(
                topic.documents.iter().map(|&at| &model.records()[at as usize].label),
            );
            assert!(typical.len() == 10 && typical.iter().all(|&label| label == typical[0]));
        }
    }
}

#[test]
fn a_classifier_trains_on_every_backend_and_loads_unchanged() {
    let model = fit(80, Settings { dim: 8, ..Settings::default() }, &Run::default());
    let folder = tempfile::tempdir().unwrap();
    let documents = |seed| demo::documents(80, seed).into_iter().map(Ok);
    for backend in Backend::built_in() {
        let run = Run::on(backend.device().unwrap());
        let classifier = model.train_classifier(documents(0), &run).unwrap().classifier;
        assert!(classifier.score(&classifier.predict(documents(1), &run).unwrap()).macro_f1 > 0.9);
        classifier.save(folder.path().join("c")).unwrap();
        assert!(topicspace::Classifier::load(folder.path().join("c")).unwrap() == classifier);
    }
}

#[test]
fn backends_find_the_same_topics() {
    let mut paper = Settings { dim: 8, ..Settings::load("tmsa-paper").unwrap() };
    paper.autoencoder.epochs = 2;
    paper.autoencoder.start = topicspace::tmsa::Start::Svd;
    paper.topics.rounds = 2;
    for settings in [Settings { dim: 8, ..Settings::default() }, paper] {
        let cpu = fit(160, settings.clone(), &Run::default());
        for backend in Backend::built_in() {
            let other = fit(160, settings.clone(), &Run::on(backend.device().unwrap()));
            let [a, b] = [&cpu, &other].map(|model| model.topic_space().unwrap().shares.values());
            let moved = a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum::<f32>() / 2.0 / 160.0;
            assert!(moved < 0.01, "{backend}: {moved}");
        }
    }
}
