//! The default posterior: its calibration, its accuracy, and its referee.

use rand::{RngExt, SeedableRng};
use topicspace::cstm::{HeldOut, SamplerSettings};
use topicspace::ops::{matrix, vector};
use topicspace::{Document, InferSettings, Inferred, Model, Random, Run, Settings, cstm, demo};

/// The demo's documents, each with a few words of a long tail that it repeats. Word vectors can learn
/// those by heart.
fn bursty(count: usize, seed: u64) -> Vec<Document> {
    let mut random = Random::seed_from_u64(seed);
    let mut documents = demo::documents(count, seed);
    for document in &mut documents {
        for _ in 0..3 {
            let word = format!(" w{}x", random.random_range(0..400));
            document.text += &word.repeat(random.random_range(1..6));
        }
    }
    documents
}

fn fit(documents: &[Document], settings: &Settings) -> Model {
    topicspace::fit(documents.iter().cloned().map(Ok), settings, &Run::default()).unwrap()
}

fn infer<'a>(model: &'a Model, documents: &[Document], draws: Option<usize>) -> Vec<Inferred<'a>> {
    let sampler = draws.map(|_| SamplerSettings { draws, ..SamplerSettings::default() });
    let settings = InferSettings { sampler, ..InferSettings::default() };
    let rows = model.infer(documents.iter().cloned().map(Ok), &settings, &Run::default());
    rows.unwrap().map(Result::unwrap).collect()
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let values = Vec::from_iter(values);
    values.iter().sum::<f32>() / values.len() as f32
}

/// New documents' perplexity over that at the best α₀, and their mean of u² + sd².
fn calibration(model: &Model) -> (f64, f32) {
    let run = Run::default();
    let new = bursty(200, 1);
    let rows = infer(model, &new, None);
    let second_moment = mean(
        rows.iter().flat_map(|row| row.vector.iter().zip(&row.sd)).map(|(u, sd)| u * u + sd * sd),
    );

    let mut corpus = model.tokenize(new.into_iter().map(Ok), false).unwrap();
    let mut random = Random::seed_from_u64(2);
    let held = corpus.hold_out(|| random.random_bool(0.2));
    let seen = corpus.counts();
    let fitted = model.cstm(&run.device).unwrap();
    let (vectors, _) = cstm::infer(&fitted, &seen, None, &run).unwrap();
    let psi = &model.document_space().unwrap().psi;
    let perplexity = |concentration| {
        let base = vector(model.words().vocabulary().frequencies(), &run.device);
        let other = cstm::Cstm::new(
            matrix(psi.values().into(), psi.shape(), &run.device),
            base,
            concentration,
        );
        HeldOut { seen: &seen, held: &held }.perplexity(&other, vectors.clone()).perplexity
    };
    let best = (4..34).map(|power| perplexity(1.4f64.powi(power))).fold(f64::MAX, f64::min);
    (perplexity(fitted.concentration()) / best, second_moment)
}

#[test]
fn a_small_corpus_is_calibrated_for_new_documents_under_the_default_settings() {
    let documents = bursty(300, 0);
    let mut settings = Settings::default();
    let (loss, second_moment) = calibration(&fit(&documents, &settings));
    assert!(loss < 1.03 && (0.85..1.15).contains(&second_moment), "{loss}, {second_moment}");

    settings.cstm.calibrate_on_unseen = false;
    settings.cstm.refine = false;
    let (loss, _) = calibration(&fit(&documents, &settings));
    assert!(loss > 1.05, "this corpus would not show the fault: {loss}");
}

#[test]
fn the_stored_posterior_is_near_exact_hmc_as_reported_and_infer_repeats_it() {
    let documents = bursty(300, 0);
    let model = fit(&documents, &Settings::default());
    let space = model.document_space().unwrap();
    let check = space.summary.check.unwrap();
    assert!(check.effort.is_some(), "{check:?}");

    let again = infer(&model, &documents[..40], None);
    assert!(
        again
            .iter()
            .enumerate()
            .all(|(at, row)| row.vector == space.means.row(at) && row.sd == space.sds.row(at))
    );
    let exact = infer(&model, &documents[..40], Some(1000));
    let error = |part: for<'a> fn(&'a Inferred) -> &'a Vec<f32>| {
        let pairs = again
            .iter()
            .zip(&exact)
            .flat_map(|(ours, exact)| part(ours).iter().zip(part(exact)).zip(&exact.sd));
        mean(pairs.map(|((ours, exact), sd)| ((ours - exact) / sd).powi(2))).sqrt()
    };
    for (found, reported) in [
        (error(|row| &row.vector), check.accuracy.mean_error),
        (error(|row| &row.sd), check.accuracy.sd_error),
    ] {
        assert!(found < 0.05 && (found - reported).abs() < 0.02, "{found}, reported as {reported}");
    }
}

#[test]
fn a_posterior_that_is_far_from_normal_is_sampled_instead_in_fit_and_infer_alike() {
    let mut documents = demo::documents(60, 0);
    documents
        .iter_mut()
        .for_each(|it| it.text = Vec::from_iter(it.text.split(' ').take(12)).join(" "));
    let mut settings = Settings { dim: 8, ..Settings::default() };
    settings.cstm.scale = cstm::Scale::Fixed(5.0);
    let model = fit(&documents, &settings);
    let space = model.document_space().unwrap();
    let check = space.summary.check.unwrap();
    assert!(check.effort.is_none() && check.accuracy.worst() > 0.06, "{check:?}");
    assert_eq!(infer(&model, &documents[3..4], None)[0].vector, space.means.row(3));
}

#[test]
fn a_sampler_that_is_asked_for_is_used() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "dim = 4\n[sampler]\nkind = 'hmc'").unwrap();
    let model = fit(&demo::documents(40, 0), &Settings::load(&file).unwrap());
    let summary = &model.document_space().unwrap().summary;
    assert!(summary.check.is_none() && summary.mixing.is_some());
}
