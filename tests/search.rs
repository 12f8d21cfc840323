//! Search, and novelty.

use topicspace::{Backend, Document, InferSettings, Model, Query, Run, Settings, demo};

fn documents() -> Vec<Document> {
    let mut documents = demo::documents(400, 0);
    documents[7].text += " The XK-4471 was overheating.";
    documents[9].text += " Order 90210.";
    documents.push(Document::new("blank", ""));
    documents
}

fn fit(change: impl FnOnce(&mut Settings)) -> Model {
    let mut settings = Settings { dim: 16, ..Settings::default() };
    settings.cstm.enabled = false;
    change(&mut settings);
    let model = topicspace::fit(documents().into_iter().map(Ok), &settings, &Run::default());
    Model::from_bytes(&model.unwrap().to_bytes().unwrap()).unwrap()
}

fn found(model: &Model, query: &str, count: usize) -> Vec<usize> {
    let matches = model.searcher(&Run::default()).unwrap().search(query, count).unwrap();
    matches.into_iter().map(|it| it.number).collect()
}

#[test]
fn rare_words_are_found_in_any_form_though_the_model_does_not_hold_them() {
    let model = fit(|_| {});
    for (query, expected) in [
        ("xk-4471", vec![7]),
        ("Overheated", vec![7]),
        ("90210", vec![9]),
        ("zzzz", vec![]),
        ("the", vec![]),
    ] {
        assert_eq!(found(&model, query, 5), expected, "{query}");
    }
    let bytes = String::from_utf8_lossy(&model.to_bytes().unwrap()).to_lowercase();
    assert!(!bytes.contains("xk-4471") && !bytes.contains("overheat"));
    assert!(found(&fit(|it| it.tokens.index_rare_words = false), "xk-4471", 5).is_empty());
}

#[test]
fn the_words_come_first_and_then_their_subject_on_every_backend() {
    let model = fit(|_| {});
    let documents = documents();
    let soup = model.word("soup").unwrap() as u32;
    let has_soup = |&at: &usize| model.counts().words(at).contains(&soup);
    let all = found(&model, "soups", usize::MAX);
    assert!(all.len() == 400 && all[..5].iter().all(has_soup));
    let subject = &documents[all[0]].record.label;
    let first_without = all.iter().find(|at| !has_soup(at)).unwrap();
    assert_eq!(&documents[*first_without].record.label, subject);
    for backend in Backend::built_in() {
        let searcher = model.searcher(&Run::on(backend.device().unwrap())).unwrap();
        assert_eq!(searcher.search("soups", 1).unwrap()[0].number, all[0], "{backend}");
    }
}

#[test]
fn one_ordinary_document_in_twenty_is_novel_and_nearly_all_of_a_new_subject() {
    let subject = demo::subjects().next().unwrap();
    let is_new = |it: &Document| it.record.class() == Some(subject);
    let fitted = demo::documents(800, 0).into_iter().filter(|it| !is_new(it));
    let mut settings = Settings { dim: 16, ..Settings::default() };
    settings.cstm.enabled = false;
    let run = Run::default();
    let model = topicspace::fit(fitted.map(Ok), &settings, &run).unwrap();

    let (new, ordinary): (Vec<_>, Vec<_>) = demo::documents(800, 1).into_iter().partition(is_new);
    let novelties = |documents: &[Document]| {
        let rows = model.infer(documents.iter().cloned().map(Ok), &InferSettings::default(), &run);
        Vec::from_iter(rows.unwrap().map(|row| row.unwrap().novelty))
    };
    let share =
        |all: Vec<f32>| all.iter().filter(|&&it| it > 0.95).count() as f32 / all.len() as f32;
    for ordinary in [novelties(&ordinary), model.novelties(&run).unwrap()] {
        assert!((0.02..0.09).contains(&share(ordinary.clone())), "{}", share(ordinary));
    }
    assert!(share(novelties(&new)) > 0.9);
    let alone = model.novelty(Query::Text(&ordinary[3].text), &run).unwrap();
    assert_eq!(alone, Some(novelties(&ordinary)[3]));
}
