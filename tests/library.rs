//! The library, as a program that imports it would use it.

use std::fs;
use std::io::{self, ErrorKind};

use topicspace::cstm::SamplerKind;
use topicspace::{Backend, Document, Error, Matrix, Model, Run, Settings, WordSpace, demo};

fn small() -> Settings {
    let mut settings = Settings { dim: 16, ..Settings::default() };
    settings.sampler.draws = Some(16);
    settings.sampler.warmup = Some(8);
    settings
}

fn fit(count: usize, settings: &Settings, run: &Run) -> Model {
    topicspace::fit(demo::documents(count, 0).into_iter().map(Ok), settings, run).unwrap()
}

fn fit_texts(texts: &[&str], settings: &Settings) -> topicspace::Result<Model> {
    let documents = texts.iter().zip('a'..).map(|(text, id)| Ok(Document::new(id, *text)));
    topicspace::fit(documents, settings, &Run::default())
}

/// The share of documents whose nearest neighbour has their subject.
fn neighbour_accuracy(model: &Model) -> f64 {
    let means = &model.document_space().unwrap().means;
    let distance =
        |a, b| means.row(a).iter().zip(means.row(b)).map(|(a, b)| (a - b).powi(2)).sum::<f32>();
    let records = model.records();
    let count = model.records().len();
    let agrees = |&a: &usize| {
        let nearest = (0..count)
            .filter(|&b| b != a)
            .min_by(|&b, &c| distance(a, b).total_cmp(&distance(a, c)));
        records[a].label == records[nearest.unwrap()].label
    };
    (0..count).filter(agrees).count() as f64 / count as f64
}

#[test]
fn both_samplers_recover_the_demo_subjects() {
    for kind in [SamplerKind::Hmc, SamplerKind::Mh] {
        let mut settings = small();
        settings.sampler.kind = kind;
        let accuracy = neighbour_accuracy(&fit(240, &settings, &Run::default()));
        assert!(accuracy > 0.93, "{accuracy} with {kind:?}");
    }
}

#[test]
fn the_papers_walk_takes_alpha0_from_1_to_where_hmc_finds_it() {
    let mut paper = Settings { dim: 16, ..Settings::load("cstm-paper").unwrap() };
    // Steps of 0.01 need tens of thousands of moves to forget their start.
    paper.sampler.thin = Some(20);
    let hmc = Settings { sampler: small().sampler, ..paper.clone() };
    let [walked, reference] = [paper, hmc].map(|settings| {
        fit(96, &settings, &Run::default()).document_space().unwrap().summary.alpha0
    });
    assert!(reference > 20.0 && (walked / reference - 1.0).abs() < 0.15, "{walked}, {reference}");
}

#[test]
fn keywords_rank_the_vocabulary_and_mark_what_occurs() {
    let model = fit(240, &small(), &Run::default());
    let text = format!(" {}", demo::documents(1, 0)[0].text.to_lowercase());
    let keywords = model.keywords(0, 10).unwrap();
    assert!(keywords.most_related.is_sorted_by(|a, b| a.lift >= b.lift && b.lift > 1.0));
    assert!(keywords.least_related.is_sorted_by(|a, b| a.lift <= b.lift && b.lift < 1.0));
    assert!(keywords.most_related.iter().any(|keyword| keyword.occurs));
    for keyword in keywords.most_related.iter().chain(&keywords.least_related) {
        let ends = [' ', '.', ','].map(|end| format!(" {}{end}", keyword.word));
        assert_eq!(keyword.occurs, ends.iter().any(|term| text.contains(term)));
    }
}

#[test]
fn seeded_fits_running_together_equal_their_solo_runs() {
    let seeded = |seed| fit(80, &small(), &Run::default().with_seed(seed));
    let solo = [seeded(1), seeded(2)];
    let together = std::thread::scope(|scope| {
        [1, 2].map(|seed| scope.spawn(move || seeded(seed))).map(|thread| thread.join().unwrap())
    });
    assert!(solo == together && solo[0].words() != solo[1].words());
}

