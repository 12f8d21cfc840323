//! A model's Burn modules, nested in a user's own.

use topicspace::burn::module::Module;
use topicspace::burn::optim::{GradientsParams, SgdConfig};
use topicspace::burn::tensor::Tensor;
use topicspace::cstm::{Batch, Cstm};
use topicspace::ops::to_vec;
use topicspace::tmsa::{Autoencoder, Topics};
use topicspace::{Backend, Document, Model, Run, Settings, WordSpace, burn, demo};

#[derive(Module, Debug)]
struct Stack {
    autoencoder: Autoencoder,
    topics: Topics,
    cstm: Cstm,
}

impl Stack {
    fn tables(&self) -> [Vec<f32>; 3] {
        [&self.autoencoder.weights, &self.topics.topic_vectors, &self.cstm.word_vectors]
            .map(|table| to_vec(table.val()))
    }
}

fn saved_and_loaded(settings: &Settings) -> Model {
    let file = tempfile::NamedTempFile::new().unwrap();
    let documents = demo::documents(60, 0).into_iter().map(Ok);
    topicspace::fit(documents, settings, &Run::default()).unwrap().save(&file).unwrap();
    Model::load(&file).unwrap()
}

#[test]
fn modules_learn_freeze_and_save_on_every_backend() {
    let model = saved_and_loaded(&Settings { dim: 4, ..Settings::default() });
    let corpus = model.tokenize(demo::documents(60, 0).into_iter().map(Ok), false).unwrap();
    for backend in Backend::built_in() {
        let device = backend.device().unwrap();
        let input = model.autoencoder_input(&corpus, &device).unwrap();
        let fresh = || Stack {
            autoencoder: model.autoencoder(&device).unwrap(),
            topics: model.topics(&device).unwrap(),
            cstm: model.cstm(&device).unwrap(),
        };
        let stored = model.words().vectors().to_tensor(&device);
        let error = (fresh().autoencoder.word_vectors(&input) - stored).abs().max();
        assert!(error.into_scalar::<f32>() < 1e-3, "{backend}");

        let mut stack = fresh().train();
        stack.topics = stack.topics.no_grad();
        let batch = Batch::new(model.counts(), &[0], corpus.vocabulary().len(), &device);
        let loss = stack.autoencoder.forward(&input).sum()
            + stack.topics.forward().sum()
            + stack.cstm.forward(Tensor::ones([1, 4], &device), &batch);
        let gradients = GradientsParams::from_grads(loss.backward(), &stack);
        let stack = SgdConfig::new().init().step(0.1, stack, gradients);
        let before = fresh().tables();
        let after = stack.tables();
        assert_eq!([0, 1, 2].map(|at| before[at] != after[at]), [true, false, true], "{backend}");

        let folder = tempfile::tempdir().unwrap();
        stack.save_file(folder.path().join("stack.bpk")).unwrap();
        let loaded = fresh().try_load_file(folder.path().join("stack.bpk")).unwrap();
        assert!(loaded.tables() == after);
    }
}

#[test]
fn a_model_hands_out_the_module_that_made_its_vectors_and_no_other() {
    let device = Run::default().device;
    let mut settings = Settings { dim: 4, words: WordSpace::Cbow, ..Settings::default() };
    settings.cstm.enabled = false;
    let model = saved_and_loaded(&settings);
    let cbow = model.cbow(&device).unwrap();
    assert!(to_vec(cbow.word_vectors.val()) == model.words().vectors().values());
    assert!(to_vec(cbow.output_vectors.val()).iter().any(|&value| value != 0.0));
    assert!(model.autoencoder(&device).unwrap_err().to_string().contains(r#"`words = "tmsa"`"#));
    let others = model.tokenize(demo::documents(3, 0).into_iter().map(Ok), false).unwrap();
    assert!(model.autoencoder_input(&others, &device).is_err());
}

fn assert_gives_the_stored_vectors(model: &Model, documents: &[Document]) {
    let device = Run::default().device;
    let corpus = model.tokenize(documents.iter().cloned().map(Ok), false).unwrap();
    let input = model.autoencoder_input(&corpus, &device).unwrap();
    let rebuilt = model.autoencoder(&device).unwrap().word_vectors(&input);
    let error = (rebuilt - model.words().vectors().to_tensor(&device)).abs().max();
    assert!(error.into_scalar::<f32>() < 1e-3);
}

#[test]
fn the_autoencoders_input_is_what_it_was_trained_on_or_an_error() {
    let mut documents = demo::documents(60, 0);
    documents.insert(3, Document::new("blank", ""));
    // Some words that occur once are held out whole, and leave the vocabulary.
    documents[0].text += &String::from_iter((0..30).map(|number| format!(" rare{number}")));
    let mut settings = Settings { dim: 4, holdout: 0.3, ..Settings::default() };
    settings.tokens.min_count = 1;
    let run = Run::default().with_seed(5);
    let model = topicspace::fit(documents.iter().cloned().map(Ok), &settings, &run).unwrap();
    assert_gives_the_stored_vectors(&model, &documents);

    let reversed = Vec::from_iter(documents[1].text.split(' ').rev()).join(" ");
    for text in [reversed, documents[2].text.clone()] {
        documents[1].text = text;
        let corpus = model.tokenize(documents.iter().cloned().map(Ok), false).unwrap();
        assert!(model.autoencoder_input(&corpus, &run.device).is_err());
    }
}

#[test]
fn a_model_of_the_first_release_keeps_the_empty_document_in_its_input() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-1-with-blank.model");
    let texts = ["soup bread soup", "", "goal match goal", "bread soup match"];
    let documents =
        Vec::from_iter(texts.iter().zip('1'..).map(|(text, id)| Document::new(id, *text)));
    assert_gives_the_stored_vectors(&Model::load(path).unwrap(), &documents);
}
