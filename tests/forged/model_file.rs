//! Model files whose checksum is right but whose description is anything. Fuzzing uses this too.

use std::collections::BTreeMap;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use topicspace::{Document, InferSettings, Model, Query, Run};

const MODEL: &[u8] = include_bytes!("../fixtures/format-1.model");

/// The description of a sound model.
pub fn description() -> Vec<u8> {
    SafeTensors::deserialize(MODEL).unwrap().tensor("description").unwrap().data().into()
}

/// Loads the model under this description, and asks it everything. Returns whether it loaded.
pub fn load_and_use(description: &[u8]) -> bool {
    let mut arrays = BTreeMap::from_iter(SafeTensors::deserialize(MODEL).unwrap().tensors());
    let view = TensorView::new(Dtype::U8, vec![description.len()], description).unwrap();
    arrays.insert("description".into(), view);
    let content = arrays.iter().flat_map(|(name, view)| [name.as_bytes(), view.data()].concat());
    let stamp = format!(r#"{{"format":1,"crc32":{}}}"#, crc32fast::hash(&Vec::from_iter(content)));
    let bytes = safetensors::serialize(arrays, Some([("topicspace".into(), stamp)].into()));
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("model"), bytes.unwrap()).unwrap();

    let (Ok(model), run) = (Model::load(folder.path().join("model")), Run::default()) else {
        return false;
    };
    let word = model.words().vocabulary().word(0);
    let documents = [Ok(Document::new("a", "soup goal"))];
    _ = model.infer(documents, &InferSettings::default(), &run).map(Iterator::count);
    _ = model.keywords(0, 3);
    _ = model.similar_topics(Query::Word(word), 3, &run);
    _ = model.similar_documents(Query::Text(word), 3, &run);
    _ = model.score_topics(None);
    _ = model.report("", folder.path().join("page"), &run);
    true
}
