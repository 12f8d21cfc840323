//! Noisy text gives the model of clean text.

use topicspace::{Classifier, Document, InferSettings, Model, Run, Settings, demo};

const FOOTER: &str =
    "This message is confidential. If you are not its recipient, destroy it at once.";
const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

fn fit(documents: &[Document]) -> Model {
    let mut settings = Settings { dim: 8, ..Settings::default() };
    settings.topics.count = Some(8);
    settings.sampler.draws = Some(16);
    topicspace::fit(documents.iter().cloned().map(Ok), &settings, &Run::default()).unwrap()
}

fn dressed(mut documents: Vec<Document>) -> Vec<Document> {
    for document in documents.iter_mut().step_by(2) {
        document.text = format!(
            "From: ada@example.org\nSubject:\n\n<p>{}</p> https://example.org/soup {FOOTER}",
            document.text
        );
    }
    documents
}

fn known_tokens(model: &Model, text: &str) -> usize {
    let new = [Ok(Document::new("new", text))];
    model
        .infer(new, &InferSettings::default(), &Run::default())
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .known_tokens
}

#[test]
fn markup_and_footers_change_no_result_and_the_file_holds_no_text() {
    let clean = fit(&demo::documents(160, 0));
    let noisy = fit(&dressed(demo::documents(160, 0)));
    assert!(noisy.words() == clean.words());
    assert!(noisy.topic_space().unwrap() == clean.topic_space().unwrap());

    assert!(noisy.word("Confidential").unwrap_err().to_string().contains("with the standing text"));

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("m");
    noisy.save(&path).unwrap();
    assert!(Model::load(&path).unwrap() == noisy);
    let bytes = std::fs::read(path).unwrap();
    assert!(!String::from_utf8_lossy(&bytes).contains("message is confidential"));
}

#[test]
fn copies_change_no_word_but_get_results_and_count_in_the_shares() {
    let mut documents = demo::documents(160, 0);
    let run = Run::default();
    let clean = fit(&documents);
    for copy in 0..160 {
        let text = format!("{} {}", documents[5].text, ["", "soup"][copy % 2]);
        documents.push(Document::new(format!("copy {copy}"), text));
    }
    let model = fit(&documents);
    assert!(model.words() == clean.words());
    assert_eq!(model.cleaning().copies.len(), 160);

    let topics = model.topic_space().unwrap();
    assert!(topics.topics[0].share > 0.4 && topics.shares.row(161)[0] > 0.7);
    assert!(topics.topics.is_sorted_by(|a, b| a.share >= b.share));
    let settings = InferSettings::default();
    let inferred = model.infer([Ok(documents[9].clone())], &settings, &run);
    let shares = inferred.unwrap().next().unwrap().unwrap().topics;
    assert!(shares.iter().zip(topics.shares.row(9)).all(|(a, b)| (a - b).abs() < 1e-4));
    let space = model.document_space().unwrap();
    assert_eq!(space.means.row(160), space.means.row(5));
    assert!(space.means.row(161) != space.means.row(5) && space.sds.row(161)[0] < 1.0);

    let fitted = model.tokenize(documents.into_iter().map(Ok), false).unwrap();
    assert!(model.autoencoder_input(&fitted, &run.device).is_ok());
}

#[test]
fn a_phrase_is_shown_among_top_words_and_keywords() {
    let mut documents = demo::documents(160, 0);
    for document in documents.iter_mut().step_by(8) {
        document.text = document.text.replacen(". ", ". Olive oil. ", 3);
    }
    let model = fit(&documents);
    let topics = &model.topic_space().unwrap().topics;
    let shown = Vec::from_iter(topics.iter().flat_map(|topic| model.top_words(topic).take(10)));
    assert!(shown.contains(&"olive oil") && !shown.contains(&"olive"), "{shown:?}");

    let run = Run::default();
    let has_phrase = |keywords: &[topicspace::Keyword]| {
        keywords.iter().any(|keyword| keyword.word == "olive oil" && keyword.occurs)
    };
    assert!(has_phrase(&model.keywords(0, 40).unwrap().most_related));
    assert!(has_phrase(&model.keywords_of("Olive oil", 40, &run).unwrap().most_related));
    assert!(!has_phrase(&model.keywords_of("Oil, olive", 40, &run).unwrap().most_related));
    let settings = InferSettings { keywords: 40, ..InferSettings::default() };
    let mut inferred = model.infer([Ok(documents[0].clone())], &settings, &run).unwrap();
    assert!(has_phrase(&inferred.next().unwrap().unwrap().keywords));
}

#[test]
fn files_of_format_1_read_new_text_as_they_did() {
    let model = Model::load(format!("{FIXTURES}/format-1.model")).unwrap();
    let word = model.words().vocabulary().word(0);
    let text = format!("<a title='{word}'> @{word} {word}-19 {word}™");
    assert_eq!(known_tokens(&model, &text), 3);
    assert_eq!(known_tokens(&model, &format!("{word}™")), 0);

    let folder = tempfile::tempdir().unwrap();
    model.save(folder.path().join("m")).unwrap();
    assert!(Model::load(folder.path().join("m")).unwrap() == model);

    let classifier = Classifier::load(format!("{FIXTURES}/format-1.classifier")).unwrap();
    let new = [Ok(Document::new("new", format!("{word}-x {word}™ {word}.js")))];
    assert_eq!(classifier.predict(new, &Run::default()).unwrap().known_tokens, [2]);
}

#[test]
fn a_file_of_format_2_still_loads_with_its_standing_text() {
    let model = Model::load(format!("{FIXTURES}/format-2.model")).unwrap();
    assert_eq!(model.cleaning().documents_with_standing_text, 12);
    assert_eq!(model.cleaning().copies.len(), 1);
    assert_eq!(known_tokens(&model, "A message"), 1);
    assert_eq!(known_tokens(&model, FOOTER), 0);
}
