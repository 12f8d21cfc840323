use burn::module::Module;
use burn::nn::transformer::{
    TransformerEncoder, TransformerEncoderConfig, TransformerEncoderInput,
};
use burn::nn::{Embedding, EmbeddingConfig, LayerNorm, LayerNormConfig};
use burn::tensor::{Bool, Device, Int, Tensor};
use serde::Deserialize;

/// The shape of a [`Bert`], under the names of Hugging Face's `config.json`.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[allow(missing_docs, reason = "they are Hugging Face's")]
pub struct BertConfig {
    pub model_type: String,
    pub vocab_size: usize,
    #[serde(alias = "dim")]
    pub hidden_size: usize,
    #[serde(alias = "hidden_dim")]
    pub intermediate_size: usize,
    #[serde(alias = "n_layers")]
    pub num_hidden_layers: usize,
    #[serde(alias = "n_heads")]
    pub num_attention_heads: usize,
    pub max_position_embeddings: usize,
    #[serde(alias = "activation")]
    pub hidden_act: String,
    pub type_vocab_size: Option<usize>,
    pub layer_norm_eps: Option<f64>,
    pub pad_token_id: Option<usize>,
    pub position_embedding_type: Option<String>,
}

impl BertConfig {
    /// A model whose weights are yet to be loaded. It has no dropout.
    pub fn init(&self, device: &Device) -> Bert {
        let dim = self.hidden_size;
        let epsilon = self.layer_norm_eps.unwrap_or(1e-12);
        let table = |rows| EmbeddingConfig::new(rows, dim).init(device);
        let inner = self.intermediate_size;
        let heads = self.num_attention_heads;
        let layers = TransformerEncoderConfig::new(dim, inner, heads, self.num_hidden_layers);
        Bert {
            word_embeddings: table(self.vocab_size),
            position_embeddings: table(self.max_position_embeddings),
            token_type_embeddings: self.type_vocab_size.map(table),
            norm: LayerNormConfig::new(dim).with_epsilon(epsilon).init(device),
            encoder: layers.with_dropout(0.0).with_layer_norm_eps(epsilon).init(device),
            first_position: self.first_position(),
        }
    }

    /// RoBERTa counts its positions from after the padding token's id.
    pub(crate) fn first_position(&self) -> usize {
        if self.model_type.ends_with("roberta") {
            self.pad_token_id.unwrap_or(1).saturating_add(1)
        } else {
            0
        }
    }
}

/// BERT, DistilBERT, RoBERTa or XLM-RoBERTa, without a head.
#[derive(Module, Debug)]
pub struct Bert {
    word_embeddings: Embedding,
    position_embeddings: Embedding,
    token_type_embeddings: Option<Embedding>,
    norm: LayerNorm,
    encoder: TransformerEncoder,
    first_position: usize,
}

impl Bert {
    /// The last layer's states, `[n, length, hidden]`, for `ids` `[n, length]`. `padding` has their
    /// shape, and is true after each sequence's end.
    pub fn forward(&self, ids: Tensor<2, Int>, padding: Tensor<2, Bool>) -> Tensor<3> {
        let rows = |table: &Embedding, first, count| {
            table.weight.val().narrow(0, first, count).unsqueeze::<3>()
        };
        let positions = rows(&self.position_embeddings, self.first_position, ids.dims()[1]);
        let offsets =
            self.token_type_embeddings.iter().fold(positions, |sum, it| sum + rows(it, 0, 1));
        let embedded = self.norm.forward(self.word_embeddings.forward(ids) + offsets);
        self.encoder.forward(TransformerEncoderInput::new(embedded).mask_pad(padding))
    }
}
