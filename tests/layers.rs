//! A model's Burn modules, nested in a user's own.

use topicspace::burn::module::Module;
use topicspace::burn::optim::{GradientsParams, SgdConfig};
use topicspace::burn::tensor::Tensor;
use topicspace::cstm::{Batch, Cstm};
use topicspace::ops::to_vec;
use topicspace::tmsa::{Autoencoder, Topics};
use topicspace::{Backend, Model, Run, Settings, WordSpace, burn, demo};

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
        let (before, after) = (fresh().tables(), stack.tables());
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
    assert!(model.autoencoder(&device).unwrap_err().to_string().contains("--words tmsa"));
    let others = model.tokenize(demo::documents(3, 0).into_iter().map(Ok), false).unwrap();
    assert!(model.autoencoder_input(&others, &device).is_err());
}
