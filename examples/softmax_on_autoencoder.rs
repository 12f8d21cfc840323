//! A softmax classifier on TMSA's autoencoder, which it fine-tunes by back-propagation.

use topicspace::burn::module::Module;
use topicspace::burn::nn::loss::CrossEntropyLossConfig;
use topicspace::burn::nn::{Linear, LinearConfig};
use topicspace::burn::optim::{AdamConfig, GradientsParams};
use topicspace::burn::tensor::{Int, Tensor};
use topicspace::corpus::Corpus;
use topicspace::ops::Sparse;
use topicspace::tmsa::{Autoencoder, Input};
use topicspace::{Run, Settings, burn, demo};

/// A model's module nests like any other.
#[derive(Module, Debug)]
struct Classifier {
    autoencoder: Autoencoder,
    output: Linear,
}

impl Classifier {
    /// Each class's score, from the weighted sum of a document's word vectors.
    fn forward(&self, documents: &Sparse, words: &Input) -> Tensor<2> {
        self.output.forward(documents.matmul(self.autoencoder.word_vectors(words)))
    }
}

fn main() -> topicspace::Result<()> {
    let run = Run::default();
    let classes = Vec::from_iter(demo::subjects());
    let documents = |seed| demo::documents(240, seed).into_iter().map(Ok);
    let mut settings = Settings { dim: 16, ..Settings::default() };
    settings.cstm.enabled = false;
    let model = topicspace::fit(documents(0), &settings, &run)?;

    let training = model.tokenize(documents(0), false)?;
    let test = model.tokenize(documents(1), false)?;
    let words = model.autoencoder_input(&training, &run.device)?;
    let labels = |corpus: &Corpus| {
        let number = |label| classes.iter().position(|&class| Some(class) == label);
        let numbers = corpus.records().iter().filter_map(|record| number(record.class()));
        Tensor::<1, Int>::from_ints(&*Vec::from_iter(numbers.map(|it| it as i32)), &run.device)
    };
    let inputs = model.tf_idf(&training, &run.device)?;
    let targets = labels(&training);

    let autoencoder = model.autoencoder(&run.device)?;
    let output = LinearConfig::new(settings.dim, classes.len()).init(&run.device);
    let mut classifier = Classifier { autoencoder, output }.train();
    let mut optimizer = AdamConfig::new().init();
    let loss = CrossEntropyLossConfig::new().init(&run.device);
    for _ in 0..100 {
        let error = loss.forward(classifier.forward(&inputs, &words), targets.clone());
        let gradients = GradientsParams::from_grads(error.backward(), &classifier);
        classifier = optimizer.step(0.003, classifier, gradients);
    }

    let scores = classifier.valid().forward(&model.tf_idf(&test, &run.device)?, &words);
    let right = scores.argmax(1).squeeze_dim(1).equal(labels(&test));
    println!("accuracy on new documents: {:.2}", right.float().mean().into_scalar::<f32>());
    Ok(())
}
