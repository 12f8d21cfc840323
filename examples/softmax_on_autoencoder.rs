//! Fine-tunes TMSA's autoencoder through a softmax head, saves the model and the head, and predicts
//! from the saved files.

use std::error::Error;

use topicspace::burn::module::Module;
use topicspace::burn::nn::loss::CrossEntropyLossConfig;
use topicspace::burn::nn::{Linear, LinearConfig};
use topicspace::burn::optim::{AdamConfig, GradientsParams};
use topicspace::burn::tensor::{Int, Tensor};
use topicspace::corpus::Corpus;
use topicspace::tmsa::Autoencoder;
use topicspace::{Model, Run, Settings, burn, demo};

/// A model's module nests like any other.
#[derive(Module, Debug)]
struct Classifier {
    autoencoder: Autoencoder,
    head: Linear,
}

fn main() -> Result<(), Box<dyn Error>> {
    let run = Run::default();
    let classes = Vec::from_iter(demo::subjects());
    let documents = |seed| demo::documents(240, seed).into_iter().map(Ok);
    let labels = |corpus: &Corpus| {
        let number = |label| classes.iter().position(|&class| Some(class) == label);
        let numbers = corpus.records().iter().filter_map(|record| number(record.class()));
        Tensor::<1, Int>::from_ints(&*Vec::from_iter(numbers.map(|it| it as i32)), &run.device)
    };
    let new_head = || LinearConfig::new(16, classes.len()).init(&run.device);
    let model = topicspace::fit(documents(0), &Settings { dim: 16, ..Settings::default() }, &run)?;

    // The head reads the weighted sum of a document's word vectors.
    let training = model.tokenize(documents(0), false)?;
    let words = model.autoencoder_input(&training, &run.device)?;
    let inputs = model.tf_idf(&training, &run.device)?;
    let autoencoder = model.autoencoder(&run.device)?;
    let mut classifier = Classifier { autoencoder, head: new_head() }.train();
    let mut optimizer = AdamConfig::new().init();
    let loss = CrossEntropyLossConfig::new().init(&run.device);
    for _ in 0..100 {
        let sums = inputs.matmul(classifier.autoencoder.word_vectors(&words));
        let error = loss.forward(classifier.head.forward(sums), labels(&training));
        let gradients = GradientsParams::from_grads(error.backward(), &classifier);
        classifier = optimizer.step(0.003, classifier, gradients);
    }

    // The topics and the CSTM are fitted again over the new word vectors.
    let folder = tempfile::tempdir()?;
    let [model_file, head_file] = ["tuned.model", "head.bpk"].map(|name| folder.path().join(name));
    model.with_autoencoder(&classifier.autoencoder, &training, &run)?.save(&model_file)?;
    classifier.head.save_file(&head_file)?;

    // From here on, only the two files are needed.
    let served = Model::load(&model_file)?;
    let head = new_head().try_load_file(&head_file)?;
    let test = served.tokenize(documents(1), false)?;
    let vectors = served.words().vectors().to_tensor(&run.device);
    let scores = head.forward(served.tf_idf(&test, &run.device)?.matmul(vectors));
    let right = scores.argmax(1).squeeze_dim(1).equal(labels(&test));
    println!("accuracy on new documents: {:.2}", right.float().mean().into_scalar::<f32>());
    Ok(())
}
