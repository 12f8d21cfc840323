//! A document model of your own: the CSTM with a Student-t prior, under the same samplers.

use topicspace::burn::tensor::Tensor;
use topicspace::cstm::{Batch, Cstm, DocumentModel, SamplerKind, SamplerSettings};
use topicspace::{CompareSettings, Diagnosis, Run, Settings, demo};

struct HeavyTailed {
    cstm: Cstm,
    degrees_of_freedom: f32,
}

impl DocumentModel for HeavyTailed {
    fn dims(&self) -> [usize; 2] {
        self.cstm.dims()
    }

    fn log_prior(&self, vectors: Tensor<2>) -> Tensor<1> {
        let nu = self.degrees_of_freedom;
        (vectors.square() / nu).log1p().sum_dim(1).squeeze_dim(1) * (-(nu + 1.0) / 2.0)
    }

    fn log_likelihood(&self, vectors: Tensor<2>, batch: &Batch) -> Tensor<1> {
        self.cstm.log_likelihood(vectors, batch)
    }
}

fn main() -> topicspace::Result<()> {
    let run = Run::default();
    let documents = |count, seed| demo::documents(count, seed).into_iter().map(Ok);
    let model =
        topicspace::fit(documents(400, 0), &Settings { dim: 16, ..Settings::default() }, &run)?;
    let density = HeavyTailed { cstm: model.cstm(&run.device)?, degrees_of_freedom: 4.0 };
    let unseen = model.tokenize(documents(16, 1), false)?;

    let nuts = SamplerSettings::of(SamplerKind::Nuts);
    let draws = model.sample_under(&density, &unseen, 4, &nuts, &run)?;
    let diagnosis = Diagnosis::of(&draws, &nuts);
    println!("draws of shape {:?}: {}", draws.shape, diagnosis.verdict);
    diagnosis.warnings.iter().for_each(|warning| println!("{warning}"));

    let mut settings = CompareSettings { seconds: 1.0, ..CompareSettings::default() };
    settings.choose_samplers(&["hmc", "nuts", "mh"])?;
    println!("{}", model.compare_under(&density, unseen, &settings, &run)?.summary);
    Ok(())
}