#[test]
fn a_document_of_stop_words_keeps_its_row_and_gets_the_prior() {
    let text = "cats chase mice ".repeat(5);
    let model = fit_texts(&[&text, "the of and", &text], &small()).unwrap();
    assert_eq!(Vec::from_iter(model.records().iter().map(|record| &record.id)), ["a", "b", "c"]);
    assert_eq!(Vec::from_iter(model.empty_documents().map(|record| &record.id)), ["b"]);
    let space = model.document_space().unwrap();
    assert_eq!((space.means.row(1), space.sds.row(1)), (&[0.0; 16][..], &[1.0; 16][..]));
    assert!(model.keywords(1, 5).unwrap().most_related.is_empty());
    assert_eq!(model.topic_space().unwrap().topics[0].documents, [0]);
}

#[test]
fn empty_documents_change_no_result() {
    let settings = Settings { holdout: 0.1, ..small() };
    let after_a_blank = |it: Document| [Document::new(format!("blank {}", it.record.id), ""), it];
    let spaced = demo::documents(80, 0).into_iter().flat_map(after_a_blank).map(Ok);
    let spaced = topicspace::fit(spaced, &settings, &Run::default()).unwrap();
    let plain = fit(80, &settings, &Run::default());
    assert!(spaced.words() == plain.words());
    assert_eq!(spaced.score_topics(None).unwrap(), plain.score_topics(None).unwrap());

    let [ours, theirs] = [&spaced, &plain].map(|model| model.topic_space().unwrap());
    assert!(ours.shares.rows().skip(1).step_by(2).eq(theirs.shares.rows()));
    assert_eq!(ours.shares.row(0), [0.125; 8]);
    for (ours, theirs) in ours.topics.iter().zip(&theirs.topics) {
        assert_eq!((ours.share, &ours.words), (theirs.share, &theirs.words));
        assert_eq!(ours.documents, Vec::from_iter(theirs.documents.iter().map(|at| 2 * at + 1)));
    }
    let [ours, theirs] = [&spaced, &plain].map(|model| model.document_space().unwrap());
    assert!(ours.means.rows().skip(1).step_by(2).eq(theirs.means.rows()));
}

#[test]
fn degenerate_corpora_give_a_result_or_name_the_setting() {
    let mut strict = small();
    strict.tokens.min_count = 5;
    assert!(
        fit_texts(&["two words"], &strict).unwrap_err().to_string().contains("`tokens.min_count`")
    );
    for (text, words) in
        [("spam ".repeat(9), 1), ("spam ".repeat(1_000_000), 1), ("spam eggs ".repeat(9), 2)]
    {
        for space in [WordSpace::Tmsa, WordSpace::Svd, WordSpace::Cbow] {
            let model = fit_texts(&[&text], &Settings { words: space, ..small() }).unwrap();
            assert_eq!(model.document_space().unwrap().psi.shape(), [words, 16]);
            assert_eq!(model.topic_space().unwrap().shares.values(), [1.0]);
            assert_eq!(model.document_features(&Run::default()).unwrap().shape(), [1, 33]);
        }
    }
    // No word has a neighbour, and under the paper's input nothing at all is known of any.
    for mut settings in [small(), Settings::load("tmsa-paper").unwrap()] {
        settings.tokens.min_count = 1;
        settings.topics.count = Some(2);
        assert!(fit_texts(&["spam", "eggs", "spam"], &settings).is_ok());
        settings.topics.count = Some(3);
        let message = fit_texts(&["spam", "eggs", "spam"], &settings).unwrap_err().to_string();
        assert!(
            message.contains("`topics.count`") && message.contains("documents, 2"),
            "{message}"
        );
    }
}

fn rms_difference(a: &Matrix, b: &Matrix) -> f32 {
    let squares = a.values().iter().zip(b.values()).map(|(a, b)| (a - b).powi(2));
    (squares.sum::<f32>() / a.values().len() as f32).sqrt()
}

