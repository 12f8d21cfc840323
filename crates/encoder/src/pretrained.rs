//! Loading a model that Hugging Face's `transformers` saved.

use std::fmt::Display;
use std::path::Path;

use burn::store::{
    FloatCastAdapter, ModuleAdapter, ModuleSnapshot, PyTorchToBurnAdapter, SafetensorsStore,
};
use burn::tensor::{DType, Device, Int, Tensor, TensorData};
use tokenizers::{EncodeOptions, Tokenizer};

use crate::hub::Files;
use crate::{Bert, BertConfig, Error};

const FAMILY: [&str; 4] = ["bert", "distilbert", "roberta", "xlm-roberta"];
/// The positions that pooling needs.
pub(crate) const LONGEST_PASSAGE: usize = 128;

/// From the names in `transformers` to the module's, in order.
const RENAMINGS: [(&str, &str); 15] = [
    (r"^(bert|distilbert|roberta)\.", ""),
    (r"^embeddings\.LayerNorm", "norm"),
    (r"^embeddings\.", ""),
    (r"^(encoder|transformer)\.layer\.", "encoder.layers."),
    (r"attention\.self", "mha"),
    (r"attention\.q_lin", "mha.query"),
    (r"attention\.k_lin", "mha.key"),
    (r"attention\.v_lin", "mha.value"),
    (r"attention\.(output\.dense|out_lin)", "mha.output"),
    (r"attention\.output\.LayerNorm|sa_layer_norm", "norm_1"),
    (r"intermediate\.dense|ffn\.lin1", "pwff.linear_inner"),
    (r"output\.dense|ffn\.lin2", "pwff.linear_outer"),
    (r"output\.LayerNorm|output_layer_norm", "norm_2"),
    (r"\.gamma$", ".weight"),
    (r"\.beta$", ".bias"),
];

/// A pre-trained [`Bert`] and its tokenizer.
pub struct Encoder {
    /// The network.
    pub model: Bert,
    /// Its shape.
    pub config: BertConfig,
    name: String,
    tokenizer: Tokenizer,
    device: Device,
}

impl Encoder {
    /// Loads `config.json`, `tokenizer.json` and `model.safetensors` from a folder, or else from
    /// the model of that name on the Hugging Face Hub.
    pub fn load(name: &str, device: &Device) -> Result<Self, Error> {
        let load = || {
            let files = Files::of(name)?;
            let config = check_config(files.read("config.json", read_json)?)?;
            let tokenizer = files.read("tokenizer.json", |path| tokenizers::from_file(path))?;
            if tokenizer.get_vocab(true).any(|(_, id)| id as usize >= config.vocab_size) {
                return Err("its tokenizer has more tokens than its model".into());
            }
            let model =
                files.read("model.safetensors", |path| read_weights(path, &config, device))?;
            Ok(Self { model, config, name: name.into(), tokenizer, device: device.clone() })
        };
        load().map_err(|problem| Error::Unusable { name: name.into(), problem })
    }

    /// A text's token ids, with or without the special ones around it.
    pub fn ids(&self, text: &str, special: bool) -> Result<Vec<u32>, Error> {
        let options = EncodeOptions::default().with_add_special_tokens(special);
        let mut tokens = Vec::new();
        (self.tokenizer.encode_into(
            text,
            &options.without_padding().without_truncation(),
            &mut tokens,
        ))
        .map_err(|error| self.error(error))?;
        Ok(tokens.into_iter().map(|token| token.id()).collect())
    }

    /// The last layer's states for one or more sequences of [`ids`](Self::ids), which are padded to
    /// the longest: `[n, length, hidden]`.
    pub fn encode(&self, sequences: &[Vec<u32>]) -> Result<Tensor<3>, Error> {
        let shape = [sequences.len(), sequences.iter().map(Vec::len).max().unwrap_or(0)];
        let most = self.config.max_position_embeddings - self.config.first_position();
        if !(1..=most).contains(&shape[1]) {
            return Err(self.error(format!("takes 1 to {most} tokens, not {}", shape[1])));
        }
        let padded = |ids: &Vec<u32>| {
            Vec::from_iter((0..shape[1]).map(|at| ids.get(at).map_or(-1, |&id| id as i32)))
        };
        let ids = TensorData::new(sequences.iter().flat_map(padded).collect(), shape);
        let ids = Tensor::<2, Int>::from_data(ids, &self.device);
        Ok(self.model.forward(ids.clone().clamp_min(0), ids.lower_elem(0)))
    }

    /// Whether these ids say nothing of their text, as the unknown token does.
    pub(crate) fn is_blank(&self, ids: &[u32]) -> bool {
        self.tokenizer.decode(ids, &Default::default()).is_ok_and(|text| text.trim().is_empty())
    }

    pub(crate) fn error(&self, problem: impl Display) -> Error {
        Error::Unusable { name: self.name.clone(), problem: problem.to_string() }
    }
}

fn read_weights(
    path: &Path,
    config: &BertConfig,
    device: &Device,
) -> Result<Bert, impl Display + use<>> {
    // Half precision is widened on the host, since not every backend can hold it.
    let adapter = PyTorchToBurnAdapter.chain(FloatCastAdapter::to(DType::F32));
    let mut store = SafetensorsStore::from_file(path).with_from_adapter(adapter);
    for (from, to) in RENAMINGS {
        store = store.with_key_remapping(from, to);
    }
    let mut model = config.init(device);
    model.load_from(&mut store).map(|_| model)
}

fn read_json(path: &Path) -> std::io::Result<serde_json::Value> {
    Ok(serde_json::from_slice(&std::fs::read(path)?)?)
}

fn check_config(json: serde_json::Value) -> Result<BertConfig, String> {
    if !FAMILY.iter().any(|kind| json["model_type"] == *kind) {
        return Err(format!(
            "its model_type is {}, and must be one of {FAMILY:?}",
            json["model_type"]
        ));
    }
    let config: BertConfig = serde_json::from_value(json).map_err(in_file("config.json"))?;
    let positions = config.max_position_embeddings.saturating_sub(config.first_position());
    let sizes = [
        ("vocab_size", config.vocab_size, 1..=2_000_000),
        ("hidden_size", config.hidden_size, 1..=8192),
        ("intermediate_size", config.intermediate_size, 1..=65_536),
        ("num_hidden_layers", config.num_hidden_layers, 1..=128),
        ("num_attention_heads", config.num_attention_heads, 1..=256),
        ("max_position_embeddings", positions, LONGEST_PASSAGE..=100_000),
        ("type_vocab_size", config.type_vocab_size.unwrap_or(1), 1..=1000),
    ];
    for (name, size, limits) in sizes {
        topicspace_run::check(name, size, limits).map_err(in_file("config.json"))?;
    }
    let is_usual = config.hidden_act == "gelu"
        && config.position_embedding_type.as_deref().is_none_or(|kind| kind == "absolute")
        && config.hidden_size.is_multiple_of(config.num_attention_heads);
    is_usual.then_some(config).ok_or("it must have GELU, absolute positions and whole heads".into())
}

pub(crate) fn in_file<E: Display>(file: &str) -> impl Fn(E) -> String {
    move |error| format!("{file}: {:.200}", error.to_string())
}
