//! New documents under a fitted model.

use topicspace::cstm::SamplerSettings;
use topicspace::{Backend, Document, InferSettings, Inferred, Model, Run, Settings, demo};

fn fit(documents: &[Document]) -> Model {
    let settings = Settings { dim: 8, ..Settings::default() };
    topicspace::fit(documents.iter().cloned().map(Ok), &settings, &Run::default()).unwrap()
}

fn infer<'a>(
    model: &'a Model,
    documents: &[Document],
    draws: Option<usize>,
    run: &Run,
) -> Vec<Inferred<'a>> {
    let sampler = draws.map(|_| SamplerSettings { draws, ..SamplerSettings::default() });
    let settings = InferSettings { sampler, ..InferSettings::default() };
    model
        .infer(documents.iter().cloned().map(Ok), &settings, run)
        .unwrap()
        .map(Result::unwrap)
        .collect()
}

fn rms(values: impl Iterator<Item = f32>) -> f32 {
    let squares = Vec::from_iter(values.map(|value| value * value));
    (squares.iter().sum::<f32>() / squares.len() as f32).sqrt()
}

#[test]
fn a_result_depends_on_no_other_document_and_on_no_backend() {
    let model = fit(&demo::documents(120, 0));
    let new = demo::documents(300, 1);
    for draws in [None, Some(8)] {
        let among = &infer(&model, &new, draws, &Run::default())[41];
        for backend in Backend::built_in() {
            let alone = &infer(&model, &new[41..42], draws, &Run::on(backend.device().unwrap()))[0];
            let [a, b] = [alone, among].map(|it| [&it.vector[..], &it.sd, &it.topics].concat());
            let tolerance = if backend == Backend::default() { 1e-5 } else { 0.02 };
            assert!(rms(a.iter().zip(b).map(|(a, b)| a - b)) < tolerance, "{backend}, {draws:?}");
        }
    }
}

#[test]
fn a_loaded_model_finds_its_own_documents_again() {
    let documents = demo::documents(120, 0);
    let file = tempfile::NamedTempFile::new().unwrap();
    let fitted = fit(&documents);
    fitted.save(&file).unwrap();
    let loaded = Model::load(&file).unwrap();
    let rows = infer(&loaded, &documents, Some(200), &Run::default());
    assert!(rows == infer(&fitted, &documents, Some(200), &Run::default()));

    let all = |part: for<'a> fn(&'a Inferred) -> &'a Vec<f32>| rows.iter().flat_map(part);
    let space = fitted.document_space().unwrap();
    let shares = &fitted.topic_space().unwrap().shares;
    let stored = || space.means.values().iter().zip(space.sds.values());
    assert!(
        rms(all(|it| &it.vector).zip(stored()).map(|(new, (mean, sd))| (new - mean) / sd)) < 0.1
    );
    assert!(rms(all(|it| &it.sd).zip(stored()).map(|(new, (_, sd))| new / sd - 1.0)) < 0.08);
    assert!(rms(all(|it| &it.topics).zip(shares.values()).map(|(a, b)| a - b)) < 1e-4);
}

#[test]
fn the_mean_is_found_over_a_large_vocabulary_and_for_a_long_document() {
    // Each document gets rare words of its own, far more in all than the search sums over.
    let mut documents = demo::documents(240, 0);
    for (number, document) in documents.iter_mut().enumerate() {
        document.text.extend((0..150).map(|word| format!(" w{number}x{}", word % 30)));
    }
    let model = fit(&documents);
    let run = Run::default();
    documents[0].text = documents[0].text.repeat(300);
    let rows = infer(&model, &documents[..8], None, &run);

    assert!(model.words().vocabulary().len() > 7000);
    for (row, exact) in rows.iter().zip(infer(&model, &documents[..8], Some(300), &run)) {
        let gaps = row.vector.iter().zip(&exact.vector).zip(&exact.sd);
        let error = rms(gaps.map(|((ours, exact), sd)| (ours - exact) / sd));
        assert!(error < 0.15, "{error} in document {}", row.id);
    }
}
