//! The built-in classifier, and a deeper head of your own that fine-tunes a model's word vectors.

use topicspace::burn::module::{Module, Param};
use topicspace::burn::nn::{Linear, LinearConfig};
use topicspace::burn::optim::{AdamConfig, GradientsParams};
use topicspace::burn::tensor::Tensor;
use topicspace::burn::tensor::activation::{log_softmax, relu};
use topicspace::ops::{Sparse, matrix, to_vec};
use topicspace::tmsa::Topics;
use topicspace::{Run, Settings, burn, demo, eval};

/// A model's module nests like any other.
#[derive(Module, Debug)]
struct DeepClassifier {
    topics: Topics,
    hidden: Linear,
    output: Linear,
}

impl DeepClassifier {
    /// Reads each document as its words' summed vectors and their lifts under each topic.
    fn forward(&self, documents: &Sparse) -> Tensor<2> {
        let words = Tensor::cat(vec![self.topics.word_vectors.val(), self.topics.forward()], 1);
        log_softmax(self.output.forward(relu(self.hidden.forward(documents.matmul(words)))), 1)
    }
}

fn main() -> topicspace::Result<()> {
    let run = Run::default();
    let classes = Vec::from_iter(demo::subjects());
    let documents = |seed| demo::documents(240, seed).into_iter().map(Ok);
    let mut settings = Settings { dim: 16, ..Settings::default() };
    settings.topics.count = Some(8);
    settings.cstm.enabled = false;
    let model = topicspace::fit(documents(0), &settings, &run)?;

    let built_in = model.train_classifier(documents(0), &run)?.classifier;
    println!(
        "built in: macro-F1 {:.2}",
        built_in.score(&built_in.predict(documents(1), &run)?).macro_f1
    );

    let training = model.tokenize(documents(0), false)?;
    let test = model.tokenize(documents(1), false)?;
    let is_class = training
        .records()
        .iter()
        .flat_map(|record| classes.iter().map(|&class| record.class() == Some(class)));
    let inputs = model.tf_idf(&training, &run.device)?;
    let targets = matrix(is_class.map(f32::from).collect(), [240, 8], &run.device);

    // The word vectors learn, and the topic vectors are frozen.
    let mut topics = model.topics(&run.device)?;
    topics.topic_vectors = Param::set_require_grad(topics.topic_vectors, false);
    let [hidden, output] =
        [(16 + 8, 32), (32, 8)].map(|(from, to)| LinearConfig::new(from, to).init(&run.device));
    let mut head = DeepClassifier { topics, hidden, output }.train();
    let mut optimizer = AdamConfig::new().init();
    for _ in 0..60 {
        let loss = -(head.forward(&inputs) * targets.clone()).mean();
        let gradients = GradientsParams::from_grads(loss.backward(), &head);
        head = optimizer.step(0.01, head, gradients);
    }

    let scores = to_vec(head.valid().forward(&model.tf_idf(&test, &run.device)?));
    let predicted = scores.chunks(classes.len()).map(|scores| classes[eval::likeliest(scores)]);
    let labels = test.records().iter().filter_map(|record| record.class());
    println!("deeper head: macro-F1 {:.2}", eval::Scores::of(labels.zip(predicted)).macro_f1);
    Ok(())
}
