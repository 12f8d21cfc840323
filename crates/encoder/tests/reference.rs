//! The encoder against `transformers`, whose outputs `scripts/peers/encoder_reference.py` wrote.

use serde::Deserialize;
use topicspace_corpus::{Corpus, Document, TokenSettings};
use topicspace_encoder::Encoder;
use topicspace_ops::to_vec;
use topicspace_run::Run;

const MINI_LM: &str = "sentence-transformers/all-MiniLM-L6-v2";
const STRIDE: usize = 96;

#[derive(Deserialize)]
struct Reference {
    model: String,
    text: String,
    ids: Vec<u32>,
    states: Vec<f32>,
}

/// The reference has each text alone. Here they are padded into one batch.
fn agrees(name: &str) {
    let lines =
        include_str!("reference.jsonl").lines().map(|line| serde_json::from_str(line).unwrap());
    let references: Vec<Reference> = lines.filter(|it: &Reference| it.model == name).collect();
    let encoder = Encoder::load(name, &Run::default().device).unwrap();
    let ids = Vec::from_iter(references.iter().map(|it| encoder.ids(&it.text, true).unwrap()));
    let states = to_vec(encoder.encode(&ids).unwrap());
    for ((reference, ids), states) in
        references.iter().zip(ids).zip(states.chunks(states.len() / 3))
    {
        let errors =
            reference.states.iter().zip(states.iter().step_by(STRIDE)).map(|(a, b)| (a - b).abs());
        let worst = errors.max_by(f32::total_cmp).unwrap();
        assert!(ids == reference.ids && worst < 1e-4, "{}: {worst}, {ids:?}", reference.text);
    }
}

#[test]
#[ignore = "downloads 90 MB"]
fn mini_lm_agrees_and_pools_words_by_their_meaning() {
    agrees(MINI_LM);
    let run = Run::default();
    let text = "kitten invoice cat payment \u{13000}";
    let settings = TokenSettings { min_count: 1, ..TokenSettings::default() };
    let documents = text.split(' ').map(|word| Ok(Document::new(word, word)));
    let corpus = Corpus::build(documents, &settings).unwrap();
    let known = Encoder::load(MINI_LM, &run.device).unwrap().word_vectors(&corpus, &run).unwrap();
    let row = |word| &known.rows[corpus.vocabulary().number(word).unwrap()];
    let dot = |a, b| {
        row(a).iter().flatten().zip(row(b).iter().flatten()).map(|(a, b)| a * b).sum::<f32>()
    };
    assert!(dot("cat", "kitten") > 1.5 * dot("cat", "invoice"));
    assert!(dot("payment", "invoice") > 1.5 * dot("payment", "kitten"));
    assert!(row("\u{13000}").is_none());
}

#[test]
#[ignore = "downloads 1.2 GB"]
fn the_rest_of_the_family_agrees() {
    for name in [
        "google-bert/bert-base-uncased",
        "distilbert/distilbert-base-uncased",
        "FacebookAI/roberta-base",
    ] {
        agrees(name);
    }
}

#[test]
fn an_unusable_folder_is_refused_before_anything_is_allocated() {
    let folder = tempfile::tempdir().unwrap();
    let huge = r#"{"model_type": "bert", "vocab_size": 9, "hidden_size": 99999999, "hidden_act": "gelu",
        "intermediate_size": 4, "num_hidden_layers": 1, "num_attention_heads": 1, "max_position_embeddings": 512}"#;
    for (config, expected) in
        [(r#"{"model_type": "gpt2"}"#, "model_type is \"gpt2\""), (huge, "`hidden_size` must be")]
    {
        std::fs::write(folder.path().join("config.json"), config).unwrap();
        let error =
            Encoder::load(folder.path().to_str().unwrap(), &Run::default().device).err().unwrap();
        assert!(error.to_string().contains(expected), "{error}");
    }
}