#[test]
fn backends_agree_and_their_files_load_anywhere() {
    let mut settings = Settings { dim: 4, words: WordSpace::Cbow, ..small() };
    settings.topics.count = Some(0);
    settings.cbow.epochs = Some(4);
    settings.cbow.learning_rate = 0.1;
    settings.tokens.min_count = 2;
    let folder = tempfile::tempdir().unwrap();
    for kind in [SamplerKind::Hmc, SamplerKind::Mh] {
        settings.sampler.kind = kind;
        let cpu = fit(48, &settings, &Run::default());
        for backend in Backend::built_in() {
            fit(48, &settings, &Run::on(backend.device().unwrap()))
                .save(folder.path().join("m"))
                .unwrap();
            let other = Model::load(folder.path().join("m")).unwrap();
            let a = cpu.document_space().unwrap();
            let b = other.document_space().unwrap();
            let differences = [
                rms_difference(cpu.words().vectors(), other.words().vectors()),
                rms_difference(&a.means, &b.means),
                rms_difference(&a.sds, &b.sds),
            ];
            // Rounding can flip an accept decision, after which two chains differ by Monte Carlo error.
            let within =
                differences.iter().zip([1e-3, 0.1, 0.1]).all(|(&found, most)| found < most);
            assert!(within, "{backend} with {kind:?}: {differences:?}");
        }
    }
}

#[test]
fn a_saved_model_loads_unchanged() {
    let mut settings = small();
    let folder = tempfile::tempdir().unwrap();
    for everything in [true, false] {
        settings.autoencoder.feedback = everything;
        settings.cstm.enabled = everything;
        settings.holdout = if everything { 0.2 } else { 0.0 };
        let model = fit(40, &settings, &Run::default());
        model.save(folder.path().join("m")).unwrap();
        assert!(Model::load(folder.path().join("m")).unwrap() == model);
    }
}

const FORMAT_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-1.model");

#[test]
fn a_file_of_format_1_still_loads() {
    let model = Model::load(FORMAT_1).unwrap();
    assert_eq!((model.records().len(), model.settings().dim), (16, 4));
    assert_eq!(model.records()[1].label.as_deref(), Some("football"));
    assert_eq!(model.keywords(1, 3).unwrap().most_related.len(), 3);
    assert_eq!(model.topic_space().unwrap().shares.shape(), [16, 2]);
    let classifier =
        topicspace::Classifier::load(FORMAT_1.replace(".model", ".classifier")).unwrap();
    let predictions =
        classifier.predict(demo::documents(2, 0).into_iter().map(Ok), &Run::default()).unwrap();
    assert_eq!(classifier.classes()[predictions.classes[1]], "football");
}

#[test]
fn saving_spares_a_file_of_another_kind() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "id,text").unwrap();
    let result = Model::load(FORMAT_1).unwrap().save(&file);
    assert!(matches!(result, Err(Error::ReplacesOther { .. })));
    assert_eq!(fs::read(&file).unwrap(), b"id,text");
}

#[test]
fn future_damaged_and_foreign_files_fail_clearly() {
    let good = fs::read(FORMAT_1).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let load = |bytes: &[u8]| {
        fs::write(folder.path().join("m"), bytes).unwrap();
        Model::load(folder.path().join("m"))
    };
    let mut future = good.clone();
    future[good.windows(9).position(|bytes| bytes == br#"format\":"#).unwrap() + 9] = b'9';
    assert!(matches!(load(&future), Err(Error::NewerFormat { version: 9, .. })));
    for length in [100, good.len() / 2, good.len() - 1] {
        assert!(matches!(load(&good[..length]), Err(Error::Damaged { .. })));
    }
    for at in (0..good.len()).step_by(37) {
        let mut flipped = good.clone();
        flipped[at] ^= 0x10;
        assert!(load(&flipped).ok().is_none_or(|model| model == load(&good).unwrap()), "byte {at}");
    }
    for foreign in [&b""[..], b"{\"text\": \"hello\"}", b"\x02\0\0\0\0\0\0\0{}"] {
        assert!(matches!(load(foreign), Err(Error::NotAModel { .. })));
    }
}

#[test]
fn a_write_that_stops_half_way_leaves_the_earlier_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("m");
    fs::write(&path, "earlier").unwrap();
    let result = topicspace::write_atomically(&path, |out| {
        out.write_all(&[0; 100_000])?;
        // What a process that is killed now would leave.
        assert_eq!(fs::read(&path)?, b"earlier");
        Err(io::Error::from(ErrorKind::StorageFull))
    });
    assert!(matches!(result, Err(Error::Write { .. })));
    assert_eq!(fs::read(&path).unwrap(), b"earlier");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}
